// Conditional moves for merging. A merge step is all compares and selects, which queue for one arithmetic pipe
// while the multiply-add pipe idles. For whole words these spell a move as a predicated `x = x * 0 + y`, with a
// 0 and a 1 that the compiler cannot fold.
#pragma once

#include "base.cuh"

namespace warpvec {

__constant__ unsigned opaque_zero;
DEVICE unsigned opaque_one() { return blockDim.y; }

// (to_b ? b : a) = value
template <class T>
DEVICE void assign_either(bool to_b, Cell<T>& a, Cell<T>& b, Cell<T> value) {
#pragma unroll
  for (int i = 0; i < Cell<T>::kWords; ++i)
    if constexpr (sizeof(T) % 4 == 0) {
      asm("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p mad.lo.u32 %1, %1, %3, %4; @!p mad.lo.u32 %0, %0, %3, %4; }"
          : "+r"(a.word[i]), "+r"(b.word[i])
          : "r"(int(to_b)), "r"(opaque_zero), "r"(value.word[i]));
    } else {
      a.word[i] = to_b ? a.word[i] : value.word[i];
      b.word[i] = to_b ? value.word[i] : b.word[i];
    }
}

// ++(in_b ? b : a)
template <class Ptr>
DEVICE void advance_either(bool in_b, Ptr& a, Ptr& b) {
  asm("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p mad.lo.u32 %1, %3, %4, %1; @!p mad.lo.u32 %0, %3, %4, %0; }"
      : "+r"(a.address), "+r"(b.address)
      : "r"(int(in_b)), "r"(opaque_one()), "n"(int(sizeof(a[0]))));
}

template <class T>
DEVICE Cell<T> either(bool take_b, Cell<T> a, Cell<T> b) {
#pragma unroll
  for (int i = 0; i < Cell<T>::kWords; ++i) a.word[i] = take_b ? b.word[i] : a.word[i];
  return a;
}

template <class T>
DEVICE void swap_if(bool swap, Cell<T>& a, Cell<T>& b) {
  Cell<T> first;
  if constexpr (sizeof(T) % 4 == 0) {
#pragma unroll
    for (int i = 0; i < Cell<T>::kWords; ++i)
      asm("{ .reg .pred p; setp.ne.u32 p, %2, 0; selp.b32 %0, %1, %4, p; @p mad.lo.u32 %1, %1, %3, %4; }"
          : "=&r"(first.word[i]), "+r"(b.word[i])
          : "r"(int(swap)), "r"(opaque_zero), "r"(a.word[i]));
  } else {
    first = either(swap, a, b);
    b = either(swap, b, a);
  }
  a = first;
}

}  // namespace warpvec
