// Finds the first true element of a range. The blocks advance through it together, and each stops once it is past a
// match.
#pragma once

#include "range/ranges.cuh"

namespace warpvec {

struct FindState {
  Address from_end;  // The distance from the earliest match so far to the range's end, or 0 if there is none.
  unsigned blocks_done;
};

template <class Src, int items>
struct Find {
  static constexpr int kSharedBytes = 0;
  Src src;
  Faults* faults;
  Index n;
  FindState* state;  // It starts at zero.
  Index* answer;

  DEVICE void run() const {
    const Index tile = Index(blockDim.x) * items;
    auto best = [&] { return n - Index(*(volatile Address*)&state->from_end); };
    for (Index begin = blockIdx.x * tile, end = n; begin < end; begin += gridDim.x * tile) {
      end = best();  // This is only used in the next round, so nothing waits for the load.
      unsigned found = 0;
      auto test = [&](int i) {
        go::Fault fault;
        found |= unsigned(src.load(fault, begin + threadIdx.x + i * Index(blockDim.x))) << i;
        faults->report(fault);
      };
      if (begin + tile <= n) {
#pragma unroll
        for (int i = 0; i < items; ++i) test(i);
      } else {
        for (int i = 0; begin + threadIdx.x + i * blockDim.x < n; ++i) test(i);
      }
      if (!found) continue;
      if (Index at = begin + threadIdx.x + (__ffs(found) - 1) * blockDim.x; at < best())
        atomicMax(&state->from_end, Address(n - at));
      break;
    }

    // The last block to end writes the answer.
    __threadfence();
    __syncthreads();
    if (threadIdx.x > 0 || atomicAdd(&state->blocks_done, 1u) + 1 < gridDim.x) return;
    __threadfence();
    *answer = best() < n ? best() : -1;
  }
};

}  // namespace warpvec
