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

// One call's fault slot, in global memory. It starts at zero, and backend/cuda/faults.go reads it.
struct Faults {
  unsigned site;      // The first check that failed, or 0.
  unsigned disorder;  // Set when a comparator that is no strict weak order loses an element.

  DEVICE void report(unsigned at) {
    if (at && !*(volatile unsigned*)&site) atomicCAS(&site, 0, at);
  }
  DEVICE void report(const go::Fault& fault) { report(fault.site); }
  // This uses a plain store because, unlike an atomic, that needs no branch around it.
  DEVICE void report_disorder() { *(volatile unsigned*)&disorder = 1; }
};

}  // namespace warpvec
