// Foretells from a sample how many passes a radix sort would make, so that a merge sort can run instead if that is faster.
#pragma once

#include "device/radix_sort.cuh"

namespace warpvec {

// One block adds the time of the passes for some keys to a cost, and reports a fault if that then exceeds the budget.
template <class Keys, class Order, int threads>
struct ForecastPasses {
  static constexpr int kSharedBytes = 0;
  static constexpr int kItems = 2, kSamples = kItems * threads;
  using Key = typename Order::Key;
  Keys keys;
  Faults* faults;
  Index n, pass_cost, budget;
  Index* cost;

  DEVICE void run() const {
    __shared__ unsigned counts[Order::kDigits][kRadix];
    __shared__ Address beyond_sign;
    __shared__ Spread spreads[Order::kDigits];
    Cell<typename Keys::Value> sampled[kItems];
#pragma unroll
    for (int item = 0; item < kItems; ++item) {
      constexpr Address kGoldenRatio = 0x9e3779b97f4a7c15;  // Its multiples fall in step with no period of the data.
      load_cell(sampled[item], keys, Index(__umul64hi((item * threads + threadIdx.x) * kGoldenRatio, n)), faults);
    }
    for (int i = threadIdx.x; i < Order::kDigits * kRadix; i += threads) counts[i / kRadix][i % kRadix] = 0;
    if (threadIdx.x == 0) beyond_sign = 0;
    __syncthreads();

    // Count the sample's digits.
    Key own_beyond_sign = 0;
#pragma unroll
    for (int item = 0; item < kItems; ++item) {
      Key key = same_bits<Key>(sampled[item].get());
      own_beyond_sign |= Order::beyond_sign(key);
#pragma unroll
      for (int place = 0; place < Order::kDigits; ++place) atomicAdd(&counts[place][Order::digit(key, place)], 1u);
    }
    Address warp_bits = in_any_lane(own_beyond_sign);
    if (lane_id() == 0) atomicOr(&beyond_sign, warp_bits);
    __syncthreads();

    if (int place = warp_id(); place < Order::kDigits) {
      Spread spread = spread_of(counts[place]);
      if (lane_id() == 0) spreads[place] = spread;
    }
    __syncthreads();
    if (threadIdx.x > 0) return;
    Places places = places_for<Order>(spreads, beyond_sign, float(n), Order::kDigits == 8);
    int passes = __popc(places.first_sweep);
    *cost += pass_cost * passes + (places.takes_shortcut() ? pass_cost : passes % 2 * pass_cost * 3 / 4);  // For ties, or a copy.
    if (*cost > budget) faults->report(1);
  }

  // A warp estimates how all n keys spread over one place's digits.
  DEVICE Spread spread_of(const unsigned* counts) const {
    constexpr float kPairs = kSamples * (kSamples - 1.f), kNoise = 1.1f;
    unsigned agreeing = 0;  // The ordered pairs of samples that share the digit.
    for (int digit = lane_id(); digit < kRadix; digit += kWarpSize) agreeing += counts[digit] * (counts[digit] - 1);
#pragma unroll
    for (int half = 1; half < kWarpSize; half *= 2) agreeing += shuffle_xor(agreeing, half);
    float chance = agreeing / kPairs;
    return {agreeing < kPairs, chance < kNoise / kRadix ? 1 : (chance - 1.f / kRadix) * n};
  }
};

}  // namespace warpvec
