// MergeSort, which is stable. SortTiles makes sorted runs. Passes then merge them, between two ping-pong buffers:
//
//   large inputs   FindPartitions, MergeMany  up to 16 runs at once, for the fewest trips through DRAM
//   small inputs   MergeTwo                   one launch a pass, since launches cost more than cached data
//
// The comparator must give the same answer whenever it gets the same operands. Unless it is total, it is called only on
// elements of the input. If it is no strict weak order, the kernels still end, stay in bounds and write only elements
// of the input, and either the result is a permutation or they report disorder.
#pragma once

#include "block/merge_tile.cuh"

namespace warpvec {

// One merge pass. Each group of `fan_in` runs becomes one run, and each block writes one tile of a group.
struct MergePass {
  Index n, run_length, fan_in;
  Index tile_length;  // At most what a MergeTree holds.
  Index tiles_per_group, tiles;

  // The last group may have short or empty runs, and a group's last tile may be short.
  DEVICE TilePlace place(unsigned tile) const {
    unsigned group = tile / unsigned(tiles_per_group);
    Index group_begin = group * (run_length * fan_in);
    Index group_end = min(group_begin + run_length * fan_in, n);
    Index begin = group_begin + Index(tile - group * unsigned(tiles_per_group)) * int(tile_length);
    return {group_begin, run_length, group_begin, group_end, begin, int(min(tile_length, group_end - begin))};
  }
};

// Sorts each tile, and writes its first `kept` elements. If that is all of them, `out` may be `in`.
template <class Out, class In, class F, class Shape>
struct SortTiles : TileKernel<Out, In, F, Shape> {
  Index n, kept;

  DEVICE void run() const {
    using T = typename In::Value;
    auto tile = this->wave.template open_tile<Shape, T>();
    Index begin = Index(this->wave.tile_index()) * Shape::kTileLength;
    Index to = Index(this->wave.tile_index()) * int(kept);
    int count = int(min(Index(Shape::kTileLength), n - begin));

    auto input = this->load_tile(tile, begin, count);
    auto sorted = this->output_for(tile, to);
    sort_tile<Shape, Handle<T>>(sorted, input, count, this->handle_order());
    this->store_output(to, sorted, min(count, int(kept)));
  }
};

// ---- Large inputs ----

// Each thread writes one partitions[tile * fan_in + run]: how much of the run precedes the tile's first result.
template <class In, class F, int fan_in>
struct FindPartitions {
  static constexpr int kSharedBytes = 0;
  In in;
  F less;
  Faults* faults;
  MergePass pass;
  Index* partitions;

  DEVICE void run() const {
    Index id = Index(blockIdx.x) * blockDim.x + threadIdx.x;
    Index tile = id / fan_in;
    int run = threadIdx.x % fan_in;
    // Whole warps must search, so spare lanes repeat the last tile.
    TilePlace place = pass.place(min(tile, pass.tiles - 1));
    Index partition = partition_many_runs<fan_in>(in, place.run_begin(run), place.run_size(run), pass.run_length,
                                                  place.rank(), Order<F>{less, faults});
    if (tile < pass.tiles) partitions[id] = partition;
  }
};

// A pass that merges up to 16 runs at once, at the partitions that FindPartitions wrote.
template <class Out, class In, class F, class Shape>
struct MergeMany : TileKernel<Out, In, F, Shape> {
  MergePass pass;
  const Index* partitions;

  DEVICE void run() const {
    int tile = this->wave.tile_index();
    int fan_in = int(pass.fan_in);
    this->merge_at_partitions(pass.place(tile), fan_in, partitions + Index(tile) * fan_in, fan_in);
  }
};

// ---- Small inputs, and the largest elements ----

// A pass with a fan-in of 2, in which each block finds its own partitions.
template <class Out, class In, class F, class Shape>
struct MergeTwo : TileKernel<Out, In, F, Shape> {
  MergePass pass;

  DEVICE void run() const { this->template partition_and_merge<2>(pass.place(this->wave.tile_index())); }
};

}  // namespace warpvec
