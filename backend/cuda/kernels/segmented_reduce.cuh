// A segmented reduction whose work is even, however uneven the segments are. Think of the elements and the segments'
// ends as one sequence, in order. Each tile takes an equal share of that, scans its elements by segment, and reads
// a result off the scan at each end.
#pragma once

#include "reduce.cuh"
#include "scan.cuh"

namespace warpvec {

// A place in that sequence.
struct Corner {
  Index element, segment;
};

// Finds where each tile starts, and where the last ends: one a thread.
template <class AllSegments>
struct FindCorners {
  static constexpr int kSharedBytes = 0;
  AllSegments segments;
  Faults* faults;
  Index slots, tiles;
  Corner* corners;

  DEVICE void run() const {
    Index tile = Index(blockIdx.x) * blockDim.x + threadIdx.x;
    if (tile > tiles) return;
    Index first = segments.offset(0, faults), last = segments.offset(segments.count, faults);
    if (first < 0 || last < first || last > segments.n) faults->report(kBadOffsetsSite), first = last = 0;

    // Bisect for the number of segments that end within the first `rank` places.
    Index rank = min(tile * slots, last - first + segments.count);
    Index low = max(Index(0), rank - (last - first)), high = min(rank, segments.count);
    while (low < high) {
      Index middle = low + (high - low) / 2;
      if (segments.offset(middle + 1, faults) < first + rank - middle) low = middle + 1;
      else high = middle;
    }
    corners[tile] = {first + rank - low, low};
  }
};

template <class Dst, class Src, class AllSegments, class Init, class F, class Shape>
struct ReduceSegments {
  using T = typename Src::Value;
  using Values = Stage<Src, Shape, true>;
  static constexpr int kSharedBytes = Values::kBytes;

  Dst dst;
  Src src;
  AllSegments segments;
  Init init;
  F f;
  const Corner* corners;
  Faults* faults;
  Index places;
  Tree tree;

  DEVICE void run() const {
    __shared__ Mask heads[Shape::kThreads];
    Corner from = corners[blockIdx.x], to = corners[blockIdx.x + 1];
    if (from.element == to.element && from.segment == to.segment) return;  // As all later tiles do.
    if (to.element < from.element || to.segment < from.segment) faults->report(kBadOffsetsSite), to = from;
    const int count = int(to.element - from.element), ends = int(to.segment - from.segment);

    Values values(dynamic_shared(), src, from.element, count, false, faults);
    // A tile without elements scans one slot as a segment of its own, which no operator sees.
    heads[threadIdx.x] = threadIdx.x == 0 && (count == 0 || blockIdx.x == 0);
    __syncthreads();
    for (int i = threadIdx.x; i <= ends; i += Shape::kThreads)
      if (Address slot = segments.offset(from.segment + i, faults) - from.element; slot < count)
        atomicOr(&heads[unsigned(slot) / Shape::kItems], 1u << unsigned(slot) % Shape::kItems);
    await_stages(values);

    Combiner<F> op{f, faults};
    GridScan<Shape::kThreads, Sum<T, true>> scan{};
    scan_tile<Shape>(values.cells, max(count, 1), heads[threadIdx.x], Absent<>{}, tree, op, scan);
    __syncthreads();

    for (int i = threadIdx.x; i < ends; i += Shape::kThreads) {
      const auto [begin, end] = segments.stretch(from.segment + i, faults);
      Cell<T> sum;
      load_cell(sum, init, 0, faults);
      if (begin < end) {
        if (end < from.element || end > to.element) faults->report(kBadOffsetsSite);
        else if (end == from.element) op(sum, sum, scan.earlier.value);
        else op(sum, sum, values.cells[end - from.element - 1]);
      }
      store_cell(dst, from.segment + i, sum, faults);
    }
  }
};

}  // namespace warpvec
