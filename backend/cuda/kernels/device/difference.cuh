// AdjacentDifference: dst[i] = op(src[i], src[i - 1]). Each element is loaded twice, the second time from the cache.
#pragma once

#include "range/ranges.cuh"

namespace warpvec {

template <class Src, class Op>
struct Differences {
  using Value = typename Src::Value;
  Src src;
  Op op;

  template <bool may_be_first>
  DEVICE void compute(Cell<Value>& into, go::Fault& fault, Index i) const {
    const Value& current = src.load(fault, i);
    if (fault.site || may_be_first && i == 0) return into.set(current);
    const Value& previous = src.load(fault, i - 1);
    if (!fault.site) into.set(op(fault, current, previous));
  }
};

// When the call is in place, a tile's first result needs an element that another block overwrites. This kernel computes
// those results beforehand.
template <class Results, int tile>
struct FirstOfTiles {
  static constexpr int kSharedBytes = 0;
  Results results;
  Cell<typename Results::Value>* firsts;
  Faults* faults;
  Index tiles;

  DEVICE void run() const {
    Index i = Index(blockIdx.x) * blockDim.x + threadIdx.x;
    go::Fault fault;
    if (i < tiles) results.template compute<true>(firsts[i], fault, i * tile);
    faults->report(fault);
  }
};

template <class Dst, class Results, int threads, int items, bool in_place>
struct AdjacentDifference {
  static constexpr int kSharedBytes = 0;
  static constexpr int kTileLength = threads * items;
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

  // Away from the range's ends the loads need no bounds checks, so all are in flight at once.
  template <bool at_an_end>
  DEVICE void run_tile() const {
    Index first = Index(blockIdx.x) * kTileLength + threadIdx.x;
    auto exists = [&](int i) { return !at_an_end || first + i * threads < n; };
    const unsigned earlier_fault = in_place && threadIdx.x == 0 ? faults->site : 0;
    go::Fault fault;
    Cell<T> cells[items];
#pragma unroll
    for (int i = items - 1; i >= 0; --i)  // Item 0 comes last because only it has a branch.
      if (in_place && i == 0 && threadIdx.x == 0) cells[i] = firsts[blockIdx.x];
      else if (exists(i) && !fault.site) results.template compute<at_an_end>(cells[i], fault, first + i * threads);
    if constexpr (in_place) {
      // If FirstOfTiles faulted, `firsts` may hold no result.
      if (threadIdx.x == 0 && !fault.site) fault.site = earlier_fault;
      __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < items; ++i)
      if (exists(i) && !fault.site) dst.store(fault, first + i * threads, cells[i].get());
    faults->report(fault);
  }
};

}  // namespace warpvec
