// The kernels of a stable merge sort. SortTiles makes sorted runs. Passes then merge them, back and forth
// between two ranges:
//
//   large inputs   FindCuts, MergeMany   up to 16 runs at once, for the fewest trips through DRAM
//   small inputs   MergeTwo              one launch a pass, since launches cost more than cached data
//
// The comparator must give the same answer whenever it gets the same operands, and unless it is total is called
// only on elements of the input. If it is no strict weak order, the kernels still end, stay in bounds and write
// only elements of the input, and either the result is a permutation or they report disorder.
#pragma once

#include "block_merge.cuh"
#include "order.cuh"
#include "selection.cuh"
#include "tile_io.cuh"

namespace warpvec {

// One merge pass. Each group of `fan_in` runs becomes one run, and each block writes one tile of a group.
struct Pass {
  Index n, run_length, fan_in;
  Index tile_length;  // Within what a MergeTree holds.
  Index tiles_per_group, tiles;
};

// A tile's place in its pass. The last group may have short or empty runs, and a group's last tile be short.
struct Place {
  Index group_begin, group_end, run_length;
  Index rank;  // Of the tile's first output, within the group.
  int count;

  DEVICE Place(const Pass& pass, unsigned tile) : run_length(pass.run_length) {
    unsigned group = tile / unsigned(pass.tiles_per_group);
    group_begin = group * (run_length * pass.fan_in);
    group_end = min(group_begin + run_length * pass.fan_in, pass.n);
    rank = Index(tile - group * unsigned(pass.tiles_per_group)) * int(pass.tile_length);
    count = int(min(pass.tile_length, group_end - begin()));
  }

  DEVICE Index begin() const { return group_begin + rank; }
  DEVICE bool ends_group() const { return begin() + count == group_end; }
  DEVICE Index run_begin(int run) const { return min(group_begin + run * run_length, group_end); }
  DEVICE Index run_size(int run) const { return run_begin(run + 1) - run_begin(run); }
};

// What the kernels that work in tiles begin with.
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

  // Merges the parts of the runs that belong to a tile. One lane a run calls `cuts_of(run, from, to)`.
  template <class CutsOf>
  DEVICE void merge_tile(const Place& place, int fan_in, CutsOf cuts_of) const {
    __shared__ SliceLoader<Shape, In> loader;
    __shared__ MergeTree<Shape, T> tree;
    Ptr tile = wave.open_tile<Shape, T>(), slots = slots_for<Shape>(tile, out, place.begin());

    if (threadIdx.x < kWarpSize) {
      int run = threadIdx.x;
      Index from = 0, to = 0;
      if (run < fan_in) cuts_of(run, from, to);
      Index begin = place.run_begin(run) + from;
      int length = int(to - from);

      // Neighbouring tiles agree on the cuts between them, so unless cuts cross, the slices cover every run
      // exactly once. If they do cross, pass the input through: later passes must still find real elements.
      if (__any_sync(kAllLanes, to < from)) {
        faults->report_disorder();
        begin = place.begin();
        length = run == 0 ? place.count : 0;
      }
      tree.build(slots, {loader.start(tile, in, begin, length, fan_in), length}, fan_in);
    }
    loader.finish(tile, in, place.count, fan_in, faults);

    if (tree.in_order(fan_in, order())) {  // Common where keys are presorted, or long stretches are equal.
      Index to = place.begin();
#pragma unroll 1
      for (int run = 0; run < fan_in; to += tree.slice(run++).length)
        store_elements<Shape>(out, to, tree.slice(run).begin, tree.slice(run).length, faults);
      return;
    }
    tree.merge(slots, fan_in, order());
    store_tile<Shape>(out, place.begin(), slots, place.count, faults);
  }
};

// Sorts each Shape::kSlots elements; `out` may be `in`.
template <class Out, class In, class F, class Shape>
struct SortTiles : TileKernel<Out, In, F, Shape> {
  Index n;

  DEVICE void run() const {
    using T = typename In::Value;
    __shared__ SliceLoader<Shape, In> loader;
    __shared__ TilePtr<Cell<T>, Shape::kVirtual> input;
    auto tile = this->wave.template open_tile<Shape, T>();
    Index begin = Index(this->wave.tile_index()) * Shape::kSlots;
    int count = int(min(Index(Shape::kSlots), n - begin));

    if (threadIdx.x < kWarpSize) {
      auto landing = loader.start(tile, this->in, begin, threadIdx.x == 0 ? count : 0, 1);
      if (threadIdx.x == 0) input = landing;
    }
    loader.finish(tile, this->in, count, 1, this->faults);

    auto slots = slots_for<Shape>(tile, this->out, begin);
    sort_tile<Shape, T>(slots, input, count, this->order());
    store_tile<Shape>(this->out, begin, slots, count, this->faults);
  }
};

// ---- Large inputs ----

// Writes cuts[tile * fan_in + run], one a thread: how much of the run precedes the tile's first output.
template <class In, class F, int fan_in>
struct FindCuts {
  static constexpr int kSharedBytes = 0;
  In in;
  F less;
  Faults* faults;
  Pass pass;
  Index* cuts;

  DEVICE void run() const {
    Index id = Index(blockIdx.x) * blockDim.x + threadIdx.x, tile = id / fan_in;
    int run = threadIdx.x % fan_in;
    Place place(pass, min(tile, pass.tiles - 1));  // Spare lanes repeat the last tile: whole warps must search.
    Index cut = select_from_many<fan_in>(in, place.run_begin(run), place.run_size(run), pass.run_length, place.rank,
                                         Order<F>{less, faults});
    if (tile < pass.tiles) cuts[id] = cut;
  }
};

template <class Out, class In, class F, class Shape>
struct MergeMany : TileKernel<Out, In, F, Shape> {
  Pass pass;
  const Index* cuts;

  DEVICE void run() const {
    int tile = this->wave.tile_index(), fan_in = int(pass.fan_in);
    Place place(pass, tile);
    this->merge_tile(place, fan_in, [&](int run, Index& from, Index& to) {
      const Index* cut = cuts + Index(tile) * fan_in + run;
      from = *cut;
      to = place.ends_group() ? place.run_size(run) : cut[fan_in];
    });
  }
};

// ---- Small inputs, and wide elements ----

// A pass with a fan-in of 2 that finds its own cuts: warp 0 the tile's, and warp 1 the next tile's.
template <class Out, class In, class F, class Shape>
struct MergeTwo : TileKernel<Out, In, F, Shape> {
  Pass pass;

  DEVICE void run() const {
    using Position = Choose<kWide<typename In::Value>, Index, int>;  // Only wide elements come here in billions.
    __shared__ Position cuts[2][2];                                  // [warp][run]
    Place place(pass, this->wave.tile_index());

    if (int warp = threadIdx.x / kWarpSize; warp < 2) {
      Position rank = Position(place.rank) + warp * place.count;
      Position cut = select_from_two<Position>(this->in, place.run_begin(0), place.run_size(0), place.run_begin(1),
                                               place.run_size(1), rank, this->order());
      if (lane_id() < 2) cuts[warp][lane_id()] = lane_id() == 0 ? cut : rank - cut;
    }
    __syncthreads();
    this->merge_tile(place, 2, [&](int run, Index& from, Index& to) { from = cuts[0][run], to = cuts[1][run]; });
  }
};

}  // namespace warpvec
