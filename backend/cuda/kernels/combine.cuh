// Reducing and scanning within a warp and a block. Operands keep their order, only neighbours are combined, and
// the brackets depend on the count alone, so floats round the same way every time.
//
// An `op` here is called as op(into, a, b), and `into` may be either operand. Results are not returned, since
// every temporary of a wide type would take local memory for every thread that the GPU can hold.
#pragma once

#include "ranges.cuh"
#include "warp.cuh"

namespace warpvec {

// What a stretch of elements comes to. By key, `value` covers only those since the last head of a run.
template <class T, bool keyed>
struct Sum {
  Cell<T> value;
  Index heads;
};

template <class T>
struct Sum<T, false> {
  Cell<T> value;
};

// An operator as an `op` on cells and sums. One that faults gives a zero, and the kernel carries on.
template <class F>
struct Combiner {
  const F& f;
  Faults* faults;

  template <class T>
  DEVICE void operator()(Cell<T>& into, const Cell<T>& a, const Cell<T>& b) const {
    if constexpr (kWide<T>) call(into, a, b);
    else inline_call(into, a, b);
  }

  template <class T>
  DEVICE void operator()(Sum<T, false>& into, const Sum<T, false>& a, const Sum<T, false>& b) const {
    (*this)(into.value, a.value, b.value);
  }

  template <class T>
  DEVICE void operator()(Sum<T, true>& into, const Sum<T, true>& a, const Sum<T, true>& b) const {
    if (b.heads) into.value = b.value;
    else (*this)(into.value, a.value, b.value);
    into.heads = a.heads + b.heads;
  }

  template <class T>
  DEVICE void inline_call(Cell<T>& into, const Cell<T>& a, const Cell<T>& b) const {
    go::Fault fault;
    into.set(f(fault, Dense<T>::read(a), Dense<T>::read(b)));
    faults->report(fault);
  }

  template <class T>
  __device__ __noinline__ void call(Cell<T>& into, const Cell<T>& a, const Cell<T>& b) const {
    inline_call(into, a, b);
  }
};

// Any value as 32-bit words.
template <class T>
struct Words {
  static constexpr int kWhole = sizeof(T) / 4, kRest = sizeof(T) % 4, kCount = kWhole + (kRest > 0);

  template <class F>
  static DEVICE void each(F f) {
    if constexpr (kCount <= 32) {
#pragma unroll
      for (int i = 0; i < kCount; ++i) f(i);
    } else {
#pragma unroll 1
      for (int i = 0; i < kCount; ++i) f(i);
    }
  }

  static DEVICE unsigned get(const T& value, int i) {
    unsigned word = 0;
    if (kRest == 0 || i < kWhole) memcpy(&word, (const char*)&value + 4 * i, 4);
    else memcpy(&word, (const char*)&value + 4 * kWhole, kRest);
    return word;
  }

  static DEVICE void set(T& value, int i, unsigned word) {
    if (kRest == 0 || i < kWhole) memcpy((char*)&value + 4 * i, &word, 4);
    else memcpy((char*)&value + 4 * kWhole, &word, kRest);
  }
};

// Gives `into` the `value` of the lane that is `distance` later, or earlier if that is negative.
template <class T>
DEVICE void from_lane(T& into, const T& value, int distance) {
  Words<T>::each([&](int i) {
    unsigned word = Words<T>::get(value, i);
    word = distance > 0 ? __shfl_down_sync(kAllLanes, word, distance) : __shfl_up_sync(kAllLanes, word, -distance);
    Words<T>::set(into, i, word);
  });
}

DEVICE int warp_id() { return threadIdx.x / kWarpSize; }

// Leaves in lane 0 what the first `lanes` lanes' values come to.
template <class T, class Op>
DEVICE void reduce_warp(T& value, int lanes, Op op) {
  T later;
#pragma unroll
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    from_lane(later, value, distance);
    if (lane_id() + distance < lanes) op(value, value, later);
  }
}

// The first `threads` threads, at least one, bring a value. Each but the first exchanges it for what the values
// before its own come to, and the whole block gets the total. A kernel may call this once for a type.
template <int kThreads, class T, class Op>
DEVICE void scan_block(T& value, T& total, int threads, Op op) {
  __shared__ T warp_totals[kThreads / kWarpSize];
  const bool active = threadIdx.x < threads;
  T& earlier = total;
#pragma unroll
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    from_lane(earlier, value, -distance);
    if (active && lane_id() >= distance) op(value, earlier, value);
  }
  if (threadIdx.x == min(threadIdx.x | (kWarpSize - 1), threads - 1u)) warp_totals[warp_id()] = value;
  from_lane(value, value, -1);
  __syncthreads();

  total = warp_totals[0];
#pragma unroll
  for (int warp = 1; warp < kThreads / kWarpSize; ++warp) {
    if (warp * kWarpSize >= threads) break;
    if (active && warp == warp_id()) {
      if (lane_id() == 0) value = total;
      else op(value, total, value);
    }
    op(total, total, warp_totals[warp]);
  }
}

}  // namespace warpvec
