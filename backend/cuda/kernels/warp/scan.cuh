// Reduction and scan within a warp. Operands keep their order, only neighbours are combined, and the order of the
// operations depends on the count alone, so floats round the same way every time.
//
// An `op` is called as op(into, a, b), and `into` may be either operand.
#pragma once

#include "range/ranges.cuh"
#include "warp/lanes.cuh"

namespace warpvec {

// The sum of some adjacent elements, where "sum" stands for any associative operator. In a scan by key, `value` covers
// only the elements from the last head of a run on.
template <class T, bool keyed>
struct Sum {
  Cell<T> value;
  unsigned heads;  // Not zero if any of the elements is a head.
};

template <class T>
struct Sum<T, false> {
  Cell<T> value;
};

// A keyed sum ends with `heads`. The padding after that need not be shuffled or published.
template <class T>
constexpr int kUsedBytes<Sum<T, true>> = round_up(sizeof(T), 4) + 4;

// Adapts the user's operator to be an `op` on cells and sums. If it faults the result is zero, and the kernel carries
// on.
template <class F>
struct Combiner {
  const F& f;
  Faults* faults;

  template <class T>
  DEVICE void operator()(Cell<T>& into, const Cell<T>& a, const Cell<T>& b) const {
    go::Fault fault;
    into.set(f(fault, Dense<T>::read(a), Dense<T>::read(b)));
    faults->report(fault);
  }

  template <class T>
  DEVICE void operator()(Sum<T, false>& into, const Sum<T, false>& a, const Sum<T, false>& b) const {
    (*this)(into.value, a.value, b.value);
  }

  template <class T>
  DEVICE void operator()(Sum<T, true>& into, const Sum<T, true>& a, const Sum<T, true>& b) const {
    if (b.heads) into.value = b.value;
    else (*this)(into.value, a.value, b.value);
    into.heads = a.heads | b.heads;
  }
};

// The steps on wide sums stay a loop, since each copy of the operator would take a tenth of a second to compile.
template <class T>
constexpr int kUnrolledSteps = 5;
template <class T, bool keyed>
constexpr int kUnrolledSteps<Sum<T, keyed>> = kWide<T> ? 1 : 5;

// Leaves the sum of the first `lanes` lanes' values in lane 0.
template <class T, class Op>
DEVICE void reduce_warp(T& value, int lanes, Op op) {
  T later;
#pragma unroll(kUnrolledSteps<T>)
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    from_lane(later, value, distance);
    if (lane_id() + distance < lanes) op(value, value, later);
  }
}

// An inclusive scan of the `active` lanes. They must be the first lanes, and no more than kLanes.
template <int kLanes, class T, class Op>
DEVICE void scan_warp(T& value, T& temporary, bool active, Op op) {
#pragma unroll(kUnrolledSteps<T>)
  for (int distance = 1; distance < kLanes; distance *= 2) {
    from_lane(temporary, value, -distance);
    if (active && lane_id() >= distance) op(value, temporary, value);
  }
}

}  // namespace warpvec
