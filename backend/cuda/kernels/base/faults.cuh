// How a kernel reports a failure. It never traps, which would make the whole CUDA context unusable.
#pragma once

#include "base/core.cuh"

namespace warpvec {

// A site is the number of a check that can fail. These are the kernels' own checks of their data, in the order of
// dataFaults in backend/cuda/faults.go. The translator numbers the checks in operators below these.
enum : unsigned {
  kBadIndexSite = 1u << 31,
  kBadOffsetsSite,
  kBadPieceSite,
  kNegativeCountSite,
  kCountOverflowSite,
  kBadEdgesSite,
};

// What has gone wrong in a call.
struct Report {
  unsigned site;      // The first check that failed, or 0.
  unsigned disorder;  // Set when a comparator that is no strict weak order loses an element.
};

// One call's fault slot, in global memory. All but `mirror` starts at zero.
struct Faults : Report {
  unsigned arrivals;  // No fault, but a count that needs no launch to clear it, as each use leaves it at zero.
  // A copy in the host's memory, which backend/cuda/faults.go reads, or null. Only the first reports go there, since
  // that is slow to write.
  volatile Report* mirror;

  DEVICE void report(unsigned at) {
    if (at && !*(volatile unsigned*)&site && !atomicCAS(&site, 0, at) && mirror) mirror->site = at;
  }
  DEVICE void report(const go::Fault& fault) { report(fault.site); }
  DEVICE void report_disorder() {
    if (!atomicExch(&disorder, 1) && mirror) mirror->disorder = 1;
  }

  // Each of so many blocks calls this, with all its threads. The last to do so sees what thread 0 of the others wrote.
  DEVICE bool is_last_to_arrive(unsigned blocks) {
    bool is_last = false;
    if (threadIdx.x == 0) {
      __threadfence();
      is_last = atomicInc(&arrivals, blocks - 1) == blocks - 1;
      if (is_last) __threadfence();
    }
    return __syncthreads_or(is_last);
  }
};

}  // namespace warpvec
