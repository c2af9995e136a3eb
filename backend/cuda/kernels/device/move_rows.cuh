// Gathers or copies large elements, here called rows. Each thread moves up to 16 bytes of a row, so that accesses
// coalesce.
#pragma once

#include "base/core.cuh"

namespace warpvec {

// Row i of `to` becomes row order[i] of `from`, or row i if `order` is null. Steps are counted in rows.
template <int row_bytes>
struct MoveRows {
  static constexpr int kSharedBytes = 0;
  static constexpr int kParts = row_bytes / alignment_for(row_bytes);
  using Row = Raw<alignment_for(row_bytes)>[kParts];
  Row* to;
  Index to_step;
  const Row* from;
  Index from_step;
  const unsigned* order;
  Index n;

  DEVICE void run() const {
    Address id = Address(blockIdx.x) * blockDim.x + threadIdx.x;
    Index row = id / kParts, part = id % kParts;
    if (row < n) to[row * to_step][part] = from[(order ? order[row] : row) * from_step][part];
  }
};

}  // namespace warpvec
