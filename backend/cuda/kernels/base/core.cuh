// The types and helpers that every kernel needs, and Cell, which moves an element as raw words. The kernels include no
// system header. They are compiled after the translator's output, which defines namespace go.
#pragma once

#define DEVICE __device__ __forceinline__

namespace warpvec {

using Index = long long;             // An index into a range. A position within a tile is an int.
using Address = unsigned long long;  // An address as a number, or any other unsigned 64-bit word.

template <bool first, class A, class B>
struct Choice {
  using Type = A;
};
template <class A, class B>
struct Choice<false, A, B> {
  using Type = B;
};

// std::conditional_t.
template <bool first, class A, class B>
using Choose = typename Choice<first, A, B>::Type;

// A min for constant expressions, where CUDA's own cannot be used.
constexpr int least(int a, int b) { return a < b ? a : b; }
constexpr int round_up(int n, int power_of_two) { return (n + power_of_two - 1) & -power_of_two; }

// ---- Elements ----

// A chunk is 16 aligned bytes: the widest access, and the unit of asynchronous copies. Allocations are whole chunks, so
// a read may be rounded out to chunks.
constexpr int kChunk = 16;

// Returns the widest access that an element of this size allows. Every element lies at a multiple of its size.
constexpr int alignment_for(int bytes) { return least(kChunk, bytes & -bytes); }

// The type that moves 1, 2, 4, 8 or 16 bytes in one access.
template <int bytes>
using Raw = Choose<bytes == 1, unsigned char,
                   Choose<bytes == 2, unsigned short, Choose<bytes == 4, unsigned, Choose<bytes == 8, uint2, uint4>>>>;

// The unsigned integer of 1, 2, 4 or 8 bytes.
template <int bytes>
using Unsigned = Choose<bytes == 8, Address, Raw<bytes>>;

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

// The size of the words in which an element is held. Each word takes one register.
template <class T>
constexpr int kWordBytes = least(4, alignment_for(sizeof(T)));

// A wide element is too large for registers, so it is passed by reference and compared where it lies.
template <class T>
constexpr bool kWide = sizeof(T) / kWordBytes<T> > 20;

// A thread's registers can hold a wide element up to this size, if they hold little else. Loops over its parts are unrolled.
constexpr int kMaxUnrolledBytes = 512;
// A copy of a wide element is unrolled up to so many steps, which lets a kernel keep several in registers.
constexpr int kMaxUnrolledCopy = 40;

// Moves the contents of some words down by `bytes`, which is below a chunk and a multiple of kAlignment. The last three
// words are spare.
template <int kAlignment, int kWords>
DEVICE void shift_down(unsigned (&words)[kWords], unsigned bytes) {
#pragma unroll
  for (int by = 2; by > 0; --by)
#pragma unroll
    for (int i = 0; i < kWords - 2; ++i)
      if (4 * by >= kAlignment) words[i] = bytes & 4 * by ? words[i + by] : words[i];
  if constexpr (kAlignment < 4)
#pragma unroll
    for (int i = 0; i < kWords - 1; ++i) words[i] = __funnelshift_r(words[i], words[i + 1], 8 * bytes);
}

// An element as raw words, so that it moves in the widest accesses whatever its fields are.
template <class T, bool = kWide<T>>
struct alignas(alignment_for(sizeof(T))) Cell {
  static constexpr int kWords = sizeof(T) / kWordBytes<T>;
  Raw<kWordBytes<T>> word[kWords];

  DEVICE T get() const { return same_bits<T>(*this); }
  DEVICE void set(const T& value) { *this = same_bits<Cell>(value); }
};

template <class T>
struct alignas(alignment_for(sizeof(T))) Cell<T, true> {
  using Part = Raw<alignment_for(sizeof(T))>;
  T value;

