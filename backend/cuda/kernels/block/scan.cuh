// An exclusive scan by one block, with an `op` as in warp/scan.cuh.
#pragma once

#include "warp/scan.cuh"

namespace warpvec {

// The first `threads` threads, at least one, pass a value. In all but the first, it is replaced by the sum of the
// earlier threads' values, and the whole block gets the total. A kernel may call this only once for each type, unless a
// barrier comes between the calls.
template <int kThreads, class T, class Op>
DEVICE void scan_block(T& value, T& total, T& temporary, int threads, Op op) {
  __shared__ T warp_totals[kThreads / kWarpSize];
  const bool active = threadIdx.x < threads;
  scan_warp<kWarpSize>(value, temporary, active, op);
  if (threadIdx.x == min(threadIdx.x | (kWarpSize - 1), threads - 1u)) warp_totals[warp_id()] = value;
  from_lane(value, value, -1);
  __syncthreads();

  const int last_warp = (threads - 1u) / kWarpSize;
  total = warp_totals[min(lane_id(), last_warp)];
  scan_warp<kThreads / kWarpSize>(total, temporary, lane_id() <= last_warp, op);
  broadcast(temporary, total, max(warp_id() - 1, 0));
  broadcast(total, total, last_warp);
  if (!active || warp_id() == 0) return;
  if (lane_id() == 0) value = temporary;
  else op(value, temporary, value);
}

}  // namespace warpvec
