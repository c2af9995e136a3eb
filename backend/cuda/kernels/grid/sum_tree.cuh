// The look-back tree for an operator's sums: it tells each tile the sum of all earlier tiles, within one kernel.
//
// The last tile under a node publishes that node's sum. A warp reads each level's nodes, all at once. The nearest tiles
// are read as leaves, since their parents are published a round trip to memory later.
//
// The order of the operations never depends on timing, so floats round the same way every time.
#pragma once

#include "block/scan.cuh"
#include "grid/look_back.cuh"

namespace warpvec {

// The tree, in scratch memory that starts at zero. Each 32-bit word of a node shares a 64-bit word with a flag that
// says it is published, so a sum of any size needs no fence. A family is the 32 children of one node.
struct SumTree {
  static constexpr int kLevels = 7;  // Enough for the largest grid.
  template <class T>
  static constexpr int kFamilyWords = kWarpSize * Words<T>::kCount;
  Address* words;

  // One lane calls this.
  template <class T>
  DEVICE void publish(int level, unsigned node, const T& total) const {
    volatile Address* at = locate<T>(level, node);
    Words<T>::each([&](int i) { at[i * kWarpSize] = 1ull << 32 | Words<T>::get(total, i); });
  }

  // Reads a node into `total`, which is valid only if this returns true.
  template <class T>
  DEVICE bool read(int level, unsigned node, T& total) const {
    volatile Address* at = locate<T>(level, node);
    unsigned published = 1;
    Words<T>::each([&](int i) {
      Address flagged = at[i * kWarpSize];
      Words<T>::set(total, i, unsigned(flagged));
      published &= flagged >> 32;
    });
    return published;
  }

  // A warp waits for `count` nodes from `first` on, and lane 0 gets their sum.
  template <class T, class Op>
  DEVICE void gather(int level, unsigned first, int count, T& sum, Op op) const {
    bool waiting = lane_id() < count;
    do {
      if (waiting) waiting = !read(level, first + lane_id(), sum);
      if (waiting) __nanosleep(200);
    } while (__any_sync(kAllLanes, waiting));
    reduce_warp(sum, count, op);
  }

  // Returns a node's first word. The words of a family are interleaved, so that a warp's reads coalesce.
  template <class T>
  DEVICE Address* locate(int level, unsigned node) const {
    return words + family_of(level, node, gridDim.x) * kFamilyWords<T> + node % kWarpSize;
  }

  // Families are numbered level by level, from the leaves up.
  static DEVICE constexpr Index family_of(int level, unsigned node, unsigned tiles) {
    Index family = node / kWarpSize;
#pragma unroll 1
    for (int below = 1; below <= level; ++below) family += (tiles >> kLevelBits * below) + 1;
    return family;
  }
};

// One thread's part in a scan over the whole grid. Work that needs only `in_tile` can go between start and finish.
template <int kThreads, class T>
struct GridScan {
  static constexpr int kWarps = kThreads / kWarpSize;
  // How many whole families before the tile's own are read as leaves.
  static constexpr int kNearFamilies = sizeof(T) > 64 || kWarps < 4 ? 0 : least(kWarps - 3, 5);

  // Before start, the thread's own value. After it, the sum of the tile's earlier threads, if there are any.
  T in_tile;
  T tile;     // After start, the tile's total.
  T earlier;  // After finish, the sum of the earlier tiles. In tile 0 it means nothing.

  // Scans the values of the tile's first `threads` threads, and publishes their total.
  template <class Op>
  DEVICE void start(SumTree tree, int threads, Op op) {
    scan_block<kThreads>(in_tile, tile, earlier, threads, op);
    publish(tree, op);
  }

