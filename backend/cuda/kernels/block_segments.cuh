// Sorting all the segments within a tile at once, by one block.
#pragma once

#include "block_merge.cuh"

namespace warpvec {

// sort_own_items for items that must stay in their segments. Bit i of `heads` is set if item i begins one.
template <int kItems, class T, class Ptr, class Less>
DEVICE void sort_own_segments(Ptr slots, Ptr input, unsigned heads, Less less) {
  if constexpr (kWide<T>) {
    sort_own_items<kItems, T>(slots, input, kItems, less);
  } else {
    Held<T> items[kItems];
#pragma unroll
    for (int i = 0; i < kItems; ++i) items[i] = input[i];
    __syncthreads();
    transpose_neighbours<kItems>([&](int i, int j) {
      bool together = !(heads >> j & 1);
      if constexpr (Less::kTotal) swap_if(together & less(items[j].cell(), items[i].cell()), items[i], items[j]);
      else swap_if(together && less(items[j].cell(), items[i].cell()), items[i], items[j]);
    });
#pragma unroll
    for (int i = 0; i < kItems; ++i) slots[i] = items[i].cell();
  }
}

// sort_tile for a tile of segments. Bit i of `heads` is set if the thread's i-th slot begins one.
//
// When two runs meet, only the segment that straddles their boundary is out of order. So that alone is merged, in
// place, by as many of the pair's first threads as it takes.
template <class Shape, class T, class Ptr, class Less>
DEVICE void sort_segments(Ptr slots, Ptr input, int count, unsigned heads, Less less) {
  constexpr int kItems = Shape::kItems;
  static_assert(kItems < 32 && kItems % 2 == 1, "the heads fill one word, and packed items cannot be clipped");
  static_assert(Shape::kSlots < 1 << 15, "a slot's number is a short");
  // Within a thread's run, the first head from its own slots on, and the last up to them.
  __shared__ short first_head[Shape::kThreads], last_head[Shape::kThreads];
  int thread = threadIdx.x, own = thread * kItems;

  heads |= ~0u << min(max(count - own, 0), kItems);  // Each empty slot is a segment, so nothing is compared with it.
  heads &= (1u << kItems) - 1;
  first_head[thread] = heads ? own + lowest_bit(heads) : Shape::kSlots;
  last_head[thread] = heads ? own + highest_bit(heads) : 0;
  sort_own_segments<kItems, T>(slots + own, input + own, heads, less);

#pragma unroll 1
  for (int width = 1; width * kItems < count; width *= 2) {  // A run fills the slots of `width` threads.
    int first = thread & -(2 * width), middle = (first + width) * kItems;
    int before = last_head[first + width - 1], after = first_head[first + width];
    if (thread & width) last_head[thread] = max(int(last_head[thread]), before);
    else first_head[thread] = min(int(first_head[thread]), after);

    int end = min(after, middle + width * kItems), begin = end > middle ? max(before, first * kItems) : middle;
    int rank = (thread - first) * kItems;
    merge_level<Shape, T, true>(slots + (begin + rank), {slots + begin, middle - begin}, {slots + middle, end - middle},
                                rank, Scope::kBlock, less);
  }
}

}  // namespace warpvec
