// Brings a little data from the host inside a kernel's parameter, which makes no one wait and outlives no call.
#pragma once

#include "base.cuh"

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
