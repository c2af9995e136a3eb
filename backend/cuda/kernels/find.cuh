// Finds the first true element of a range. Blocks go through it together, and stop once they are past a find.
#pragma once

#include "ranges.cuh"

namespace warpvec {

struct Finding {
  Address from_end;  // How far the first find is from the end, or 0.
  unsigned blocks_done;
};

template <class Src, int items>
struct Find {
  static constexpr int kSharedBytes = 0;
  Src src;
  Faults* faults;
  Index n;
  Finding* finding;  // Zeroed.
  Index* answer;

  DEVICE void run() const {
    const Index tile = Index(blockDim.x) * items;
    auto best = [&] { return n - Index(*(volatile Address*)&finding->from_end); };
    for (Index begin = blockIdx.x * tile, end = n; begin < end; begin += gridDim.x * tile) {
      end = best();  // For the next round, so that nothing waits for it.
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
        atomicMax(&finding->from_end, Address(n - at));
      break;
    }

    __threadfence();
    __syncthreads();
    if (threadIdx.x > 0 || atomicAdd(&finding->blocks_done, 1u) + 1 < gridDim.x) return;
    __threadfence();
    *answer = best() < n ? best() : -1;
  }
};

}  // namespace warpvec
