// Radix select: finds the k elements that a stable sort by one numeric key would put first, and leaves them in their order.
//
//   CountNextDigit  counts one digit, from the most significant, of the keys that still tie with the kth
//   TakeLeast       copies the elements whose keys come before the kth, and enough of the first that tie with it
//
// Every block of a launch sums the counts of the launch before for itself, which is faster than waiting for one block to do so.
#pragma once

#include "block/radix_split.cuh"
#include "block/unordered.cuh"

namespace warpvec {

constexpr int kSelectBits = 11, kSelectRadix = 1 << kSelectBits, kSelectThreads = kWarpSize * kWarpSize;

// What is known of the kth key's rank.
struct Cutoff {
  Address known, prefix;  // Which bits are known, and their values.
  unsigned ties;          // How many of the keys with that prefix are wanted.
  bool settled;           // All of them are, so no more digits are needed.

  template <class Rank>
  DEVICE bool is_above(Rank rank) const { return Rank(rank & known) < Rank(prefix); }
  template <class Rank>
  DEVICE bool is_tied(Rank rank) const { return Rank(rank & known) == Rank(prefix); }
};

// What the launch for one digit writes. It starts at zero.
struct DigitCounts {
  Cutoff cutoff;  // From the earlier digits.
  alignas(kChunk) unsigned counts[kSelectRadix];
};

// Returns the sum of `value` over the warps before this one. The whole block calls it, with one value for each warp.
DEVICE unsigned sum_of_earlier_warps(unsigned value, unsigned (&values)[kWarpSize]) {
  if (lane_id() == kWarpSize - 1) values[warp_id()] = value;
  __syncthreads();
  return sum_of_lanes(lane_id() < warp_id() ? values[lane_id()] : 0);
}

template <class Keys, class Order>
struct Selection {
  using KeyCell = Cell<typename Keys::Value>;
  Order order;
  Keys keys;
  Faults* faults;
  BlockShares shares;
  Index k, counted;  // How many digits the earlier launches have counted.
  DigitCounts* digits;

  DEVICE auto rank(const KeyCell& key) const { return order.rank(same_bits<typename Order::Key>(key.get())); }

  // The last digit may repeat some bits of the one before.
  static DEVICE int shift_of(int digit) { return max(0, 8 * Order::kDigits - kSelectBits * (digit + 1)); }

  // The whole block calls this.
  DEVICE Cutoff cutoff() const {
    if (counted == 0) return {0, 0, unsigned(k), false};
    static_assert(kSelectRadix == 2 * kSelectThreads, "each thread takes two counts");
    const uint2 own = ((const uint2*)digits[counted - 1].counts)[threadIdx.x];
    const Cutoff earlier = digits[counted - 1].cutoff;
    if (earlier.settled) return earlier;

    __shared__ unsigned warp_sums[kWarpSize];
    __shared__ Cutoff found;
    unsigned before = sum_of_earlier_lanes(own.x + own.y, kWarpSize);
    before += sum_of_earlier_warps(before + own.x + own.y, warp_sums);
    if (before < earlier.ties && earlier.ties <= before + own.x + own.y) {
      const bool second = earlier.ties > before + own.x;
      const unsigned ties = earlier.ties - before - (second ? own.x : 0);
      const int shift = shift_of(counted - 1);
      found = {earlier.known | Address(kSelectRadix - 1) << shift, earlier.prefix | Address(2 * threadIdx.x + second) << shift, ties,
               ties == (second ? own.y : own.x)};
    }
    __syncthreads();
    return found;
  }
};

template <class Selection>
struct CountNextDigit {
  static constexpr int kSharedBytes = kSelectRadix * sizeof(unsigned);
  Selection selection;

