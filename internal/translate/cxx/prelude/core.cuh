// Go's types, with Go's layout. The prelude is also valid C++ for a host, which is how it is tested without a GPU.

#ifdef __CUDACC__
#define GO_INLINE __device__ __forceinline__
#define GO_OUTLINE __device__ __noinline__ inline
#define GO_DATA __device__ const
#define GO_OFFSET(type, field) __INTADDR__(&((type*)0)->field)
#else
#define GO_INLINE inline
#define GO_OUTLINE inline
#define GO_DATA const
#define GO_OFFSET(type, field) __builtin_offsetof(type, field)
#endif

namespace go {

using int8 = signed char;
using int16 = short;
using int32 = int;
using int64 = long long;
using uint8 = unsigned char;
using uint16 = unsigned short;
using uint32 = unsigned;
using uint64 = unsigned long long;
using float32 = float;
using float64 = double;

// Stands for every type of size zero, which C++ lacks. Structs leave such fields out.
struct Empty {};

template <class T> using Pointer = T*;
template <class T> struct Complex { T re, im; };
template <class T, int64 N> struct Array { T at[N]; };
template <class T> struct Slice { T* at; int64 len, cap; };
template <class T> struct Span { T* at; int64 len; uint64 host_only[2]; };
struct String { const uint8* at; int64 len; };

// The tag numbers the dynamic type within one operator, and is zero for nil. The word is the value if that fits, and
// otherwise its address.
struct Interface { uint64 tag; void* word; };

// A func whose function is not known until it is called. It points to a tag, which its state follows.
struct Func { const uint64* at; };

// What a GPU can copy but not look into, such as a map in a struct.
template <int Words> struct Opaque { uint64 words[Words]; };

using Address = const uint8*;

// The number of the site at which a thread would have panicked in Go, or zero.
struct Fault { unsigned site = 0; };

// Like &&, || and ?:, but without a branch.
GO_INLINE bool both(bool a, bool b) { return a & b; }
GO_INLINE bool either(bool a, bool b) { return a | b; }
GO_INLINE bool choose(bool first, bool a, bool b) { return (first & a) | (!first & b); }
template <class T> GO_INLINE T choose(bool first, T a, T b) { return first ? a : b; }

// Widens a small integer to 32 bits, and hides its origin from the optimiser, so that no 16-bit min or max is formed.
// For sm_90 and later, the assembler of CUDA 13.0 miscompiles one whose result is tested for equality.
GO_INLINE int32 wide(int32 x) {
#if __CUDA_ARCH__ >= 900
  asm("" : "+r"(x));
#endif
  return x;
}

// Wraps one operand of a comparison of integers. It does nothing unless complement.cuh overloads it.
template <class T> GO_INLINE T opaque(T x) { return x; }

// Go's & operator. Go has no const, and the translator itself refuses writes to what is read-only.
template <class T> GO_INLINE T* address(const T& x) { return const_cast<T*>(&x); }

template <class To, class From> GO_INLINE To bit_cast(From x) {
  To result;
#ifdef __CUDACC__
  memcpy(&result, &x, sizeof result);
#else
  __builtin_memcpy(&result, &x, sizeof result);
#endif
  return result;
}

}  // namespace go
