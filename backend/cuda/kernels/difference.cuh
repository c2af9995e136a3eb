// dst[i] = op(src[i], src[i - 1]). Each element is loaded twice, the second time from the cache.
#pragma once

#include "ranges.cuh"

namespace warpvec {

template <class Src, class Op>
struct Differences {
  using Value = typename Src::Value;
  Src src;
  Op op;

  template <bool may_be_first = true>
  DEVICE Value load(go::Fault& fault, Index i) const {
    const Value& current = src.load(fault, i);
    if (fault.site) return Value{};
    if (may_be_first && i == 0) return current;
    const Value& previous = src.load(fault, i - 1);
    if (fault.site) return Value{};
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
    if (items > 1 && blockIdx.x > 0 && blockIdx.x + 1 < gridDim.x) run_tile<false>();
    else run_tile<true>();
  }

  // Away from the ends the loads need no checks, and all fly at once.
  template <bool at_an_end>
  DEVICE void run_tile() const {
    Index first = Index(blockIdx.x) * kTile + threadIdx.x;
    auto exists = [&](int i) { return !at_an_end || first + i * threads < n; };
    go::Fault fault;
    T values[items];
#pragma unroll
    for (int i = items - 1; i >= 0; --i)  // The one branch comes last.
      if (in_place && i == 0 && threadIdx.x == 0) values[i] = Dense<T>::read(firsts[blockIdx.x]);
      else if (exists(i) && !fault.site) values[i] = results.template load<at_an_end>(fault, first + i * threads);
    if constexpr (in_place) __syncthreads();
#pragma unroll
    for (int i = 0; i < items; ++i)
      if (exists(i) && !fault.site) dst.store(fault, first + i * threads, values[i]);
    faults->report(fault);
  }
};

}  // namespace warpvec
