// Vectorized access to ranges. A vectorized leaf is a contiguous leaf of a range, at any depth, of which each thread
// moves a group of adjacent elements at once. The ranges above the leaf do not notice: they pass a cursor down, and the
// leaf finds its element in registers.
#pragma once

#include "range/ranges.cuh"

namespace warpvec {

// One thread's `items` adjacent elements of a leaf. To read them call place, fetch, align and get. To write them call
// place, set and flush.
template <class Leaf, int items>
class Group {
  using T = typename Leaf::Value;
  static constexpr int kBytes = items * sizeof(T);
  static constexpr int kAccessBytes = alignment_for(kBytes);
  static constexpr int kAccesses = kBytes / kAccessBytes;
  static constexpr int kAccessWords = kAccessBytes / 4;
  static constexpr int kWords = kBytes / 4;
  static constexpr bool kInRegisters = !kWide<T> && kAccessBytes >= 4;
  static constexpr bool kMayBeShifted = kInRegisters && kAccessBytes > alignment_for(sizeof(T));
  using Access = Raw<kAccessBytes>;

  using Part = Raw<kWordBytes<T>>;  // The largest part of an element that is sure to lie within one word.
  static constexpr int kParts = sizeof(T) / sizeof(Part);
  struct Parts {
    Part part[kParts];
  };

 public:
  DEVICE void place(const char* memory) { cells_ = (Cell<T>*)memory; }

  // Starts the aligned loads that cover the group: one more if it is not aligned. Nothing waits for them until `align`.
  DEVICE void fetch() {
    if constexpr (kInRegisters) {
      const Access* from = (const Access*)((const char*)cells_ - shift());
#pragma unroll
      for (int i = 0; i < kAccesses + kMayBeShifted; ++i)
        if (i < kAccesses || shift()) {
          Access access = from[i];
          memcpy(words_ + i * kAccessWords, &access, kAccessBytes);
        }
    }
  }

  // Moves the group down to words_[0]. Constant indices keep it in registers.
  DEVICE void align() {
    if constexpr (kMayBeShifted) {
      if (!shift()) return;
#pragma unroll
      for (int by = kAccessWords / 2; by > 0; by /= 2)
#pragma unroll
        for (int i = 0; i < kWords + kAccessWords / 2; ++i)  // A bound that depended on `by` would not unroll.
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
      go::Fault none;
      return Dense<T>{cells_}.load(none, item);
    }
  }

  // Items must be set in order.
  DEVICE void set(int item, const T& value) {
    if constexpr (kInRegisters) {
      Parts parts = same_bits<Parts>(value);
#pragma unroll
      for (int i = 0, at = item * sizeof(T); i < kParts; ++i, at += sizeof(Part))
        append_bytes(words_[at / 4], at % 4, parts.part[i]);
    } else if constexpr (kWide<T>) {
      cells_[item].store_whole(value);
    } else {
      cells_[item].set(value);
    }
  }

  // Stores what was set. The host aligns the groups of the first output. Others may have to go element by element.
  DEVICE void flush() {
    if constexpr (kInRegisters) {
      if (Leaf::kNumber > 0 && shift()) {
#pragma unroll
        for (int i = 0; i < items; ++i) cells_[i].set(get(i));
        return;
      }
#pragma unroll
      for (int i = 0; i < kAccesses; ++i) {
        Access access;
        memcpy(&access, words_ + i * kAccessWords, kAccessBytes);
        ((Access*)cells_)[i] = access;
      }
    }
  }

 private:
  DEVICE unsigned shift() const { return kMayBeShifted ? unsigned(Address(cells_)) % kAccessBytes : 0; }

  Cell<T>* cells_;
  unsigned words_[kInRegisters ? kWords + kAccessWords : 1];
};

// One thread's groups, one for each of a kernel's vectorized leaves.
template <int items, class... Leaves>
struct Groups : Group<Leaves, items>... {
  template <class Leaf>
  DEVICE Group<Leaf, items>& of() { return *this; }
};

// An index that also says where the leaves find their element: it is item `item` of each group.
template <class AllGroups>
struct Cursor {
  Index first;
  int item;
  AllGroups& groups;

  DEVICE operator Index() const { return first + item; }
};

// A kernel's vectorized leaves are numbered from 0, with the outputs first. Given a plain Index, one acts as a Dense.
template <int number, class T>
struct Vectorized : Dense<T> {
  static constexpr int kNumber = number;
  using Dense<T>::load;
  using Dense<T>::store;

  template <class AllGroups>
  DEVICE decltype(auto) load(go::Fault&, Cursor<AllGroups> at) const {
    return at.groups.template of<Vectorized>().get(at.item);
  }

  template <class AllGroups>
  DEVICE void store(go::Fault&, Cursor<AllGroups> at, const T& value) const {
    at.groups.template of<Vectorized>().set(at.item, value);
  }
};

template <class... Leaves>
struct LeafList {};

}  // namespace warpvec