  DEVICE void run() const {
    const Cutoff cutoff = selection.cutoff();
    DigitCounts& result = selection.digits[selection.counted];
    if (blockIdx.x == 0 && threadIdx.x == 0) result.cutoff = cutoff;
    if (cutoff.settled) return;
    SharedCounters counters(kSelectRadix, 1);
    const int shift = Selection::shift_of(selection.counted);
    selection.shares.template visit_own<kSelectThreads>(selection.keys, selection.faults, [&](const auto& key) {
      if (auto rank = selection.rank(key); cutoff.is_tied(rank)) counters.count(unsigned(rank >> shift) % kSelectRadix);
    });
    counters.drain([&](int digit, unsigned count) { atomicAdd(&result.counts[digit], count); });
  }
};

// Each warp reads its part of the block's share twice: to count what it takes, and to copy that.
template <class Selection, class Src>
struct TakeLeast {
  static constexpr int kSharedBytes = 0;
  Selection selection;
  Src src;
  volatile uint2* posted;  // It starts at zero. Each block posts its two counts here, each plus 1.
  Cell<typename Src::Value>* taken;

  // The keys that come before the cutoff, and those that tie with it.
  struct Counts {
    unsigned below, tied;
  };

  DEVICE void run() const {
    const Cutoff cutoff = selection.cutoff();
    const Index length = selection.shares.length / kWarpSize;
    const Index begin = min(blockIdx.x * selection.shares.length + warp_id() * length, selection.shares.n);
    const int count = int(min(length, selection.shares.n - begin));

    Counts own{0, 0};
    visit_unordered<kWarpSize>(selection.keys, begin, count, lane_id(), selection.faults, [&](const auto& key) {
      const auto rank = selection.rank(key);
      own.below += cutoff.is_above(rank);
      own.tied += cutoff.is_tied(rank);
    });
    own = {sum_of_lanes(own.below), sum_of_lanes(own.tied)};
    const Counts before = before_warp(own);
    if (own.below > 0 || (own.tied > 0 && before.tied < cutoff.ties)) copy_part(cutoff, begin, count, before);
  }

  // A warp copies what it takes of `count` elements, from `begin` on. All its lanes take each step, since they vote.
  DEVICE void copy_part(const Cutoff& cutoff, Index begin, int count, Counts passed) const {
    visit_in_batches<typename Selection::KeyCell, kWarpSize, 8>(
        round_up(count, kWarpSize), lane_id(),
        [&](auto& key, int i) { load_cell(key, selection.keys, begin + min(i, count - 1), selection.faults); },
        [&](const auto& key, int i) {
          const auto rank = selection.rank(key);
          const unsigned below = __ballot_sync(kAllLanes, i < count && cutoff.is_above(rank));
          const unsigned tied = __ballot_sync(kAllLanes, i < count && cutoff.is_tied(rank));
          if ((below | tied) == 0) return;
          const unsigned lane = 1u << lane_id();
          const unsigned ties_before = passed.tied + __popc(tied & (lane - 1));
          const unsigned position = passed.below + __popc(below & (lane - 1)) + min(ties_before, cutoff.ties);
          if (below & lane || (tied & lane && ties_before < cutoff.ties)) load_cell(taken[position], src, begin + i, selection.faults);
          passed.below += __popc(below);
          passed.tied += __popc(tied);
        });
  }

  // Returns the counts of all the keys before this warp's part. Thread i waits for block i.
  DEVICE Counts before_warp(Counts own) const {
    __shared__ unsigned below[kWarpSize], tied[kWarpSize];
    __shared__ Counts before_block;
    if (threadIdx.x == 0) before_block = {0, 0};
    const Counts within{sum_of_earlier_warps(own.below, below), sum_of_earlier_warps(own.tied, tied)};
    if (threadIdx.x == kSelectThreads - 1) {
      posted[blockIdx.x].x = within.below + own.below + 1;
      posted[blockIdx.x].y = within.tied + own.tied + 1;
    }
    if (threadIdx.x < blockIdx.x) {
      Counts earlier;
      do earlier = {posted[threadIdx.x].x, posted[threadIdx.x].y};
      while (earlier.below == 0 || earlier.tied == 0);
      atomicAdd(&before_block.below, earlier.below - 1);
      atomicAdd(&before_block.tied, earlier.tied - 1);
    }
    __syncthreads();
    return {before_block.below + within.below, before_block.tied + within.tied};
  }
};

}  // namespace warpvec
