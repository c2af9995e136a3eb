// Stores of wide elements to scattered places. A lane that stored its own would touch a sector for each access, so the
// elements pass through shared memory, and adjacent lanes store adjacent parts.
#pragma once

#include "range/ranges.cuh"
#include "warp/lanes.cuh"

namespace warpvec {

// Each lane that `stores` sets range[i] = value. All lanes call this, in a block of kThreads.
template <int kThreads, class Range, class T>
DEVICE void store_together(const Range& range, Index i, const T& value, bool stores, Faults* faults) {
  if constexpr (kDense<Range> && sizeof(T) <= kMaxUnrolledBytes) {
    using Part = Raw<alignment_for(sizeof(T))>;
    constexpr unsigned kParts = sizeof(T) / sizeof(Part);
    __shared__ Part parts[kThreads][kParts | 1];  // An odd pitch puts the lanes in different banks.
    __shared__ Part* places[kThreads];

    const unsigned storing = __ballot_sync(kAllLanes, stores);
    const int first = warp_id() * kWarpSize;
    if (stores) {
      const int row = first + __popc(storing & ~(kAllLanes << lane_id()));
      ((Cell<T>*)parts[row])->store_whole(value);
      places[row] = (Part*)(range.cells + i);
    }
    __syncwarp();
#pragma unroll 4
    for (unsigned j = lane_id(), end = __popc(storing) * kParts; j < end; j += kWarpSize) {
      const unsigned row = first + j / kParts, part = j % kParts;
      places[row][part] = parts[row][part];
    }
    __syncwarp();
  } else if (stores) {
    go::Fault fault;
    range.store(fault, i, value);
    faults->report(fault);
  }
}

}  // namespace warpvec
