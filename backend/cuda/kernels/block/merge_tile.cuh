// What all sorts and merges share: a block that writes one tile of the merge of some runs in global memory. It finds
// each run's slice from two partitions, loads the slices, merges them and stores the result.
#pragma once

#include "block/merge_sort.cuh"
#include "block/tile_io.cuh"
#include "range/comparator.cuh"
#include "warp/merge_partition.cuh"

namespace warpvec {

// A tile's place in the merge of a group of adjacent runs. The merge takes the same indices in the output.
struct TilePlace {
  Index origin, run_length;      // Run i starts at origin + i * run_length.
  Index group_begin, group_end;  // Runs are clipped to these bounds.
  Index begin;                   // The tile is [begin, begin + count).
  int count;

  DEVICE Index rank() const { return begin - group_begin; }
  DEVICE bool ends_group() const { return begin + count == group_end; }
  DEVICE Index run_begin(int run) const { return min(max(origin + run * run_length, group_begin), group_end); }
  DEVICE Index run_size(int run) const { return run_begin(run + 1) - run_begin(run); }
};

// The base class of the kernels that sort or merge in tiles. The whole block calls its functions.
template <class Out, class In, class F, class Shape>
struct TileKernel {
  using T = typename In::Value;
  using Ptr = TilePtr<Cell<T>, Shape::kVirtual>;
  static constexpr int kSharedBytes = Shape::template kSharedBytes<T>;

  Out out;
  In in;
  F less;
  Faults* faults;
  Wave wave;

  DEVICE Order<F> order() const { return {less, faults}; }

  // Loads `count` elements from in[begin] on, and returns where in the tile they lie.
  DEVICE Ptr load_tile(Ptr tile, Index begin, int count) const {
    __shared__ SliceLoader<Shape, In> loader;
    __shared__ Ptr input;
    if (threadIdx.x < kWarpSize) {
      Ptr destination = loader.start(tile, in, begin, threadIdx.x == 0 ? count : 0, 1);
      if (threadIdx.x == 0) input = destination;
    }
    loader.finish(tile, in, count, 1, faults);
    return input;
  }

  // Merges a tile that starts at partitions[run] in each run, and ends at partitions[stride + run].
  DEVICE void merge_at_partitions(const TilePlace& place, int fan_in, const Index* partitions, int stride,
                                  int phase = 0) const {
    merge_tile(place, fan_in, phase, [&](int run, Index& from, Index& to) {
      from = place.rank() == 0 ? 0 : partitions[run];
      to = place.ends_group() ? place.run_size(run) : partitions[stride + run];
    });
  }

  // Merges a tile of up to kFanIn runs, after finding the partitions at its two ends. That saves a launch, but most of
  // the block is idle during the search.
  template <int kFanIn>
  DEVICE void partition_and_merge(const TilePlace& place, int fan_in = kFanIn, int phase = 0) const {
    using Int = Choose<kWide<T>, Index, int>;  // Only for wide elements can a group here be too long for an int.
    __shared__ Int partitions[2][kFanIn];
    if (kFanIn == 2 || fan_in == 2) {
      if (int warp = threadIdx.x / kWarpSize; warp < 2) {
        Int rank = Int(place.rank()) + warp * place.count;
        Int partition = partition_two_runs<Int>(in, place.run_begin(0), place.run_size(0), place.run_begin(1),
                                                place.run_size(1), rank, order());
        if (lane_id() < 2) partitions[warp][lane_id()] = lane_id() == 0 ? partition : rank - partition;
      }
    } else if constexpr (kFanIn > 2) {
      static_assert(2 * kFanIn == kWarpSize, "one warp is two teams");
      int team = threadIdx.x / kFanIn;
      int run = threadIdx.x % kFanIn;
      if (team < 2)
        partitions[team][run] = partition_many_runs<kFanIn>(in, place.run_begin(run), place.run_size(run),
                                                            place.run_length, place.rank() + team * place.count,
                                                            order());
    }
    __syncthreads();
    merge_tile(place, fan_in, phase, [&](int run, Index& from, Index& to) {
      from = partitions[0][run];
      to = partitions[1][run];
    });
  }

  // Merges the slices of the runs that belong to a tile. For each run, one lane calls `slice_of(run, from, to)`.
  // `phase` is how many tiles the block has merged before.
  template <class SliceOf>
  DEVICE void merge_tile(const TilePlace& place, int fan_in, int phase, SliceOf slice_of) const {
    __shared__ SliceLoader<Shape, In> loader;
    __shared__ MergeTree<Shape, T> tree;
    Ptr tile = wave.open_tile<Shape, T>();
    Ptr output = output_in_tile<Shape>(tile, out, place.begin);

    // Load the slices.
    if (threadIdx.x < kWarpSize) {
      int run = threadIdx.x;
      Index from = 0, to = 0;
      if (run < fan_in) slice_of(run, from, to);
      Index begin = place.run_begin(run) + from;
      int length = int(to - from);

      // Neighbouring tiles agree on the partition between them, so the slices cover every run exactly once unless two
      // partitions cross. A broken comparator can make them cross. The tile then takes what lies at its own indices,
      // because later passes must still find real elements.
      if (__any_sync(kAllLanes, to < from)) {
        faults->report_disorder();
        begin = max(place.run_begin(run), place.begin);
        length = int(max(min(place.run_begin(run + 1), place.begin + place.count) - begin, Index(0)));
      }
      tree.build(output, {loader.start(tile, in, begin, length, fan_in, phase), length}, fan_in);
    }
    loader.finish(tile, in, place.count, fan_in, faults);

    // Slices that are already in order are only copied. That is common where keys are presorted, or many are equal.
    if (tree.in_order(fan_in, order())) {
      Index to = place.begin;
#pragma unroll 1
      for (int run = 0; run < fan_in; to += tree.slice(run++).length)
        store_elements<Shape>(out, to, tree.slice(run).begin, tree.slice(run).length, faults);
      return;
    }

    tree.merge(output, fan_in, order());
    store_tile<Shape>(out, place.begin, output, place.count, faults);
  }
};

}  // namespace warpvec
