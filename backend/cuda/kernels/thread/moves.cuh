// Conditional moves for merging. A merge step is all compares and selects, which queue for one arithmetic pipe while
// the multiply-add pipe idles. These functions write a move as a predicated `x = x * 0 + y`, with a 0 and a 1 that the
// compiler cannot fold, so that it runs on the idle pipe.
#pragma once

#include "base/core.cuh"

namespace warpvec {

__constant__ unsigned opaque_zero;
DEVICE unsigned opaque_one() { return blockDim.y; }

// A cell with each word widened to a register, so that moving it takes no masking. The spare bits start at 0.
template <class T>
struct RegisterCell {
  static constexpr int kWords = Cell<T>::kWords;
  unsigned word[kWords];

  RegisterCell() = default;
  DEVICE RegisterCell(Cell<T> cell) {
#pragma unroll
    for (int i = 0; i < kWords; ++i) word[i] = cell.word[i];
  }

  DEVICE Cell<T> cell() const {
    Cell<T> cell;
#pragma unroll
    for (int i = 0; i < kWords; ++i) cell.word[i] = word[i];
    return cell;
  }
};

// take_b ? b : a, word by word, for a Cell or a RegisterCell.
template <class AnyCell>
DEVICE AnyCell either(bool take_b, AnyCell a, AnyCell b) {
#pragma unroll
  for (int i = 0; i < AnyCell::kWords; ++i) a.word[i] = take_b ? b.word[i] : a.word[i];
  return a;
}

// (to_b ? b : a) = value
template <class T>
DEVICE void assign_either(bool to_b, RegisterCell<T>& a, RegisterCell<T>& b, RegisterCell<T> value) {
#pragma unroll
  for (int i = 0; i < RegisterCell<T>::kWords; ++i)
    asm("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p mad.lo.u32 %1, %1, %3, %4; @!p mad.lo.u32 %0, %0, %3, %4; }"
        : "+r"(a.word[i]), "+r"(b.word[i])
        : "r"(int(to_b)), "r"(opaque_zero), "r"(value.word[i]));
}

// ++(in_b ? b : a)
template <class Ptr>
DEVICE void advance_either(bool in_b, Ptr& a, Ptr& b) {
  constexpr unsigned kSize = sizeof(a[0]);
  asm("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p mad.lo.u32 %1, %3, %4, %1; @!p mad.lo.u32 %0, %3, %4, %0; }"
      : "+r"(a.address), "+r"(b.address)
      : "r"(int(in_b)), "r"(opaque_one()), "r"(kSize == 1 ? opaque_one() : kSize));
}

template <class T>
DEVICE void swap_if(bool swap, RegisterCell<T>& a, RegisterCell<T>& b) {
  RegisterCell<T> first;
#pragma unroll
  for (int i = 0; i < RegisterCell<T>::kWords; ++i)
    asm("{ .reg .pred p; .reg .b32 t; setp.ne.u32 p, %2, 0;"
        "  selp.b32 t, %1, %4, p; @p mad.lo.u32 %1, %1, %3, %4; mov.b32 %0, t; }"
        : "=r"(first.word[i]), "+r"(b.word[i])
        : "r"(int(swap)), "r"(opaque_zero), "r"(a.word[i]));
  a = first;
}

}  // namespace warpvec
