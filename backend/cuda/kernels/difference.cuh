// dst[i] = op(src[i], src[i - 1]). Each element is loaded twice, the second time from the cache.
#pragma once

#include "ranges.cuh"

namespace warpvec {

template <class Src, class Op>
struct Differences {
  using Value = typename Src::Value;
  Src src;
  Op op;

  DEVICE Value load(go::Fault& fault, Index i) const {
    const Value& current = src.load(fault, i);
    if (fault.site) return Value{};
    const Value& previous = src.load(fault, max(i - 1, Index(0)));
    if (fault.site || i == 0) return current;
    return op(fault, current, previous);
  }
};

// In place, a tile's first result needs an element that another block overwrites. This computes those ahead.
template <class Results, int tile>
struct FirstOfTiles {
  static constexpr int kSharedBytes = 0;
  Results results;
  Cell<typename Results::Value>* firsts;
  Faults* faults;
  Index tiles;

  DEVICE void run() const {
    Index i = Index(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < tiles) load_cell(firsts[i], results, i * tile, faults);
  }
};

template <class Dst, class Results, int threads, int items, bool in_place>
struct AdjacentDifference {
  static constexpr int kSharedBytes = 0, kTile = threads * items;
  using T = typename Results::Value;
  Dst dst;
  Results results;
  const Cell<T>* firsts;
  Faults* faults;
  Index n;

  DEVICE void run() const {
    Index left = n - Index(blockIdx.x) * kTile;
    if (items > 1 && left >= kTile) run_tile(kTile);  // With no branches between them, all loads fly at once.
    else run_tile(int(min(left, Index(kTile))));
  }

  DEVICE void run_tile(int count) const {
    Index begin = Index(blockIdx.x) * kTile;
    go::Fault fault;
    T values[items];
#pragma unroll
    for (int i = 0, slot = threadIdx.x; i < items; ++i, slot += threads)
      if (i == 0 && in_place && slot == 0) values[i] = Dense<T>::read(firsts[blockIdx.x]);
      else if (exists(slot, count) && !fault.site) values[i] = results.load(fault, begin + slot);
    if constexpr (in_place) __syncthreads();
#pragma unroll
    for (int i = 0, slot = threadIdx.x; i < items; ++i, slot += threads)
      if (exists(slot, count) && !fault.site) dst.store(fault, begin + slot, values[i]);
    faults->report(fault);
  }

  static DEVICE bool exists(int slot, int count) { return count == kTile || slot < count; }
};

}  // namespace warpvec
