// Load balancing: spreads pieces of work evenly over the GPU, although only the GPU knows their sizes. A piece's size
// is counted in units, whose meaning is up to the job.
//
// The pieces are taken in batches. MeasureBatches counts each batch's units, and SumBatches turns the counts into
// running totals. Expand gives each block an equal share of the total. The part of a share that lies in one batch is a
// portion. A job has these functions:
//
//   piece(fault, i)       returns the Piece that describes piece i, with its `units`
//   place(piece, first)   returns the Placed that work needs of a piece whose first unit is the portion's unit `first`
//   work(fault, portion)  does a portion's work, and is called by the whole block
//
// If a job's kShortUnits is not 0, MeasureBatches finishes two kinds of batch at once, and they count as empty. In a short
// batch no piece has more units than that, and each thread calls work_alone(pieces) on its own. A light batch has few units
// in all, and is one portion. Such a job must not depend on the order of the pieces or of the units.
#pragma once

#include "block/scan.cuh"

namespace warpvec {

using Units = unsigned long long;
constexpr Units kMaxUnits = ~0ull >> 1;

// A sum saturates so that an overflow can be detected. Once the total is known to fit, that is not needed.
template <bool saturating = true>
DEVICE Units add_units(Units a, Units b) { return saturating && a + b < a ? ~0ull : a + b; }

// Returns the sum over the threads before this one, and sets `total` to the sum over all. The whole block calls this,
// with a barrier between two calls.
template <int kThreads, bool saturating = true>
DEVICE Units units_before(Units own, Units& total) {
  auto add = [](Units& into, Units a, Units b) { into = add_units<saturating>(a, b); };
  Units temporary;
  scan_block<kThreads>(own, total, temporary, kThreads, add);
  return threadIdx.x == 0 ? 0 : own;
}

// Loads pieces first, first + step and so on, and returns the sum of their units. Bad pieces and those past the end get
// no units. No branch comes between the loads, so that all are in flight at once.
template <class Job, int items>
DEVICE Units load_pieces(typename Job::Piece (&own)[items], const Job& job, Index first, int step, Index pieces,
                         Faults* faults) {
  Units sum = 0;
  unsigned site = 0;
#pragma unroll
  for (int i = 0; i < items; ++i) {
    go::Fault fault;
    own[i] = job.piece(fault, min(first + i * step, pieces - 1));
    if (fault.site || first + i * step >= pieces) own[i].units = 0;
    site = site ? site : fault.site;
    sum = add_units(sum, own[i].units);
  }
  faults->report(site);
  return sum;
}

// Adjacent units of one batch, numbered from 0, and the batch's pieces.
template <class Placed, int threads, int pieces>
struct Portion {
  static_assert((pieces & (pieces - 1)) == 0, "");
  static constexpr int kThreads = threads;
  Index first_piece, first_unit;  // These two count from the start of the first batch.
  int count;
  const int* ends;  // Where each piece ends, clamped to the portion.
  const Placed* placed;

  // Returns the piece that holds a unit, which is `hint` or a later one.
  DEVICE int find(int unit, int hint) const {
    if (unit < ends[hint]) return hint;
    if (unit < ends[hint + 1]) return hint + 1;
    int piece = 0;
#pragma unroll
    for (int step = pieces / 2; step > 0; step /= 2)
      if (ends[piece + step - 1] <= unit) piece += step;
    return piece;
  }
};

// Works on a portion, given the thread's own pieces of its batch and which of its units the first of those starts at.
// The whole block calls this.
template <int threads, int items, class Job>
DEVICE void work_on_portion(const Job& job, const typename Job::Piece (&own)[items], Index at, Index batch,
                            Index first_unit, int count, Faults* faults) {
  constexpr int kBatch = threads * items;
  __shared__ int ends[kBatch];
  __shared__ typename Job::Placed placed[kBatch];
#pragma unroll
  for (int i = 0, position = threadIdx.x * items; i < items; ++i, ++position) {
    if (at < count) placed[position] = job.place(own[i], at);
    at += own[i].units;
    ends[position] = int(min(max(at, Index(0)), Index(count)));
  }
  __syncthreads();
  count = ends[kBatch - 1];  // It is unchanged, unless a data race has altered the pieces since they were measured.
  go::Fault fault;
  job.work(fault, Portion<typename Job::Placed, threads, kBatch>{batch * kBatch, first_unit, count, ends, placed});
  faults->report(fault);
}

// Each block counts the units of one batch.
template <class Job, int threads, int items>
struct MeasureBatches {
  static constexpr int kSharedBytes = 0;
  Job job;
  Index pieces;
  Units* counts;
  Faults* faults;
  Units max_light;  // The most units in a light batch.