  // Publishes `tile`, and each node of which this is the last tile. A block that knows its total calls this, not start.
  template <class Op>
  DEVICE void publish(SumTree tree, Op op) {
    if (warp_id() > 0 || blockIdx.x + 1 == gridDim.x) return;
    T total;
    T& siblings = earlier;  // `earlier` is unused until finish, which saves registers.
    total = tile;
    for (unsigned level = 0, node = blockIdx.x;; ++level, node /= kWarpSize) {
      if (lane_id() == 0) tree.publish(level, node, total);
      if (node % kWarpSize < kWarpSize - 1) break;
      tree.gather(level, node - (kWarpSize - 1), kWarpSize - 1, siblings, op);
      if (lane_id() == 0) op(total, siblings, total);
    }
  }

  // Waits for the earlier tiles and sets `earlier`. It is also a barrier for the block.
  template <class Op>
  DEVICE void finish(SumTree tree, Op op) {
    // A window is up to 32 adjacent nodes, which one warp reads. The earlier tiles are covered, in order, by one far
    // window at each level above the leaves, and then by windows of leaves.
    const unsigned far_families = blockIdx.x / kWarpSize - min(blockIdx.x / kWarpSize, unsigned(kNearFamilies));
    const int far_windows = (32 - __clz(far_families) + kLevelBits - 1) / kLevelBits;
    const int windows = far_windows + (blockIdx.x - far_families * kWarpSize + kWarpSize - 1) / kWarpSize;
    auto far_nodes = [&](int window) { return far_families >> kLevelBits * (far_windows - 1 - window); };

    for (int window = kWarps - 1 - warp_id(); window < windows; window += kWarps) {
      const bool far = window < far_windows;
      const unsigned end = far ? far_nodes(window) : blockIdx.x;
      const unsigned first = far ? end & -kWarpSize : (far_families + window - far_windows) * kWarpSize;
      tree.gather(far ? far_windows - window : 0, first, min(end - first, unsigned(kWarpSize)), earlier, op);
      if (lane_id() == 0) sums()[window] = earlier;
    }
    __syncthreads();
    if (windows > 0) earlier = sums()[0];
#pragma unroll 1
    for (int window = 1; window < windows; ++window)
      if (window >= far_windows || far_nodes(window) % kWarpSize) op(earlier, earlier, sums()[window]);
  }

  // Like finish, for a Sum by key of which only the value is needed. If one of the 32 nearest tiles holds a head, it
  // waits for no tile before that one.
  template <class Op>
  DEVICE void finish_run(SumTree tree, Op op) {
    __shared__ T since_head;
    bool found = false;
    if (warp_id() == kWarps - 1 && blockIdx.x > 0) {
      const int node = int(blockIdx.x) - kWarpSize + lane_id();
      bool waiting = node >= 0;
      unsigned heads, missing;
      do {
        if (waiting) waiting = !tree.read(0, node, earlier);
        heads = __ballot_sync(kAllLanes, node >= 0 && !waiting && earlier.heads);
        missing = __ballot_sync(kAllLanes, waiting);
      } while (missing > heads);  // Until no missing tile is nearer than the nearest head.
      found = heads;
      if (found) {
        if (highest_bit(heads) > 0) from_lane(earlier, earlier, highest_bit(heads));
        reduce_warp(earlier, kWarpSize - highest_bit(heads), op);
        if (lane_id() == 0) since_head = earlier;
      }
    }
    if (__syncthreads_or(found)) earlier = since_head;
    else finish(tree, op);
  }

  // Gives the sum of all earlier threads of the grid. A thread that passed a value may call it after finish.
  template <class Op>
  DEVICE void all_before(T& sum, Op op) const {
    if (threadIdx.x == 0) sum = earlier;
    else if (blockIdx.x == 0) sum = in_tile;
    else op(sum, earlier, in_tile);
  }

  // Gives the sum of this tile and the earlier ones, after finish.
  template <class Op>
  DEVICE void through_tile(T& sum, Op op) const {
    if (blockIdx.x == 0) sum = tile;
    else op(sum, earlier, tile);
  }

  static DEVICE T* sums() {
    __shared__ T of_window[SumTree::kLevels + kNearFamilies];
    return of_window;
  }
};

}  // namespace warpvec
