// A stable sort of one thread's items, by a sorting network in registers.
#pragma once

#include "thread/merge.cuh"

namespace warpvec {

// Calls order(i, j) for each comparator of Batcher's merge exchange (Knuth's algorithm 5.2.2M) on n items.
template <int n, int top = power_of_two_within(n - 1), int p = top, int q = 2 * top, class Order>
DEVICE void merge_exchange(Order order) {
  constexpr bool kFirst = q > top;
  constexpr int kDistance = kFirst ? p : q - p;
#pragma unroll
  for (int i = 0; i + kDistance < n; ++i)
    if ((i & p) == (kFirst ? 0 : p)) order(i, i + kDistance);
  if constexpr (q / 2 > p) merge_exchange<n, top, p, q / 2>(order);
  else if constexpr (p > 1) merge_exchange<n, top, p / 2>(order);
}

// Calls order(i, j) for each comparator of odd-even transposition sort. That swaps only neighbours, so it is stable.
template <int n, class Order>
DEVICE void transpose_neighbours(Order order) {
#pragma unroll
  for (int round = 0; round < n; ++round)
#pragma unroll
    for (int i = round % 2; i + 1 < n; i += 2) order(i, i + 1);
}

template <int kItems, class T, class Less>
DEVICE void sort_in_registers(RegisterCell<T> (&items)[kItems], Less less) {
  if constexpr (sizeof(T) <= 2 && kItems > 16) {
    // The spare half of each register holds the item's position, which breaks ties. So any network is stable.
#pragma unroll
    for (int i = 0; i < kItems; ++i) items[i].word[0] += i << 16;
    merge_exchange<kItems>([&](int i, int j) {
      Cell<T> a = items[i].cell(), b = items[j].cell();
      bool b_was_first = items[j].word[0] < items[i].word[0];
      swap_if(less(b, a) | (b_was_first & !less(a, b)), items[i], items[j]);
    });
  } else {
    transpose_neighbours<kItems>(
        [&](int i, int j) { swap_if(less(items[j].cell(), items[i].cell()), items[i], items[j]); });
  }
}

// Sorts the items of the one thread that has fewer than kItems. It could pad them with its largest item and use the
// network, but a broken comparator could then swap the padding for a real element, unnoticed.
template <class Ptr, class Less>
DEVICE void sort_by_insertion(Ptr items, int count, Less less) {
#pragma unroll 1
  for (int i = 1; i < count; ++i) {
    auto item = items[i];
    int hole = i;
#pragma unroll 1
    for (; hole > 0 && less(item, items[hole - 1]); --hole) items[hole] = items[hole - 1];
    items[hole] = item;
  }
}

// Each thread sorts its kItems of `input`, of which `count` exist, into `output`. The whole block calls this, since one
// thread's output may be another's input.
template <int kItems, class T, class Ptr, class Less>
DEVICE void sort_own_items(Ptr output, Ptr input, int count, Less less) {
  if (count < kItems) sort_by_insertion(input, count, less);
  RegisterCell<T> items[kItems];
#pragma unroll
  for (int i = 0; i < kItems; ++i) items[i] = input[i];
  __syncthreads();
  if (count >= kItems) sort_in_registers(items, less);
  Results<T, kItems> results;
#pragma unroll
  for (int i = 0; i < kItems; ++i) results.set(i, items[i]);
  results.store(output);
}

}  // namespace warpvec
