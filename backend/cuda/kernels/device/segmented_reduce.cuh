// SegmentedReduce with even work, however uneven the segments are. Think of the elements and the segments' ends as
// merged into one sequence. Each tile takes an equal share of that, and writes a result for each end in its share.
#pragma once

#include "device/reduce.cuh"
#include "device/scan.cuh"

namespace warpvec {

// A point in that sequence: how many elements and how many segment ends come before it.
struct Coordinate {
  Index element, segment;
};

// Finds where each tile starts, and where the last ends. One warp searches for each.
template <class AllSegments>
struct FindCoordinates {
  static constexpr int kSharedBytes = 0;
  AllSegments segments;
  Faults* faults;
  Index tile_length, tiles;
  Coordinate* coordinates;

  DEVICE void run() const {
    Index tile = (Index(blockIdx.x) * blockDim.x + threadIdx.x) / kWarpSize;
    if (tile > tiles) return;
    Index first = segments.offset(0, faults);
    Index last = segments.offset(segments.count, faults);
    if (first < 0 || last < first || last > segments.n) {
      faults->report(kBadOffsetsSite);
      first = last = 0;
    }

    // Search for the number of segments that end within the sequence's first `rank` entries.
    Index rank = min(tile * tile_length, last - first + segments.count);
    auto has_ended = [&](Index segment) { return segments.offset(segment + 1, faults) < first + rank - segment; };
    Index fewest = max(Index(0), rank - (last - first));
    Index most = min(rank, segments.count);
    Index ended = search_together<kWarpSize>(fewest, most, has_ended);
    if (lane_id() == 0) coordinates[tile] = {first + rank - ended, ended};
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
  const Coordinate* coordinates;
  SinglePass<Shape::kLeaves> pass;

  DEVICE void run() const {
    Faults* faults = pass.faults;
    __shared__ Mask heads[Shape::kThreads];
    Coordinate from = coordinates[blockIdx.x], to = coordinates[blockIdx.x + 1];
    // If the sequence ended before this tile, all later tiles return too, so none waits for this one.
    if (from.element == to.element && from.segment == to.segment) return;
    if (to.element < from.element || to.segment < from.segment) {
      faults->report(kBadOffsetsSite);
      to = from;
    }
    const int count = int(to.element - from.element);
    const int ends = int(to.segment - from.segment);

    // Load the tile, and meanwhile flag the segments' heads. An empty tile treats position 0 as a segment of its own,
    // which no operator sees.
    Values values(dynamic_shared(), src, from.element, count, false, faults);
    pass.fetch_ahead(from.element, count);
    heads[threadIdx.x] = threadIdx.x == 0 && (count == 0 || blockIdx.x == 0);
    __syncthreads();
    for (int i = threadIdx.x; i <= ends; i += Shape::kThreads)
      if (Address position = segments.offset(from.segment + i, faults) - from.element; position < count)
        atomicOr(&heads[unsigned(position) / Shape::kItems], 1u << unsigned(position) % Shape::kItems);
    await_stages(values);

    // Leave each segment's sum at the position where the segment ends.
    Combiner<F> op{f, faults};
    GridScan<Shape::kThreads, Sum<T, true>> scan{};
    reduce_runs<Shape>(values.cells, max(count, 1), heads[threadIdx.x], pass.sum_tree, op, scan, [] {});
    if (threadIdx.x == 0 && count > 0 && ends > 0) {  // This serves a segment that ends where the tile does.
      Sum<T, true> all;
      scan.through_tile(all, op);
      values.cells[count] = all.value;
    }
    __syncthreads();

    // Store a result for each end.
    for (int i = threadIdx.x; i < ends; i += Shape::kThreads) {
      const auto [begin, end] = segments.interval(from.segment + i, faults);
      Cell<T> sum;
      load_cell(sum, init, 0, faults);
      if (begin < end) {
        if (end < from.element || end > to.element) faults->report(kBadOffsetsSite);
        else op(sum, sum, values.cells[end - from.element]);
      }
      store_cell(dst, from.segment + i, sum, faults);
    }
  }
};

}  // namespace warpvec
