// Tells each tile what all earlier tiles come to, within one kernel. Tile i is block i.
//
// The tiles' totals are the leaves of a tree with 32 children to a node, and the last tile under a node publishes
// that node's total. Written in base 32, a tile's number says how many earlier siblings it has at each level, and
// together those cover all earlier tiles. A warp reads each level, all at once.
//
// So no tile waits for another's prefix, which would chain them all, and the brackets never depend on timing:
// floats round the same way every time. A tile waits only for earlier blocks, which a GPU starts first.
#pragma once

#include "combine.cuh"

namespace warpvec {

constexpr int kLevelBits = 5, kLevels = 7;

// Zeroed scratch memory. A node's every word has a flag beside it, so any size is published without a fence.
// lookBack in scan.go sizes it.
struct Tree {
  Address* words;

  static DEVICE int earlier_siblings(int level) { return blockIdx.x >> kLevelBits * level & (kWarpSize - 1); }

  // For one lane.
  template <class T>
  DEVICE void publish(int level, const T& total) const {
    volatile Address* node = siblings<T>(level) + earlier_siblings(level);
    Words<T>::each([&](int i) { node[i * kWarpSize] = 1ull << 32 | Words<T>::get(total, i); });
  }

  // For a warp. Lane 0 gets what the earlier siblings come to.
  template <class T, class Op>
  DEVICE void gather(int level, T& sum, Op op) const {
    volatile Address* node = siblings<T>(level) + lane_id();
    bool waiting = lane_id() < earlier_siblings(level);
    do {
      if (!waiting) continue;
      unsigned published = 1;
      Words<T>::each([&](int i) {
        Address flagged = node[i * kWarpSize];
        Words<T>::set(sum, i, unsigned(flagged));
        published &= flagged >> 32;
      });
      waiting = !published;
    } while (__any_sync(kAllLanes, waiting));
    reduce_warp(sum, earlier_siblings(level), op);
  }

  // The first word of the first sibling. Siblings are interleaved, so that a warp's reads coalesce.
  template <class T>
  DEVICE Address* siblings(int level) const {
    Index family = blockIdx.x >> kLevelBits * level >> kLevelBits;
    for (int below = 1; below <= level; ++below) family += (gridDim.x >> kLevelBits * below) + 1;
    return words + family * kWarpSize * Words<T>::kCount;
  }
};

// One thread's view of a scan over the whole grid. Work that needs only `in_tile` fits between start and finish.
template <int kThreads, class T>
struct GridScan {
  T in_tile;  // Before start, the thread's own value. After, that of the tile's earlier threads, if there are any.
  T tile;     // After start, the tile's total.
  T earlier;  // After finish, that of the earlier tiles. In tile 0 it is left as it was.

  // `threads` is as for scan_block.
  template <class Op>
  DEVICE void start(Tree tree, int threads, Op op) {
    scan_block<kThreads>(in_tile, tile, threads, op);
    if (warp_id() > 0 || blockIdx.x + 1 == gridDim.x) return;
    T total, siblings{};
    total = tile;
    for (int level = 0;; ++level) {
      if (lane_id() == 0) tree.publish(level, total);
      if (level == levels_closed()) break;
      tree.gather(level, siblings, op);
      if (lane_id() == 0) sums()[level] = siblings, op(total, siblings, total);
    }
  }

  // It is a barrier too.
  template <class Op>
  DEVICE void finish(Tree tree, Op op) {
    constexpr int kWarps = kThreads / kWarpSize;
    const int levels = (32 - __clz(blockIdx.x) + kLevelBits - 1) / kLevelBits;
    for (int level = levels_closed() + kWarps - 1 - warp_id(); level < levels; level += kWarps) {
      tree.gather(level, earlier, op);
      if (lane_id() == 0) sums()[level] = earlier;
    }
    __syncthreads();
    if (levels > 0) earlier = sums()[levels - 1];
    for (int level = levels - 2; level >= 0; --level)
      if (Tree::earlier_siblings(level)) op(earlier, earlier, sums()[level]);
  }

  // What all earlier threads come to. For a thread that brought a value, after finish.
  template <class Op>
  DEVICE void all_before(T& sum, Op op) const {
    if (threadIdx.x == 0) sum = earlier;
    else if (blockIdx.x == 0) sum = in_tile;
    else op(sum, earlier, in_tile);
  }

  // What this tile and the earlier ones come to, after finish.
  template <class Op>
  DEVICE void through_tile(T& sum, Op op) const {
    if (blockIdx.x == 0) sum = tile;
    else op(sum, earlier, tile);
  }

  // At how many levels this tile is the last sibling. No one needs the grid's last tile.
  static DEVICE int levels_closed() { return blockIdx.x + 1 == gridDim.x ? 0 : lowest_bit(~blockIdx.x) / kLevelBits; }

  static DEVICE T* sums() {
    __shared__ T of_level[kLevels];
    return of_level;
  }
};

}  // namespace warpvec
