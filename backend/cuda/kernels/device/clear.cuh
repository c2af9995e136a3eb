// Zeroes memory. Each thread writes `bytes` bytes.
#pragma once

#include "base/core.cuh"

namespace warpvec {

template <int bytes>
struct Clear {
  static constexpr int kSharedBytes = 0;
  Raw<bytes>* words;
  Index count;

  DEVICE void run() const {
    if (Index i = Index(blockIdx.x) * blockDim.x + threadIdx.x; i < count) words[i] = {};
  }
};

}  // namespace warpvec
