// What the sorts and merges share: a block that writes one tile of the merge of some runs in global memory.
#pragma once

#include "block_merge.cuh"
#include "order.cuh"
#include "selection.cuh"
#include "tile_io.cuh"

namespace warpvec {

// A tile's place in the merge of a group of adjacent runs. The merge takes the same indices in the output.
struct Place {
  Index origin, run_length;      // Run i is the i-th run_length elements from the origin,
  Index group_begin, group_end;  // as far as they lie in the group.
  Index begin;                   // Of the tile.
  int count;

  DEVICE Index rank() const { return begin - group_begin; }
  DEVICE bool ends_group() const { return begin + count == group_end; }
  DEVICE Index run_begin(int run) const { return min(max(origin + run * run_length, group_begin), group_end); }
  DEVICE Index run_size(int run) const { return run_begin(run + 1) - run_begin(run); }
};

// What the kernels that work in tiles begin with. The whole block calls its functions.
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

  // Brings in `count` elements from in[begin] on, and returns where in the tile they lie.
  DEVICE Ptr load_tile(Ptr tile, Index begin, int count) const {
    __shared__ SliceLoader<Shape, In> loader;
    __shared__ Ptr input;
    if (threadIdx.x < kWarpSize) {
      Ptr landing = loader.start(tile, in, begin, threadIdx.x == 0 ? count : 0, 1);
      if (threadIdx.x == 0) input = landing;
    }
    loader.finish(tile, in, count, 1, faults);
    return input;
  }

  // Merges a tile whose cuts are cuts[run], and whose successor's follow after `stride`.
  DEVICE void merge_at_cuts(const Place& place, int fan_in, const Index* cuts, int stride, int turn = 0) const {
    merge_tile(place, fan_in, turn, [&](int run, Index& from, Index& to) {
      from = place.rank() == 0 ? 0 : cuts[run];
      to = place.ends_group() ? place.run_size(run) : cuts[stride + run];
    });
  }

  // Merges a tile of up to kFanIn runs, and finds its cuts and its successor's itself. That spares a launch, but
  // leaves the block idle meanwhile.
  template <int kFanIn>
  DEVICE void cut_and_merge(const Place& place, int fan_in = kFanIn, int turn = 0) const {
    using Position = Choose<kWide<T>, Index, int>;  // Only wide elements come here in billions.
    __shared__ Position cuts[2][kFanIn];
    if (kFanIn == 2 || fan_in == 2) {
      if (int warp = threadIdx.x / kWarpSize; warp < 2) {
        Position rank = Position(place.rank()) + warp * place.count;
        Position cut = select_from_two<Position>(in, place.run_begin(0), place.run_size(0), place.run_begin(1),
                                                 place.run_size(1), rank, order());
        if (lane_id() < 2) cuts[warp][lane_id()] = lane_id() == 0 ? cut : rank - cut;
      }
    } else if constexpr (kFanIn > 2) {
      static_assert(2 * kFanIn == kWarpSize, "one warp is two teams");
      if (int team = threadIdx.x / kFanIn, run = threadIdx.x % kFanIn; team < 2)
        cuts[team][run] = select_from_many<kFanIn>(in, place.run_begin(run), place.run_size(run), place.run_length,
                                                   place.rank() + team * place.count, order());
    }
    __syncthreads();
    merge_tile(place, fan_in, turn, [&](int run, Index& from, Index& to) { from = cuts[0][run], to = cuts[1][run]; });
  }

  // Merges the parts of the runs that belong to a tile. One lane a run calls `cuts_of(run, from, to)`. `turn` is how
  // many tiles the block has merged before.
  template <class CutsOf>
  DEVICE void merge_tile(const Place& place, int fan_in, int turn, CutsOf cuts_of) const {
    __shared__ SliceLoader<Shape, In> loader;
    __shared__ MergeTree<Shape, T> tree;
    Ptr tile = wave.open_tile<Shape, T>(), slots = slots_for<Shape>(tile, out, place.begin);

    if (threadIdx.x < kWarpSize) {
      int run = threadIdx.x;
      Index from = 0, to = 0;
      if (run < fan_in) cuts_of(run, from, to);
      Index begin = place.run_begin(run) + from;
      int length = int(to - from);

      // Neighbouring tiles agree on the cuts between them, so unless cuts cross, the slices cover every run
      // exactly once. If they do cross, take what lies at the tile's own indices: later passes must still find
      // real elements.
      if (__any_sync(kAllLanes, to < from)) {
        faults->report_disorder();
        begin = max(place.run_begin(run), place.begin);
        length = int(max(min(place.run_begin(run + 1), place.begin + place.count) - begin, Index(0)));
      }
      tree.build(slots, {loader.start(tile, in, begin, length, fan_in, turn), length}, fan_in);
    }
    loader.finish(tile, in, place.count, fan_in, faults);

    if (tree.in_order(fan_in, order())) {  // Common where keys are presorted, or long stretches are equal.
      Index to = place.begin;
#pragma unroll 1
      for (int run = 0; run < fan_in; to += tree.slice(run++).length)
        store_elements<Shape>(out, to, tree.slice(run).begin, tree.slice(run).length, faults);
      return;
    }
    tree.merge(slots, fan_in, order());
    store_tile<Shape>(out, place.begin, slots, place.count, faults);
  }
};

}  // namespace warpvec
