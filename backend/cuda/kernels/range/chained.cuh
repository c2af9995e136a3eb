// Two ranges joined end to end, so that code that merges two runs of one range can also merge two ranges.
#pragma once

#include "range/ranges.cuh"

namespace warpvec {

template <class First, class Second>
struct Chained {
  using Value = typename First::Value;
  First first;
  Second second;
  Index first_length, length;

  DEVICE decltype(auto) load(go::Fault& fault, Index i) const {
    return i < first_length ? first.load(fault, i) : second.load(fault, i - first_length);
  }
};

// Whether each run of the range is contiguous in memory. It then starts at cell_at(range, its first index).
template <class Range>
constexpr bool kDenseRuns = kDense<Range>;
template <class First, class Second>
constexpr bool kDenseRuns<Chained<First, Second>> = kDense<First> && kDense<Second>;

template <class T>
DEVICE const Cell<T>* cell_at(const Dense<T>& range, Index i) { return range.cells + i; }

template <class T>
DEVICE const Cell<T>* cell_at(const Chained<Dense<T>, Dense<T>>& range, Index i) {
  return i < range.first_length ? range.first.cells + i : range.second.cells + (i - range.first_length);
}

}  // namespace warpvec
