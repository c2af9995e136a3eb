// A stream is a contiguous leaf of a range, at any depth, that a kernel moves several elements at a time. The
// ranges above it do not notice: they pass a cursor down, and the leaf finds its element in registers.
#pragma once

#include "ranges.cuh"

namespace warpvec {

// One thread's `items` adjacent elements of a stream.
template <class Leaf, int items>
class Group {
  using T = typename Leaf::Value;
  static constexpr int kBytes = items * sizeof(T);
  static constexpr int kUnitBytes = alignment_for(kBytes), kUnits = kBytes / kUnitBytes;
  static constexpr int kUnitWords = kUnitBytes / 4, kWords = kBytes / 4;
  static constexpr bool kInRegisters = !kWide<T> && kUnitBytes >= 4;
  static constexpr bool kMayBeShifted = kInRegisters && kUnitBytes > alignment_for(sizeof(T));
  using Access = Unit<kUnitBytes>;

  using Part = Unit<kWordBytes<T>>;  // The most of an element that is sure to lie within one word.
  static constexpr int kParts = sizeof(T) / sizeof(Part);
  struct Parts {
    Part part[kParts];
  };

 public:
  DEVICE void place(const char* memory) { cells_ = (Cell<T>*)memory; }

  // Loads aligned units: one more if the group lies across them. Nothing waits for them until `align`.
  DEVICE void fetch() {
    if constexpr (kInRegisters) {
      const Access* from = (const Access*)((const char*)cells_ - shift());
#pragma unroll
      for (int i = 0; i < kUnits + kMayBeShifted; ++i)
        if (i < kUnits || shift()) {
          Access unit = from[i];
          memcpy(words_ + i * kUnitWords, &unit, kUnitBytes);
        }
    }
  }

  // Moves the group down to words_[0]. Constant indices keep it in registers.
  DEVICE void align() {
    if constexpr (kMayBeShifted) {
      if (!shift()) return;
#pragma unroll
      for (int by = kUnitWords / 2; by > 0; by /= 2)
#pragma unroll
        for (int i = 0; i < kWords + kUnitWords / 2; ++i)  // A bound that depended on `by` would not unroll.
          if (i < kWords + by) words_[i] = shift() & 4 * by ? words_[i + by] : words_[i];
      if constexpr (sizeof(T) % 4 != 0)
#pragma unroll
        for (int i = 0; i < kWords; ++i) words_[i] = __funnelshift_r(words_[i], words_[i + 1], 8 * shift());
    }
  }

  // get and set work on whole words. Given a memcpy, the compiler would keep each byte in a register of its own.
  DEVICE decltype(auto) get(int item) const {
    if constexpr (kInRegisters) {
      Parts parts;
#pragma unroll
      for (int i = 0, at = item * sizeof(T); i < kParts; ++i, at += sizeof(Part))
        parts.part[i] = Part(words_[at / 4] >> at % 4 * 8);
      return same_bits<T>(parts);
    } else {
      return Dense<T>::read(cells_[item]);
    }
  }

  // Items must be set in order.
  DEVICE void set(int item, const T& value) {
    if constexpr (kInRegisters) {
      Parts parts = same_bits<Parts>(value);
#pragma unroll
      for (int i = 0, at = item * sizeof(T); i < kParts; ++i, at += sizeof(Part))
        append_bytes(words_[at / 4], at % 4, parts.part[i]);
    } else {
      cells_[item].set(value);
    }
  }

  // Stores what was set. The host aligns the first output; another may have to go element by element.
  DEVICE void flush() {
    if constexpr (kInRegisters) {
      if (Leaf::kNumber > 0 && shift()) {
#pragma unroll
        for (int i = 0; i < items; ++i) cells_[i].set(get(i));
        return;
      }
#pragma unroll
      for (int i = 0; i < kUnits; ++i) {
        Access unit;
        memcpy(&unit, words_ + i * kUnitWords, kUnitBytes);
        ((Access*)cells_)[i] = unit;
      }
    }
  }

 private:
  DEVICE unsigned shift() const { return kMayBeShifted ? unsigned(Address(cells_)) % kUnitBytes : 0; }

  Cell<T>* cells_;
  unsigned words_[kInRegisters ? kWords + kUnitWords : 1];
};

// One thread's groups of all a kernel's streams.
template <int items, class... Leaves>
struct Groups : Group<Leaves, items>... {
  template <class Leaf>
  DEVICE Group<Leaf, items>& of() { return *this; }
};

template <class AllGroups>
struct Cursor {
  Index first;
  int item;
  AllGroups& groups;

  DEVICE operator Index() const { return first + item; }
};

// Outputs are numbered first. Given a plain Index, a stream is a Dense.
template <int number, class T>
struct Stream : Dense<T> {
  static constexpr int kNumber = number;
  using Dense<T>::load;
  using Dense<T>::store;

  template <class AllGroups>
  DEVICE decltype(auto) load(go::Fault&, Cursor<AllGroups> at) const {
    return at.groups.template of<Stream>().get(at.item);
  }

  template <class AllGroups>
  DEVICE void store(go::Fault&, Cursor<AllGroups> at, const T& value) const {
    at.groups.template of<Stream>().set(at.item, value);
  }
};

template <class... Leaves>
struct Streams {};

}  // namespace warpvec
