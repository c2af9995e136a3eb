// The kernels that merge two sorted ranges, given as one Chained range. Each block writes one tile of the result.
//
// If the input is not sorted they still end and stay in bounds, and either the result is a permutation of the
// input or they report disorder.
#pragma once

#include "merge_tile.cuh"

namespace warpvec {

// Writes the cuts at the start of each tile, and at the end of the last. A team of `lanes` lanes finds each pair.
template <class In, class F, int tile_length, int lanes>
struct CutMerge {
  static constexpr int kSharedBytes = 0;
  In in;
  F less;
  Faults* faults;
  Cursors<Index>* cuts;
  Index tiles;

  DEVICE void run() const { write_cuts([](Cursors<Index> cut) { return cut; }); }

  // Writes adjust(cut) in place of each cut.
  template <class Adjust>
  DEVICE void write_cuts(Adjust adjust) const {
    Index tile = (Index(blockIdx.x) * blockDim.x + threadIdx.x) / lanes, rank = min(tile * tile_length, in.length);
    Index from_a = select_from_two<Index, lanes, tile_length>(
        in, 0, in.first_length, in.first_length, in.length - in.first_length, rank, Order<F>{less, faults});
    if (threadIdx.x % lanes == 0 && tile <= tiles) cuts[tile] = adjust(Cursors<Index>{from_a, rank - from_a});
  }
};

// Unless `precut` is set, each block finds its own cuts, which spares a short merge a launch.
template <class Out, class In, class F, class Shape, int tile_length, bool precut>
struct Merge : TileKernel<Out, In, F, Shape> {
  const Index* cuts;

  DEVICE void run() const {
    Index tile = this->wave.tile_index(), begin = tile * tile_length, n = this->in.length;
    Place place{this->in.first_length - n, n, 0, n, begin, int(min(Index(tile_length), n - begin))};
    if constexpr (precut) this->merge_at_cuts(place, 2, cuts + 2 * tile, 2);
    else this->template cut_and_merge<2>(place);
  }
};

}  // namespace warpvec