  DEVICE void run() const {
    const Units left = measure();
    if (threadIdx.x == 0) counts[blockIdx.x] = left;
  }

  // Returns how many units the batch leaves for Expand.
  DEVICE Units measure() const {
    typename Job::Piece own[items];
    Units sum = load_pieces(own, job, Index(blockIdx.x) * threads * items + threadIdx.x, threads, pieces, faults);
    if constexpr (Job::kShortUnits > 0) {
      bool all_short = true;
#pragma unroll
      for (int i = 0; i < items; ++i) all_short &= own[i].units <= Job::kShortUnits;
      if (__syncthreads_and(all_short)) {
        job.work_alone(own);
        return 0;
      }
    }
    const Units before = units_before<threads>(sum, sum);
    if constexpr (Job::kShortUnits > 0)
      if (sum <= max_light) {
        work_on_portion<threads>(job, own, Index(before), blockIdx.x, 0, int(sum), faults);
        return 0;
      }
    return sum;
  }
};

// An inclusive scan of the batches' counts, in place, by one block. `total` may be null.
template <int threads, int items>
struct SumBatches {
  static constexpr int kSharedBytes = 0;
  Index batches;
  Units* counts;
  Faults* faults;
  Units* total;

  DEVICE void run() const {
    Units carried = 0;
    for (Index done = 0; done < batches; done += threads * items) {
      Index first = done + threadIdx.x * items;
      Units ends[items];
      Units sum = 0;
#pragma unroll
      for (int i = 0; i < items; ++i) ends[i] = first + i < batches ? counts[first + i] : 0;
#pragma unroll
      for (Units& end : ends) {
        sum = add_units(sum, end);
        end = sum;
      }
      Units before = add_units(carried, units_before<threads>(sum, sum));
#pragma unroll
      for (int i = 0; i < items; ++i)
        if (first + i < batches) counts[first + i] = add_units(before, ends[i]);
      carried = add_units(carried, sum);
      __syncthreads();
    }
    if (threadIdx.x > 0) return;
    if (carried > kMaxUnits) faults->report(kCountOverflowSite);
    if (total) *total = carried;
  }
};

// Works on the first `limit` units. Shares are measured in steps: each batch costs kBatch steps for loading its pieces,
// and then one step for each of its units.
template <class Job, int threads, int items, int min_share, int max_share>
struct Expand {
  static constexpr int kSharedBytes = 0;
  static constexpr int kBatch = threads * items;
  Job job;
  Index pieces;
  const Units* batch_ends;
  Faults* faults;
  Units limit;

  DEVICE Units end_of(Index batch) const { return batch < 0 ? 0 : min(batch_ends[batch], limit); }
  DEVICE Index batches() const { return (pieces + kBatch - 1) / kBatch; }

  DEVICE void run() const {
    Units all = batch_ends[batches() - 1];
    if (all == 0 || all > kMaxUnits) return;
    Units steps = min(all, limit) + batches() * kBatch;
    // A share is a multiple of min_share, and at most max_share.
    unsigned share = unsigned(min(steps / min_share, Units(gridDim.x) * (max_share / min_share - 1))) / gridDim.x;
    share = (share + 1) * min_share;
    for (Units from = Units(blockIdx.x) * share; from < steps; from += Units(gridDim.x) * share) {
      Index batch = batch_at(from);
      for (Units begin = end_of(batch - 1); batch < batches(); ++batch) {
        Units end = end_of(batch);
        Units overhead = (batch + 1) * kBatch;
        Units to = from + share;
        if (begin + overhead >= to) break;
        Units lo = max(begin + overhead, from) - overhead;
        Units hi = min(end + overhead, to) - overhead;
        if (lo < hi) work_on(batch, Index(lo - begin), Index(lo), int(hi - lo));
        begin = end;
      }
    }
  }

  DEVICE Index batch_at(Units step) const {
    auto is_passed = [&](Index batch) { return end_of(batch) + (batch + 1) * kBatch <= step; };
    return search_together<kWarpSize>(Index(0), batches() - 1, is_passed);
  }

  // Works on the portion of `count` units that starts `skipped` units into a batch.
  DEVICE void work_on(Index batch, Index skipped, Index first_unit, int count) const {
    typename Job::Piece own[items];
    Units sum = load_pieces(own, job, batch * kBatch + threadIdx.x * items, 1, pieces, faults);
    Index at = Index(units_before<threads, false>(sum, sum)) - skipped;
    work_on_portion<threads>(job, own, at, batch, first_unit, count, faults);
  }
};

}  // namespace warpvec
