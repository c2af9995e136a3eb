// Copies a little data from the host, inside the kernel's parameter. Unlike a transfer, that makes no one wait and
// needs no host memory that outlives the call.
#pragma once

#include "base/core.cuh"

namespace warpvec {

template <int max_bytes>
struct Upload {
  static constexpr int kSharedBytes = 0;
  unsigned* to;
  Index count;
  unsigned words[max_bytes / 4];

  DEVICE void run() const {
    if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count) to[i] = words[i];
  }
};

}  // namespace warpvec
