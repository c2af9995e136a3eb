// Segmented sort by one block: all the segments within a tile are sorted at once. A head is a segment's first element.
#pragma once

#include "block/merge_sort.cuh"

namespace warpvec {

// Like sort_own_items, but the items stay in their segments. Bit i of `heads` is set if item i is a head.
template <int kItems, class T, class Ptr, class Less>
DEVICE void sort_own_segments(Ptr output, Ptr input, unsigned heads, Less less) {
  RegisterCell<T> items[kItems];
#pragma unroll
  for (int i = 0; i < kItems; ++i) items[i] = input[i];
  __syncthreads();
  transpose_neighbours<kItems>([&](int i, int j) {
    bool together = !(heads >> j & 1);
    if constexpr (Less::kTotal) swap_if(together & less(items[j].cell(), items[i].cell()), items[i], items[j]);
    else swap_if(together && less(items[j].cell(), items[i].cell()), items[i], items[j]);
  });
#pragma unroll
  for (int i = 0; i < kItems; ++i) output[i] = items[i].cell();
}

// Like sort_tile, but for a tile of segments. Bit i of `heads` is set if the thread's item i is a head.
//
// When two runs are merged, only the segment that straddles their boundary is out of order. So only that is merged, in
// place, by as many of the pair's first threads as it takes. If none of the straddling segments is longer than one
// thread's items, no two boundaries share one, and a single level merges them all.
template <class Shape, class T, class Ptr, class Less>
DEVICE void sort_segments(Ptr output, Ptr input, int count, unsigned heads, Less less) {
  constexpr int kItems = Shape::kItems;
  static_assert(kItems < 32 && kItems % 2 == 1, "the heads fill one word, and packed items cannot be clipped");
  static_assert(Shape::kTileLength < 1 << 15, "a position must fit in a short");
  // The positions of two heads in each thread's run: the first at or after its items, and the last at or before them.
  __shared__ short first_head[Shape::kThreads], last_head[Shape::kThreads];
  int thread = threadIdx.x;
  int own = thread * kItems;

  // Each unused position is a segment of its own, so nothing is compared with it.
  heads |= ~0u << min(max(count - own, 0), kItems);
  heads &= (1u << kItems) - 1;
  first_head[thread] = heads ? own + lowest_bit(heads) : Shape::kTileLength;
  last_head[thread] = heads ? own + highest_bit(heads) : 0;
  sort_own_segments<kItems, T>(output + own, input + own, heads, less);

  // The segment that straddles a boundary is [begin, end), and the boundary is at `middle`.
  int middle = own, rank = 0;
  int end = thread > 0 ? first_head[thread] : middle;
  int begin = end > middle ? last_head[thread - 1] : middle;
  const bool all_short = __syncthreads_and(end - begin <= kItems);

#pragma unroll 1
  for (int width = 1; width * kItems < count; width *= 2) {  // A run is the items of `width` threads.
    if (!all_short) {
      int first = thread & -(2 * width);
      int before = last_head[first + width - 1];
      int after = first_head[first + width];
      if (thread & width) last_head[thread] = max(int(last_head[thread]), before);
      else first_head[thread] = min(int(first_head[thread]), after);

      // The segment is clipped to the pair of runs.
      middle = (first + width) * kItems;
      end = min(after, middle + width * kItems);
      begin = end > middle ? max(before, first * kItems) : middle;
      rank = (thread - first) * kItems;
    }
    merge_level<Shape, T, true>(output + (begin + rank), {output + begin, middle - begin},
                                {output + middle, end - middle}, rank, Scope::kBlock, less);
    if (all_short) break;
  }
}

}  // namespace warpvec
