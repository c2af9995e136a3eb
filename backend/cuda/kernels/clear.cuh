// Zeroes scratch memory.
#pragma once

#include "base.cuh"

namespace warpvec {

template <class Chunk = uint4>
struct Clear {
  static constexpr int kSharedBytes = 0;
  Chunk* chunks;
  Index count;

  DEVICE void run() const {
    if (Index i = Index(blockIdx.x) * blockDim.x + threadIdx.x; i < count) chunks[i] = Chunk{};
  }
};

}  // namespace warpvec
