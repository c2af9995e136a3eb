// Exchanges among the lanes of a warp. Every lane must call.
#pragma once

#include "base.cuh"

namespace warpvec {

constexpr int kWarpSize = 32;
constexpr unsigned kAllLanes = ~0u;

DEVICE int lane_id() { return threadIdx.x % kWarpSize; }
DEVICE int lowest_bit(unsigned mask) { return __ffs(mask) - 1; }
DEVICE int highest_bit(unsigned mask) { return 31 - __clz(mask); }

template <class T, class Exchange>
DEVICE T exchange_words(T value, Exchange exchange) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof value);
#pragma unroll
  for (unsigned& word : words) word = exchange(word);
  memcpy(&value, words, sizeof value);
  return value;
}

template <class T>
DEVICE T shuffle(T value, int lane) {
  return exchange_words(value, [=](unsigned word) { return __shfl_sync(kAllLanes, word, lane); });
}

template <class T>
DEVICE T shuffle_xor(T value, int mask) {
  return exchange_words(value, [=](unsigned word) { return __shfl_xor_sync(kAllLanes, word, mask); });
}

// The sum of `value` over the lanes before this one; meaningful in the first `lanes` lanes.
DEVICE int sum_of_earlier_lanes(int value, int lanes) {
  int sum = value;
  for (int distance = 1; distance < lanes; distance *= 2) {
    int earlier = __shfl_up_sync(kAllLanes, sum, distance);
    if (lane_id() >= distance) sum += earlier;
  }
  return sum - value;
}

}  // namespace warpvec
