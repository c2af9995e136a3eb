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

// A tile's share of that sequence: `count` elements and `ends` ends.
struct SegmentTile {
  Coordinate from;
  int count, ends;
};

// The base class of the kernels that work on such tiles. The whole block calls its functions, but for checked_interval.
template <class Dst, class Src, class AllSegments, class Init, class F, class Shape>
struct SegmentKernel {
  using Values = Stage<Src, Shape, true>;
  static constexpr int kSharedBytes = Values::kBytes;

  Dst dst;
  Src src;
  AllSegments segments;
  Init init;
  F f;
  const Coordinate* coordinates;
  SinglePass<Shape::kLeaves> pass;

  // Returns false if the sequence ended before this tile. It does so for all later tiles too, so none waits for this one.
  DEVICE bool find_tile(SegmentTile& tile) const {
    Coordinate from = coordinates[blockIdx.x], to = coordinates[blockIdx.x + 1];
    pass.clear_stale();
    if (from.element == to.element && from.segment == to.segment) return false;
    if (to.element < from.element || to.segment < from.segment) {
      pass.faults->report(kBadOffsetsSite);
      to = from;
    }
    tile = {from, int(to.element - from.element), int(to.segment - from.segment)};
    return true;
  }

  // Waits for the tile's elements, and meanwhile flags the segments' heads. It returns the thread's flags. An empty tile
  // treats position 0 as a segment of its own, which no operator sees.
  DEVICE Mask await_with_heads(SegmentTile tile, const Values& values) const {
    __shared__ Mask heads[Shape::kThreads];
    pass.fetch_ahead(tile.from.element, tile.count);
    heads[threadIdx.x] = threadIdx.x == 0 && (tile.count == 0 || blockIdx.x == 0);
    __syncthreads();
    for (int i = threadIdx.x; i <= tile.ends; i += Shape::kThreads)
      if (Address position = segments.offset(tile.from.segment + i, pass.faults) - tile.from.element; position < tile.count)
        atomicOr(&heads[unsigned(position) / Shape::kItems], 1u << unsigned(position) % Shape::kItems);
    await_stages(values);
    return heads[threadIdx.x];
  }

  // Returns the segment of the tile's i-th end. If its offsets are bad, it reports that and returns an empty one.
  DEVICE Interval checked_interval(SegmentTile tile, int i) const {
    const Interval segment = segments.interval(tile.from.segment + i, pass.faults);
    if (segment.begin == segment.end || Address(segment.end - tile.from.element) <= tile.count) return segment;
    pass.faults->report(kBadOffsetsSite);
    return {0, 0};
  }
};

template <class Dst, class Src, class AllSegments, class Init, class F, class Shape>
struct ReduceSegments : SegmentKernel<Dst, Src, AllSegments, Init, F, Shape> {
  DEVICE void run() const {
    using T = typename Src::Value;
    Faults* faults = this->pass.faults;
    SegmentTile tile;
    if (!this->find_tile(tile)) return;
    const Stage<Src, Shape, true> values(dynamic_shared(), this->src, tile.from.element, tile.count, false, faults);
    const Mask heads = this->await_with_heads(tile, values);

    // Leave each segment's sum at the position where the segment ends.
    const Combiner<F> op{this->f, faults};
    GridScan<Shape::kThreads, Sum<T, true>> scan{};
    start_runs<Shape>(values.cells, max(tile.count, 1), heads, this->pass.sum_tree, op, scan);
    if (tile.ends == 0) return;
    finish_runs<Shape>(values.cells, heads, this->pass.sum_tree, op, scan);
    if (threadIdx.x == 0 && tile.count > 0) {  // This serves a segment that ends where the tile does.
      Sum<T, true> all;
      scan.through_tile(all, op);
      values.cells[tile.count] = all.value;
    }
    __syncthreads();

    // Store a result for each end.
    for (int i = threadIdx.x; i < tile.ends; i += Shape::kThreads) {
      const auto [begin, end] = this->checked_interval(tile, i);
      Cell<T> sum;
      load_cell(sum, this->init, 0, faults);
      if (begin < end) op(sum, sum, values.cells[end - tile.from.element]);
      store_cell(this->dst, tile.from.segment + i, sum, faults);
    }
  }
};

}  // namespace warpvec
