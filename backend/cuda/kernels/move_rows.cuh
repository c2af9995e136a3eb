// Moves large elements with a thread for each unit of each, so that accesses coalesce.
#pragma once

#include "base.cuh"

namespace warpvec {

// Row i of `to` becomes row order[i] of `from`, or row i if there is no order. Steps are in rows.
template <int row_bytes>
struct MoveRows {
  static constexpr int kSharedBytes = 0, kUnits = row_bytes / alignment_for(row_bytes);
  using Row = Unit<alignment_for(row_bytes)>[kUnits];
  Row* to;
  Index to_step;
  const Row* from;
  Index from_step;
  const unsigned* order;
  Index n;

  DEVICE void run() const {
    Address id = Address(blockIdx.x) * blockDim.x + threadIdx.x;
    Index row = id / kUnits, unit = id % kUnits;
    if (row < n) to[row * to_step][unit] = from[(order ? order[row] : row) * from_step][unit];
  }
};

}  // namespace warpvec
