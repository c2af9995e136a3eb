// What the single-pass kernels share: the look-back trees, and prefetching.
#pragma once

#include "block/async_copy.cuh"
#include "grid/count_tree.cuh"
#include "grid/sum_tree.cuh"

namespace warpvec {

// The last argument of each single-pass kernel.
//
// Tiles finish in order, so one slow load holds up hundreds of them, which then all load at once and all compute at
// once. To keep memory busy meanwhile, each block has the L2 cache fetch a later tile of the input's contiguous leaves.
template <int leaves>
struct SinglePass {
  Faults* faults;
  Index n;
  CountTree count_tree;
  SumTree sum_tree;
  uint4* stale;  // The trees of an earlier call, which this one clears: see Trees in plan/single_pass.go.
  Index stale_chunks;
  Index distance;  // How many elements ahead of its tile a block prefetches.
  struct {
    const char* memory;
    Index element_size, length;
  } leaf[leaves > 0 ? leaves : 1];

  // The whole block calls this, on every path.
  DEVICE void clear_stale() const {
    if (blockIdx.x > 0) return;
#pragma unroll 1
    for (int i = threadIdx.x; i < stale_chunks; i += blockDim.x) stale[i] = uint4{0, 0, 0, 0};
  }

  DEVICE void fetch_ahead(Index begin, int count) const {
    if (threadIdx.x != blockDim.x - kWarpSize) return;
#pragma unroll
    for (int i = 0; i < leaves; ++i) {
      if (begin + distance + count > leaf[i].length) return;
      prefetch(leaf[i].memory + (begin + distance) * leaf[i].element_size, count * leaf[i].element_size);
    }
  }
};

}  // namespace warpvec
