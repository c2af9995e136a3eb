// What all sorts and merges share: a block that writes one tile of the merge of some runs in global memory. It finds
// each run's slice from two partitions, loads the slices, merges them and stores the result.
#pragma once

#include "block/gather.cuh"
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

// Returns the wide element that a handle stands for.
template <class Ptr>
DEVICE auto& element_of(Cell<unsigned> handle) {
  const Ptr element{handle.get()};
  return element[0];
}

// An Order on the handles of wide elements, to which Ptr points.
template <class Ptr, class F>
struct OrderByAddress : Order<F> {
  static constexpr bool kTotal = false;

  DEVICE bool operator()(Cell<unsigned> a, Cell<unsigned> b) const {
    return Order<F>::operator()(element_of<Ptr>(a), element_of<Ptr>(b));
  }
};

// The base class of the kernels that sort or merge in tiles. The whole block calls its functions.
template <class Out, class In, class F, class Shape>
struct TileKernel {
  using T = typename In::Value;
  using Ptr = TilePtr<Cell<T>, Shape::kVirtual>;
  using Handles = TilePtr<Cell<Handle<T>>, Shape::kVirtual>;
  static constexpr int kSharedBytes = Shape::template kSharedBytes<T>;

  Out out;
  In in;
  F less;
  Faults* faults;
  Wave wave;

  DEVICE Order<F> order() const { return {less, faults}; }

  DEVICE auto handle_order() const {
    if constexpr (kWide<T>) return OrderByAddress<Ptr, F>{{less, faults}};
    else return order();
  }

  // Returns where in the tile to put the handles of the elements that go to out[begin...].
  DEVICE Handles output_for(Ptr tile, Index begin) const {
    if constexpr (kWide<T>) return {tile.address + Shape::template kElementBytes<T>};
    else return output_in_tile<Shape>(tile, out, begin);
  }

  // Loads `count` elements from in[begin] on, and returns where in the tile their handles lie.
  DEVICE Handles load_tile(Ptr tile, Index begin, int count) const {
    __shared__ SliceLoader<Shape, In> loader;
    __shared__ Ptr input;
    if (threadIdx.x < kWarpSize) {
      Ptr destination = loader.start(tile, in, begin, threadIdx.x == 0 ? count : 0, 1);
      if (threadIdx.x == 0) input = destination;
    }
    loader.finish(tile, in, count, 1, faults);
    if constexpr (kWide<T>) {
      list_handles(output_for(tile, begin), {input, count});
      __syncthreads();
      return output_for(tile, begin);
    } else {
      return input;
    }
  }

  static DEVICE void list_handles(Handles handles, Run<Ptr> wide) {
    for (int i = threadIdx.x; i < wide.length; i += Shape::kThreads) handles[i].set((wide.begin + i).address);
  }

  // Stores the elements of `count` handles, from range[begin] on.
  template <class Range>
  DEVICE void store(const Range& range, Index begin, Handles from, int count) const {
    if constexpr (!kWide<T>) {
      store_elements<Shape>(range, begin, from, count, faults);
    } else if constexpr (kDense<Range>) {
      gather_cells<Shape::kThreads>(range.cells + begin, count, [&](int i) { return &element_of<Ptr>(from[i]); });
    } else {
      for (int i = threadIdx.x; i < count; i += Shape::kThreads) store_cell(range, begin + i, element_of<Ptr>(from[i]), faults);
    }
  }

  // Like store, for handles that the block has just written where output_for said.
  DEVICE void store_output(Index begin, Handles output, int count) const {
    if constexpr (kWide<T>) {
      __syncthreads();
      store(out, begin, output, count);
    } else {
      store_tile<Shape>(out, begin, output, count, faults);
    }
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
    __shared__ MergeTree<Shape, Handle<T>> tree;
    __shared__ Ptr wide_slices[kMaxSlices];
    Ptr tile = wave.open_tile<Shape, T>();
    Handles output = output_for(tile, place.begin);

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
      const Ptr slice = loader.start(tile, in, begin, length, fan_in, phase);
      if constexpr (kWide<T>) {
        if (run < fan_in) wide_slices[run] = slice;
        tree.build(output, {output + sum_of_earlier_lanes(length, fan_in), length}, fan_in);
      } else {
        tree.build(output, {slice, length}, fan_in);
      }
    }
    loader.finish(tile, in, place.count, fan_in, faults);
    if constexpr (kWide<T>) {
      for (int run = 0; run < fan_in; ++run) list_handles(tree.slice(run).begin, {wide_slices[run], tree.slice(run).length});
      __syncthreads();
    }

    // Slices that are already in order are only copied. That is common where keys are presorted, or many are equal.
    if (tree.in_order(fan_in, handle_order())) {
      Index to = place.begin;
#pragma unroll 1
      for (int run = 0; run < fan_in; to += tree.slice(run++).length)
        store(out, to, tree.slice(run).begin, tree.slice(run).length);
      return;
    }

    tree.merge(output, fan_in, handle_order());
    store_output(place.begin, output, place.count);
  }
};

}  // namespace warpvec
