// Merge: the kernels that merge two sorted ranges, given as one Chained range. Each block writes one tile of the
// result.
//
// If the input is not sorted they still end and stay in bounds, and either the result is a permutation of the
// input or they report disorder.
#pragma once

#include "block/merge_tile.cuh"

namespace warpvec {

// Finds the partition at the start of each tile, and at the end of the last. A team of `lanes` lanes finds each one.
template <class In, class F, int tile_length, int lanes>
struct PartitionMerge {
  static constexpr int kSharedBytes = 0;
  In in;
  F less;
  Faults* faults;
  Cursors<Index>* partitions;
  Index tiles;

  DEVICE void run() const { write_partitions([](Cursors<Index> partition) { return partition; }); }

  // Writes adjust(partition) in place of each partition.
  template <class Adjust>
  DEVICE void write_partitions(Adjust adjust) const {
    Index tile = (Index(blockIdx.x) * blockDim.x + threadIdx.x) / lanes;
    Index rank = min(tile * tile_length, in.length);
    Index from_a = partition_two_runs<Index, lanes, tile_length>(
        in, 0, in.first_length, in.first_length, in.length - in.first_length, rank, Order<F>{less, faults});
    if (threadIdx.x % lanes == 0 && tile <= tiles)
      partitions[tile] = adjust(Cursors<Index>{from_a, rank - from_a});
  }
};

// Unless `prepartitioned` is set, each block finds its own partitions, which saves a short merge one launch.
template <class Out, class In, class F, class Shape, int tile_length, bool prepartitioned>
struct Merge : TileKernel<Out, In, F, Shape> {
  const Index* partitions;

  DEVICE void run() const {
    Index tile = this->wave.tile_index();
    Index begin = tile * tile_length;
    Index n = this->in.length;
    // Run 0 starts before the range, so that it ends at first_length. Clipping to [0, n) then leaves the two inputs.
    TilePlace place{this->in.first_length - n, n, 0, n, begin, int(min(Index(tile_length), n - begin))};
    if constexpr (prepartitioned) this->merge_at_partitions(place, 2, partitions + 2 * tile, 2);
    else this->template partition_and_merge<2>(place);
  }
};

}  // namespace warpvec
