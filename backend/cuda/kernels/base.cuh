// What every kernel needs: elements as raw words, the fault word, and the way in. The kernels include no system
// header, and follow the translator's output, which defines namespace go.
#pragma once

#define DEVICE __device__ __forceinline__

namespace warpvec {

using Index = long long;  // A position in global memory. Positions within a tile are int.
using Address = unsigned long long;

template <bool first, class A, class B>
struct Choice {
  using Type = A;
};
template <class A, class B>
struct Choice<false, A, B> {
  using Type = B;
};
template <bool first, class A, class B>
using Choose = typename Choice<first, A, B>::Type;

constexpr int least(int a, int b) { return a < b ? a : b; }
constexpr int round_up(int n, int power_of_two) { return (n + power_of_two - 1) & -power_of_two; }

// ---- Elements ----

// The widest access, and the grain of asynchronous copies. Allocations are whole chunks, so a read may be
// rounded out to chunks.
constexpr int kChunk = 16;

// The widest access that suits `bytes` bytes at a multiple of `bytes`, which is where every element lies.
constexpr int alignment_for(int bytes) { return least(kChunk, bytes & -bytes); }

template <int bytes>
using Unit = Choose<bytes == 1, unsigned char,
                    Choose<bytes == 2, unsigned short, Choose<bytes == 4, unsigned, Choose<bytes == 8, uint2, uint4>>>>;

// Tells the compiler that a pointer is aligned. NVRTC before 12.2 can crash on that, and so is not told.
template <int kBytes, class T>
DEVICE T* aligned(T* pointer) {
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1202
  return (T*)__builtin_assume_aligned(pointer, kBytes);
#else
  return pointer;
#endif
}

template <class To, class From>
DEVICE To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "");
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// Keeps the first `kept` bytes of a word, and puts `bytes` after them.
DEVICE void append_bytes(unsigned& word, int kept, unsigned bytes) {
  word = kept == 0 ? bytes : __byte_perm(word, bytes, kept == 1 ? 0x6540 : kept == 2 ? 0x5410 : 0x4210);
}

template <class T>
constexpr int kWordBytes = least(4, alignment_for(sizeof(T)));

// A wide element is too large for registers, and is passed by reference. isWide in tuning.go agrees.
template <class T>
constexpr bool kWide = sizeof(T) / kWordBytes<T> > 20;

// An element in transit: it moves in the widest accesses, whatever its fields are.
template <class T, bool = kWide<T>>
struct alignas(alignment_for(sizeof(T))) Cell {
  static constexpr int kWords = sizeof(T) / kWordBytes<T>;
  Unit<kWordBytes<T>> word[kWords];

  DEVICE T get() const { return same_bits<T>(*this); }
  DEVICE void set(const T& value) { *this = same_bits<Cell>(value); }
};

template <class T>
struct alignas(alignment_for(sizeof(T))) Cell<T, true> {
  T value;

  DEVICE const T& get() const { return value; }
  DEVICE void set(const T& from) { copy<alignof(T)>(&from); }
  DEVICE void operator=(const Cell& from) { copy<alignment_for(sizeof(T))>(&from); }

  // A loop, because the compiler would take seconds to spell out an assignment.
  template <int kStep>
  DEVICE void copy(const void* from) {
#pragma unroll 8
    for (int i = 0; i < sizeof(T); i += kStep)
      memcpy(aligned<kStep>((char*)this + i), aligned<kStep>((const char*)from + i), kStep);
  }
};

// ---- Faults ----

// Faults in the data, as dataFaults in faults.go lists them. The translator's sites are below these.
enum : unsigned {
  kBadIndexSite = 1u << 31,
  kBadOffsetsSite,
  kBadPieceSite,
  kNegativeCountSite,
  kCountOverflowSite,
  kBadEdgesSite,
};

// One call's slot in global memory, zero at first. faults.go reads it.
struct Faults {
  unsigned site;      // Of the first would-be panic.
  unsigned disorder;  // Set when a comparator that is no strict weak order loses an element.

  DEVICE void report(unsigned at) {
    if (at && !*(volatile unsigned*)&site) atomicCAS(&site, 0, at);
  }
  DEVICE void report(const go::Fault& fault) { report(fault.site); }
  // A store, unlike an atomic, needs no branch around it.
  DEVICE void report_disorder() { *(volatile unsigned*)&disorder = 1; }
};

// ---- The way in ----

// A kernel's one parameter. With programmatic dependent launch a grid starts before its predecessor has ended,
// so nothing may touch global memory ahead of the wait. For the same reason no kernel uses `const __restrict__`
// or __ldg, whose loads the compiler may move above it.
template <class Kernel, int threads, int resident_blocks, bool releases_successor>
struct Launch {
  static constexpr int kThreads = threads, kResidentBlocks = resident_blocks;
  Kernel kernel;

  DEVICE void enter() const {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    if (releases_successor) asm volatile("griddepcontrol.launch_dependents;");
#endif
    kernel.run();
  }
};

}  // namespace warpvec
