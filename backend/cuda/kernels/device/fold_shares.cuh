// Reductions and scans of wide elements, which are too costly to shuffle or to publish in a look-back tree.
//
// Each thread folds a share of adjacent elements, one after another, and so holds only one sum. The shares' totals are a
// shorter range, which is folded in the same way, level by level. That is all for Reduce. Scans and ReduceByKey then go
// back down: each thread folds its share again, now starting from the scanned total of the earlier shares, and stores
// the results.
//
// A fold restarts at each head. A total covers only the elements from its last head on, and comes with a count of heads.
#pragma once

#include "block/compact.cuh"
#include "device/reduce.cuh"
#include "warp/wide.cuh"

namespace warpvec {

// ---- Heads ----
// A thread calls walk() once, and then flags_at(i) on its result for each of its elements in turn.

struct Flags {
  Index heads;
  bool counts = true;  // If this is false, the element is ignored. It must then be a head.
};

// Only the first element is a head.
template <class = void>
struct OneRun {
  Index unused;

  DEVICE const OneRun& walk() const { return *this; }
  DEVICE Flags flags_at(Index i, Faults*) const { return {i == 0}; }
};

// The heads of the levels above the first.
template <class = void>
struct CountedHeads {
  const Index* counts;

  DEVICE const CountedHeads& walk() const { return *this; }
  DEVICE Flags flags_at(Index i, Faults*) const { return {counts[i]}; }
};

// Keys is a Flagged range.
template <class Keys>
struct KeyHeads {
  Keys keys;

  // The keys as a rule sees a tile, with position 0 at an index.
  struct From {
    const Keys& keys;
    Index first;

    DEVICE decltype(auto) load(go::Fault& fault, int position) const { return keys.range.load(fault, first + position); }
  };

  DEVICE const KeyHeads& walk() const { return *this; }
  DEVICE Flags flags_at(Index i, Faults* faults) const {
    go::Fault fault;
    const bool is_head = i == 0 || keys.rule(fault, From{keys, i}, 0);
    faults->report(fault);
    return {is_head};
  }
};

// ---- Kernels ----

// What a launch stores. Go's `folded` has the same numbers.
enum Folded { kShareTotals, kInclusive, kExclusive, kRunTotals };

// Calls use(element). One in plain memory is loaded in whole words, as its parts may be single bytes.
template <class Range, class Use>
DEVICE void with_element(const Range& range, Index i, Faults* faults, Use use) {
  if constexpr (kMovesTogether<Range, typename Range::Value>) {
    use(range.cells[i].load_whole().get());
  } else {
    go::Fault fault;
    const auto& element = range.load(fault, i);
    faults->report(fault);
    use(element);
  }
}

template <class T>
DEVICE void assign(T& sum, const T& x) {
  if constexpr (sizeof(T) > kMaxUnrolledBytes) {
    ((Cell<T>&)sum).set(x);
  } else if constexpr (alignof(T) >= 4) {
    sum = x;
  } else {  // This keeps the sum in whole words. The compiler would give each byte a register.
    sum = Words<T>::map(x, [](unsigned word) {
      asm("" : "+r"(word));
      return word;
    });
  }
}

// Dst and DstKeys are Outputs. If there is an init, it comes before each head.
template <class Dst, class DstKeys, class Src, class Heads, class Init, class F, int folded, int threads>
struct FoldShares {
  static constexpr int kSharedBytes = 0;
  using T = typename Src::Value;

  Dst dst;
  DstKeys dst_keys;  // Only kRunTotals has them.
  Src src;
  Heads heads;
  Init init;
  F f;
  Faults* faults;
  Index n, share;
  // Unless it is null, this gets a count of heads for each element of dst or, for kRunTotals, the number of runs.
  Index* head_counts;
  // Unless they are null, these have the scanned totals of the shares.
  const Cell<T>* earlier_sums;
  const Index* earlier_heads;

  DEVICE void run() const {
    const Index own = Index(blockIdx.x) * threads + threadIdx.x, begin = own * share;
    alignas(Cell<T>) T sum;
    Index count = 0;  // Of the heads so far.
    bool has_sum = folded != kShareTotals && earlier_sums && own > 0 && begin <= n;
    if (has_sum) {
      with_element(Dense<T>{const_cast<Cell<T>*>(earlier_sums)}, own - 1, faults, [&](const T& x) { assign(sum, x); });
      count = earlier_heads[own - 1];
    }

    auto walker = heads.walk();
#pragma unroll 1
    for (Index i = begin; i < begin + share; ++i) {  // Loads and stores need all of a warp's lanes.
      const Flags flags = i < n ? walker.flags_at(i, faults) : Flags{0, false};
      if constexpr (folded == kRunTotals) end_run(i, flags.heads, count, sum);
      count += flags.heads;
      if (flags.heads) has_sum = restart(sum);
      alignas(Cell<T>) T before;  // It is stored only after the element has been read, which may lie in the same place.
      if constexpr (folded == kExclusive) assign(before, sum);
      add(sum, has_sum, i, flags.counts);
      has_sum = true;

      if constexpr (folded == kExclusive) store(i, before, flags.counts);
      if constexpr (folded == kInclusive) store(i, sum, flags.counts);
      if constexpr (folded == kInclusive)
        if (head_counts && i < n) head_counts[i] = count;
    }

    if constexpr (folded == kShareTotals) {
      store(own, sum, begin < n);
      if (head_counts && begin < n) head_counts[own] = count;
    }
  }

  // Reports whether there is an init to start from.
  DEVICE bool restart(T& sum) const {
    if constexpr (kPresent<Init>) with_element(init, 0, faults, [&](const T& x) { assign(sum, x); });
    return kPresent<Init>;
  }

  // All lanes call this, and those whose element `counts` add it.
  DEVICE void add(T& sum, bool has_sum, Index i, bool counts) const {
    auto add_element = [&](const T& x) {
      go::Fault fault;
      if (has_sum) assign(sum, f(fault, sum, x));
      else assign(sum, x);
      faults->report(fault);
    };
    if constexpr (kMovesTogether<Src, T>) {
      const Cell<T>& copy = load_together<threads>(src, i, int(share), n);
      if (counts) add_element(copy.load_whole().get());
    } else if (counts) {
      with_element(src, i, faults, add_element);
    }
  }

  DEVICE void store(Index i, const T& sum, bool stores) const {
    store_together<threads>(dst.range, i, sum, stores && i < dst.length, faults);
  }

  // At a head, or at the end of the range, stores the total of the run before and the key of the next.
  DEVICE void end_run(Index i, bool is_head, Index runs, const T& sum) const {
    store(runs - 1, sum, (is_head || i == n) && runs > 0);
    if (i == n) *head_counts = runs;
    if (!is_head || runs >= dst_keys.length) return;
    go::Fault fault;
    const auto& key = heads.keys.range.load(fault, i);
    if (!fault.site) dst_keys.range.store(fault, runs, key);
    faults->report(fault);
  }
};

}  // namespace warpvec
