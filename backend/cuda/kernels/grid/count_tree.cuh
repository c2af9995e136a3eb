// The look-back tree for counts: it tells each tile how many results the earlier tiles have, within one kernel.
//
// Unlike an operator's sums, counts may be added in any order. So a tile adds its own to all its ancestors at once, by
// atomics, and a look-back takes one round trip to memory.
#pragma once

#include "grid/look_back.cuh"

namespace warpvec {

// The tree, in scratch memory that starts at zero. A node has a word for each kind of result. Its low kCountBits are
// the count, and the bits above say how many tiles have added to it. Those would not suffice for a sixth level, so the
// top level may have more than 32 nodes.
struct CountTree {
  static constexpr int kLevels = 5, kCountBits = 40;
  Address* words;

  // The room that each level above the leaves has, in families of 32 nodes. It suits the longest such level.
  static DEVICE constexpr unsigned families_per_level(unsigned tiles) { return tiles / (kWarpSize * kWarpSize) + 1; }

  // The levels are stored from the top down, so the leaves come last.
  DEVICE Address* locate(int level, unsigned node, int kinds) const {
    return words + Index((kLevels - 1 - level) * families_per_level(gridDim.x) * kWarpSize + node) * kinds;
  }

  // A warp adds the tile's count to its leaf and that leaf's ancestors, with a lane for each level that is needed.
  DEVICE void add(int kind, int kinds, int count, unsigned awaited) const {
    if (int level = lane_id(); level < kLevels && awaited >> kLevelBits * level)
      atomicAdd(locate(level, blockIdx.x >> kLevelBits * level, kinds) + kind, 1ull << kCountBits | count);
  }

  // Waits until every tile under a node has added to it, and adds its counts to `sums`.
  template <int kinds>
  DEVICE void await(int level, unsigned node, Address (&sums)[kinds]) const {
    const volatile Address* at = locate(level, node, kinds);
    const Address complete = 1ull << (kCountBits + kLevelBits * level);
    Address read[kinds];
    while (true) {
#pragma unroll
      for (int kind = 0; kind < kinds; ++kind) read[kind] = at[kind];
      if (read[0] & read[kinds - 1] & complete) break;
      __nanosleep(100);
    }
#pragma unroll
    for (int kind = 0; kind < kinds; ++kind) sums[kind] += read[kind] - complete;
  }
};

// One thread's part in counting one or two kinds of result over the grid. The whole block calls count_tile, publish and
// look_back, in this order, and may do other work between them. A tile must have fewer than 2^16 results.
template <int kThreads, int kinds = 1>
class GridCount {
  static constexpr int kWarps = kThreads / kWarpSize, kKindBits = 16;

 public:
  // Takes the thread's own counts. It is also a barrier for the block.
  DEVICE void count_tile(int first, int second = 0) {
    __shared__ unsigned of_warp[kWarps];
    const unsigned own = first | second << kKindBits;
    before_ = sum_of_earlier_lanes(own, kWarpSize);
    if (lane_id() == kWarpSize - 1) of_warp[warp_id()] = before_ + own;
    __syncthreads();
    const unsigned warp = lane_id() < kWarps ? of_warp[lane_id()] : 0;
    tile_ = sum_of_lanes(warp);
    before_ += sum_of_lanes(lane_id() < warp_id() ? warp : 0);
  }

  // The counts of the tile's earlier threads, and of the whole tile.
  DEVICE int before_thread(int kind = 0) const { return unpack(before_, kind); }
  DEVICE int in_tile(int kind = 0) const { return unpack(tile_, kind); }

  // `awaited` is the most tiles that any block will wait for.
  DEVICE void publish(CountTree tree, unsigned awaited = gridDim.x - 1) const {
    if (warp_id() > 0) return;
#pragma unroll
    for (int kind = 0; kind < kinds; ++kind) tree.add(kind, kinds, in_tile(kind), awaited);
  }

  // Waits for the earlier tiles. A barrier must come before before_tile. It starts with the second warp, since a
  // GridScan in the same kernel keeps the first busy.
  DEVICE void look_back(CountTree tree) const { sum_tiles<kEarlier>(tree, blockIdx.x, 1); }
  DEVICE Index before_tile(int kind = 0) const { return total<kEarlier>(kind); }

  // The same for all tiles. Only a second row of blocks may wait for those.
  DEVICE void look_at_row(CountTree tree) const { sum_tiles<kAll>(tree, gridDim.x, kWarps / 2); }
  DEVICE Index in_row(int kind) const { return total<kAll>(kind); }

 private:
  enum Tiles { kEarlier, kAll };

  // Waits for the first `tiles` tiles. One warp reads each level, from `first_warp` on.
  template <Tiles which>
  static DEVICE void sum_tiles(CountTree tree, unsigned tiles, int first_warp) {
    for (int level = (warp_id() + kWarps - first_warp) % kWarps; level < CountTree::kLevels; level += kWarps) {
      const unsigned end = tiles >> kLevelBits * level;
      const unsigned first = level + 1 < CountTree::kLevels ? end & -kWarpSize : 0;
      Address sums[kinds] = {};
#pragma unroll 1
      for (unsigned node = first + lane_id(); node < end; node += kWarpSize) tree.await(level, node, sums);
#pragma unroll
      for (int kind = 0; kind < kinds; ++kind) {
        // The sum is taken in two halves, each of which fits in 32 bits.
        Address low = sum_of_lanes(sums[kind] & 0xffffff);
        Address high = sum_of_lanes(sums[kind] >> 24);
        if (lane_id() == 0) of_level<which>(kind)[level] = low + (high << 24);
      }
    }
  }

  template <Tiles which>
  static DEVICE Index total(int kind) {
    Index sum = 0;
#pragma unroll
    for (int level = 0; level < CountTree::kLevels; ++level) sum += of_level<which>(kind)[level];
    return sum;
  }

  template <Tiles>
  static DEVICE Index* of_level(int kind) {
    __shared__ Index sums[kinds][CountTree::kLevels];
    return sums[kind];
  }

  static DEVICE int unpack(unsigned counts, int kind) {
    return kinds == 1 ? counts : counts >> kKindBits * kind & ((1 << kKindBits) - 1);
  }

  unsigned before_, tile_;
};

}  // namespace warpvec
