// Finds the partitions of a merge, by searching sorted runs in global memory. The partition at a `rank` says how many
// of the stable merge's first `rank` results come from each run.
//
// Merge order is by key, then run, then index in the run. It has no ties, so a partition is unique. Whatever the
// comparator answers, a search ends, each run's count is within its length, and the counts sum to `rank`.
#pragma once

#include "range/comparator.cuh"
#include "thread/moves.cuh"
#include "warp/lanes.cuh"

namespace warpvec {

// Reports whether x precedes y in merge order, given which of the two comes first if their keys are equal.
template <class T, class Less>
DEVICE bool precedes(T x, T y, bool x_wins_ties, Less less) {
  return less(either(x_wins_ties, x, y), either(x_wins_ties, y, x)) != x_wins_ties;  // !less(y, x) or less(x, y)
}

// The merge path search: returns how many results come from the first of two runs, which start at range[a] and
// range[b]. A team of kLanes lanes calls it together.
//
// It probes multiples of kGrain first. Teams whose ranks are such multiples then meet the same elements, in the cache.
template <class Int, int kLanes = kWarpSize, int kGrain = 1, class Range, class Less>
DEVICE Int partition_two_runs(const Range& range, Index a, Int a_length, Index b, Int b_length, Int rank,
                              Less less) {
  Int low = max(Int(0), rank - b_length), high = min(rank, a_length);
  auto is_taken = [&](Int i) { return !less.at(range, b + (rank - 1 - i), a + i); };
  if constexpr (kGrain > 1) {
    Int coarse = search_together<kLanes>((low + kGrain - 1) / kGrain, (high + kGrain - 1) / kGrain,
                                         [&](Int i) { return is_taken(i * kGrain); });
    low = max(low, (coarse - 1) * kGrain + 1);
    high = min(high, coarse * kGrain);
  }
  return search_together<kLanes>(low, high, is_taken);
}

template <class T>
struct Winner {
  T key;
  int lane;
};

// Returns the key that is first in merge order, or last if `first` is false, among the lanes in `candidates`. Those are
// all in one team of kRuns lanes. Every lane of the warp calls this, and a team without candidates compares nothing.
template <int kRuns, class T, class Less>
DEVICE Winner<T> elect(T key, unsigned candidates, bool first, Less less) {
  auto beats = [&](const T& x, const T& y) { return less(either(first, y, x), either(first, x, y)); };
  bool candidate = candidates >> lane_id() & 1;

  // Other lanes borrow a candidate's key, so that the comparator sees only real elements.
  T best = shuffle(key, candidate ? lane_id() : highest_bit(candidates));
#pragma unroll
  for (int distance = 1; distance < kRuns; distance *= 2) {
    T other = shuffle_xor(best, distance);
    if (candidates && beats(other, best)) best = other;
  }

  // Breaking ties afterwards spares shuffling a lane number beside each key.
  unsigned tied = __ballot_sync(kAllLanes, candidate && !beats(best, key)) & candidates;
  if (!tied) tied = candidates;  // Only a broken comparator beats every candidate. Some lane must win even then.
  return {best, first ? lowest_bit(tied) : highest_bit(tied)};
}

// Multisequence selection: finds the partition of kRuns runs. Each lane of a team of kRuns passes one run, and gets
// that run's count. Every lane of the warp calls this with the same `longest`, a bound on the runs' lengths.
//
// At stride s, a run's samples are its elements s - 1, 2s - 1, 3s - 1 and so on. Its boundary is a multiple of s, and
// the samples before the boundary are "taken". The invariant is:
//
//     Over all runs together, the taken samples are a prefix of the samples in merge order.
//
// The pivot is at that prefix's end: taken samples come no later than it, and the others no earlier.
// Two moves keep the invariant:
//
//   Refine. Halving s puts a new sample halfway between every two old ones. In each run the old samples
//     settle all of them but the one just past the boundary, and comparing that with the pivot settles it.
//   Adjust. Taking the first untaken sample, or giving back the last taken one, changes the prefix by one.
//     That sample becomes the pivot.
//
// At stride 1 every element is a sample, so adjusting until `rank` are taken gives the partition. The
// targets at larger strides affect only speed: they keep each stride's adjustments to O(kRuns), and to a
// few on random input.
template <int kRuns, class Range, class Less>
DEVICE Index select_from_runs(const Range& range, Index begin, Index length, Index longest, Index rank, Less less) {
  using T = Cell<typename Range::Value>;
  const int lane = lane_id();
  const unsigned team = team_mask<kRuns>();
  const int runs = __popc(__ballot_sync(kAllLanes, length > 0) & team);

  Index boundary = 0;
  Index taken = 0;                  // This counts the whole team's samples.
  T last_taken{}, first_untaken{};  // This run's samples on either side of the boundary, where they exist.
  T pivot{};
  int tie_lane = -1;  // Equal keys precede the pivot in the lanes below this one. -1 until there is a pivot.

#pragma unroll 1
  for (int shift = 63 - __clzll(longest); shift >= 0; --shift) {
    const Index stride = Index(1) << shift;

    // Refine.
    bool take = false;
    if (boundary + stride <= length) {
      T sample;
      load_cell(sample, range, begin + boundary + stride - 1, less.faults);
      take = tie_lane >= 0 && precedes(sample, pivot, lane < tie_lane, less);
      if (take) {
        last_taken = sample;
        boundary += stride;
      } else {
        first_untaken = sample;
      }
    }
    taken = 2 * taken + __popc(__ballot_sync(kAllLanes, take) & team);

    // A sample stands for `stride` elements, and on average each run has (stride - 1) / 2 more between its
    // boundary and the pivot.
    Index target = max(Index(0), (rank - runs * (stride - 1) / 2 + stride / 2) >> shift);
    const bool grow = taken < target;
    const Index step = grow ? stride : -stride;
    int moves = abs(int(target - taken));  // It is small, and an int keeps 64-bit arithmetic out of the loop below.
    // How many samples this run could move.
    int movable = int(min((grow ? length - boundary : boundary) >> shift, Index(moves + 1)));

    // Adjust, until every team of the warp has met its target or run out of samples.
    for (;;) {
      unsigned candidates = __ballot_sync(kAllLanes, moves > 0 && movable > 0);
      if (!candidates) break;
      candidates &= team;

      T sample = either(grow, last_taken, first_untaken);
      Winner<T> winner = elect<kRuns>(sample, candidates, grow, less);
      if (!candidates) continue;

      --moves;
      pivot = winner.key;
      // In the pivot's own run, the next undecided sample precedes it only if the pivot was given back.
      tie_lane = winner.lane + !grow;
      if (lane == winner.lane) {
        boundary += step;
        T next = sample;
        --movable;
        if (movable > 0) load_cell(next, range, begin + boundary - 1 + (grow ? stride : 0), less.faults);
        last_taken = either(grow, next, sample);
        first_untaken = either(grow, sample, next);
      }
    }
    taken = target - moves;  // Only growing can fall short.
  }
  return boundary;
}

// Calls select_from_runs. Wide elements cannot be shuffled, so their indices serve as the samples.
template <int kRuns, class Range, class F>
DEVICE Index partition_many_runs(const Range& range, Index begin, Index length, Index longest, Index rank, Order<F> less) {
  if constexpr (kWide<typename Range::Value>)
    return select_from_runs<kRuns>(Positions<Index, true>{0, 1}, begin, length, longest, rank,
                                   OrderByIndex<Range, F>{{less.less, less.faults}, range});
  else return select_from_runs<kRuns>(range, begin, length, longest, rank, less);
}

}  // namespace warpvec
