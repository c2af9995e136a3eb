// Exchanges of values among the lanes of a warp. Every lane must call these functions. A team is a power of two of
// adjacent lanes that work together.
#pragma once

#include "base/core.cuh"

namespace warpvec {

constexpr int kWarpSize = 32;
constexpr unsigned kAllLanes = ~0u;

DEVICE int lane_id() { return threadIdx.x % kWarpSize; }
DEVICE int warp_id() { return threadIdx.x / kWarpSize; }
DEVICE int lowest_bit(unsigned mask) { return __ffs(mask) - 1; }
DEVICE int highest_bit(unsigned mask) { return 31 - __clz(mask); }

// Gives `into` the `value` of the lane that is `distance` later, or earlier if that is negative.
template <class T>
DEVICE void from_lane(T& into, const T& value, int distance) {
  Words<T>::each([&](int i) {
    unsigned word = Words<T>::get(value, i);
    word = distance > 0 ? __shfl_down_sync(kAllLanes, word, distance) : __shfl_up_sync(kAllLanes, word, -distance);
    Words<T>::set(into, i, word);
  });
}

// Gives `into` the `value` of the given lane.
template <class T>
DEVICE void broadcast(T& into, const T& value, int lane) {
  Words<T>::each([&](int i) { Words<T>::set(into, i, __shfl_sync(kAllLanes, Words<T>::get(value, i), lane)); });
}

// These two return their result, so they are for values that fit in registers.

template <class T>
DEVICE T shuffle(T value, int lane) {
  return Words<T>::map(value, [=](unsigned word) { return __shfl_sync(kAllLanes, word, lane); });
}

template <class T>
DEVICE T shuffle_xor(T value, int mask) {
  return Words<T>::map(value, [=](unsigned word) { return __shfl_xor_sync(kAllLanes, word, mask); });
}

DEVICE unsigned sum_of_lanes(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(kAllLanes, value);
#else
  for (int half = kWarpSize / 2; half > 0; half /= 2) value += __shfl_xor_sync(kAllLanes, value, half);
  return value;
#endif
}

// Returns the sum of `value` over the lanes before this one. The result is valid in the first `lanes` lanes.
DEVICE int sum_of_earlier_lanes(int value, int lanes) {
  int sum = value;
  for (int distance = 1; distance < lanes; distance *= 2) {
    int earlier = __shfl_up_sync(kAllLanes, sum, distance);
    if (lane_id() >= distance) sum += earlier;
  }
  return sum - value;
}

// Returns the mask of this lane's team of kLanes lanes.
template <int kLanes>
DEVICE unsigned team_mask() { return kAllLanes >> (kWarpSize - kLanes) << (lane_id() & -kLanes); }

// Returns the end of the prefix of [low, high) on which `holds` is true. A team probes kLanes indices at once, because
// the cost of a search lies in its round trips to memory.
template <int kLanes, class Int, class Holds>
DEVICE Int search_together(Int low, Int high, Holds holds) {
  while (kLanes == kWarpSize ? low < high : __any_sync(kAllLanes, low < high)) {
    Int step = max(Int(1), (high - low + kLanes) / (kLanes + 1));
    Int probe = low + (lane_id() % kLanes + 1) * step - 1;
    int passed = __popc(__ballot_sync(kAllLanes, probe < high && holds(probe)) & team_mask<kLanes>());
    low += passed * step;
    if (passed < kLanes) high = min(high, low + step - 1);
  }
  return low;
}

}  // namespace warpvec