  DEVICE const T& get() const { return value; }
  // For a cell in memory. The mask changes nothing, but lets an operator's loads of adjacent parts merge, as no hint does.
  DEVICE const T& get_aligned() const {
    if constexpr (alignof(T) == alignof(Cell)) return value;
    else return *(const T*)(Address(this) & -Address(alignof(Cell)));
  }
  DEVICE void set(const T& from) { copy<alignof(T)>(&from); }
  // Unlike set, this lets `from` stay in registers.
  DEVICE void store_whole(const T& from) {
    if constexpr (sizeof(T) > kMaxUnrolledBytes) {
      set(from);
    } else {
#pragma unroll
      for (int i = 0; i < sizeof(T) / sizeof(Part); ++i) {
        Part part;
        memcpy(&part, (const char*)&from + i * sizeof part, sizeof part);
        memcpy(aligned<sizeof part>((char*)this + i * sizeof part), &part, sizeof part);
      }
    }
  }
  DEVICE void operator=(const Cell& from) { copy<alignment_for(sizeof(T))>(&from); }

  // For a cell in memory. It loads the chunks that cover the cell, and shifts them in registers.
  DEVICE Cell load_whole() const {
    constexpr int kChunks = (sizeof(T) + 2 * kChunk - sizeof(Part) - 1) / kChunk, kWords = (sizeof(T) + 3) / 4;
    const unsigned lead = Address(this) & (kChunk - sizeof(Part));
    const uint4* from = (const uint4*)((const char*)this - lead);
    unsigned words[4 * kChunks + 4] = {};
#pragma unroll
    for (int i = 0; i < kChunks; ++i)
      if (i * kChunk < sizeof(T) || i * kChunk < lead + sizeof(T)) {
        const uint4 chunk = from[i];
        memcpy(words + 4 * i, &chunk, kChunk);
      }
    shift_down<sizeof(Part)>(words, lead);
    Cell whole;
#pragma unroll
    for (int i = 0; i < kWords; ++i) memcpy((char*)&whole + 4 * i, words + i, least(4, sizeof(T) - 4 * i));
    return whole;
  }

  // The loop of a long cell stays one, because the compiler would take seconds to expand it.
  template <int kStep>
  DEVICE void copy(const void* from) {
#pragma unroll(sizeof(T) / kStep <= kMaxUnrolledCopy ? kMaxUnrolledCopy : 8)
    for (int i = 0; i < sizeof(T); i += kStep)
      memcpy(aligned<kStep>((char*)this + i), aligned<kStep>((const char*)from + i), kStep);
  }
};

// The size of a type without the padding at its end, where that is known.
template <class T>
constexpr int kUsedBytes = sizeof(T);

// Access to any value as 32-bit words, of which the last may be partial. `each` calls f(i) for each word.
template <class T>
struct Words {
  static constexpr int kWhole = kUsedBytes<T> / 4;
  static constexpr int kRest = kUsedBytes<T> % 4;
  static constexpr int kCount = kWhole + (kRest > 0);

  template <class F>
  static DEVICE void each_unrolled(F f) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) f(i);
  }

  template <class F>
  static DEVICE void each(F f) {
    if constexpr (kCount <= kMaxUnrolledCopy) {
      each_unrolled(f);
    } else {
#pragma unroll 1
      for (int i = 0; i < kCount; ++i) f(i);
    }
  }

  static DEVICE unsigned get(const T& value, int i) {
    unsigned word = 0;
    if (kRest == 0 || i < kWhole) memcpy(&word, (const char*)&value + 4 * i, 4);
    else memcpy(&word, (const char*)&value + 4 * kWhole, kRest);
    return word;
  }

  static DEVICE void set(T& value, int i, unsigned word) {
    if (kRest == 0 || i < kWhole) memcpy((char*)&value + 4 * i, &word, 4);
    else memcpy((char*)&value + 4 * kWhole, &word, kRest);
  }

  // Returns the value with f applied to each word. It makes a copy, so it is for values that fit in registers.
  template <class F>
  static DEVICE T map(T value, F f) {
    unsigned words[kCount] = {};
    memcpy(words, &value, kUsedBytes<T>);
#pragma unroll
    for (unsigned& word : words) word = f(word);
    memcpy(&value, words, kUsedBytes<T>);
    return value;
  }
};

// How many of a thread's items go to a tile in one store. An even number of small items is packed into words, which
// saves registers and accesses to shared memory. Each thread's items must then start on a word.
template <class T, int items>
constexpr int kPacking = sizeof(T) <= 2 && items % 2 == 0 ? 4 / sizeof(T) : 1;

}  // namespace warpvec
