// SegmentedReduce of wide elements, which reads them once. A thread folds a share as in device/fold_shares.cuh, and stores
// the result of each segment that lies within it. Of a segment that began in an earlier share and ends in this one, it
// keeps the sum of the tail. Once the shares' totals have been scanned, a last kernel completes those segments.
#pragma once

#include "device/fold_shares.cuh"

namespace warpvec {

template <class AllSegments>
struct SegmentHeads {
  AllSegments segments;

  struct Walker {
    const AllSegments& segments;
    Index segment = -1;  // The first that ends after the last element, or the number of segments if none does.
    Interval interval{0, 0};

    DEVICE Flags flags_at(Index i, Faults* faults) {
      if (i >= interval.end && segment < segments.count) advance(i, faults);
      const bool is_inside = interval.begin <= i && i < interval.end;
      return {!is_inside || i == interval.begin, is_inside};
    }

    DEVICE void advance(Index i, Faults* faults) {
      Index low = segment + 1, high = segments.count;
      for (Index probe = low; low < high; probe = low + (high - low) / 2) {  // The next segment is the likeliest.
        if (segments.offset(probe + 1, faults) > i) high = probe;
        else low = probe + 1;
      }
      segment = low;
      interval = segment < segments.count ? segments.interval(segment, faults) : Interval{0, 0};
    }
  };

  DEVICE Walker walk() const { return {segments}; }
};

// The tails of segments, one or none for each share.
template <class T>
struct Tails {
  Cell<T>* sums;
  Index* segments;  // -1 for none.
};

// The `dst` of the base class gets the shares' totals.
template <class Dst, class DstKeys, class Src, class Heads, class Init, class F, int folded, int threads, class Results>
struct FoldSegments : FoldShares<Dst, DstKeys, Src, Heads, Init, F, folded, threads> {
  using T = typename Src::Value;
  Results results;
  Tails<T> tails;

  DEVICE void run() const {
    const Index own = Index(blockIdx.x) * threads + threadIdx.x, begin = own * this->share;
    alignas(Cell<T>) T sum;
    Index count = 0, tail = -1;
    auto walker = this->heads.walk();
#pragma unroll 1
    for (Index i = begin; i < begin + this->share; ++i) {
      const Flags flags = i < this->n ? walker.flags_at(i, this->faults) : Flags{0, false};
      count += flags.heads;
      if (flags.heads) this->restart(sum);
      this->add(sum, flags.heads || i > begin, i, flags.counts);

      const bool ends = flags.counts && i + 1 == walker.interval.end;
      if (ends && count == 0) tail = walker.segment;
      store_together<threads>(Dense<T>{tails.sums}, own, sum, ends && count == 0, this->faults);
      store_together<threads>(results, walker.segment, sum, ends && count > 0, this->faults);
    }
    this->store(own, sum, begin < this->n);
    if (begin >= this->n) return;
    this->head_counts[own] = count;
    tails.segments[own] = tail;
  }
};

// A thread for each share adds its tail, if it has one, to the scanned total of the shares before it.
template <class Results, class F, class T, int threads>
struct CompleteSegments {
  static constexpr int kSharedBytes = 0;
  Results results;
  F f;
  Faults* faults;
  Index shares;
  Cell<T>* totals;
  Tails<T> tails;

  DEVICE void run() const {
    const Index own = Index(blockIdx.x) * threads + threadIdx.x;
    const Index segment = own < shares ? tails.segments[own] : -1;
    alignas(Cell<T>) T sum;
    if (segment >= 0)
      with_element(Dense<T>{totals}, own - 1, faults, [&](const T& before) {
        with_element(Dense<T>{tails.sums}, own, faults, [&](const T& tail) {
          go::Fault fault;
          assign(sum, f(fault, before, tail));
          faults->report(fault);
        });
      });
    store_together<threads>(results, segment, sum, segment >= 0, faults);
  }
};

// Checks the offsets, and gives each empty segment the init, with a thread for each segment.
template <class Dst, class AllSegments, class Init>
struct FillEmptySegments {
  static constexpr int kSharedBytes = 0;
  Dst dst;
  AllSegments segments;
  Init init;
  Faults* faults;

  DEVICE void run() const {
    const Index i = Index(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i >= max(segments.count, Index(1))) return;
    const auto [begin, end] = segments.interval(i, faults);
    if (begin < end || i == segments.count) return;
    go::Fault fault;
    dst.store(fault, i, init.load(fault, 0));
    faults->report(fault);
  }
};

}  // namespace warpvec
