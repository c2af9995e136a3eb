// A serial merge by one thread, from a tile into registers, and the merge path search that tells it where to start.
#pragma once

#include "thread/moves.cuh"

namespace warpvec {

// Sorted elements that lie side by side.
template <class Ptr>
struct Run {
  Ptr begin;
  int length;

  DEVICE Ptr end() const { return begin + length; }
};

// A pointer, an index or a count for each of two runs.
template <class Ptr>
struct Cursors {
  Ptr a, b;
};

// One thread's results, held in registers until they are stored in the tile.
template <class T, int kItems>
class Results {
  static constexpr int kPack = kPacking<T, kItems>;
  static constexpr int kStores = kItems / kPack;
  static_assert(kItems % kPack == 0 && kStores % 2 == 1, "an odd stride puts the threads in different banks");
  using Store = Choose<kPack == 1, Cell<T>, unsigned>;

 public:
  // Items must be set in order.
  DEVICE void set(int i, const RegisterCell<T>& item) {
    if constexpr (kPack == 1) stores_[i] = item.cell();
    else append_bytes(stores_[i / kPack], i % kPack * sizeof(T), item.word[0]);
  }

  // Packed items go a whole word at a time.
  template <class Ptr>
  DEVICE void store(Ptr output, int count = kItems) const {
#pragma unroll
    for (int i = 0; i < kStores; ++i)
      if (i * kPack < count) (Store&)output[i * kPack] = stores_[i];
  }

 private:
  Store stores_[kStores];
};

// Returns the largest power of two that is at most n, or 0.
constexpr int power_of_two_within(int n) { return n < 2 ? n : 2 * power_of_two_within(n / 2); }

// Returns where the merge of a and b stands after `rank` results. It stays within both runs whatever the comparator
// answers.
template <int kItems, class Ptr, class Less>
DEVICE Cursors<Ptr> find_merge_path(Run<Ptr> a, Run<Ptr> b, int rank, Less less) {
  int low = max(0, rank - b.length), high = min(rank, a.length);  // Bounds on the results that come from a.

  // Bisect over multiples of kItems first. Ranks are such multiples too, so a warp's probes of either run lie an
  // odd stride apart and seldom share a bank.
  int coarse = unsigned(low + kItems - 1) / kItems;
  int coarse_end = unsigned(high + kItems - 1) / kItems;
  Ptr b_last = b.begin + (rank - 1);
  while (coarse < coarse_end) {
    int middle = (coarse + coarse_end) >> 1;
    if (less(b_last[-middle * kItems], a.begin[middle * kItems])) coarse_end = middle;
    else coarse = middle + 1;
  }
  low = max(low, (coarse - 1) * kItems + 1);
  high = min(high, coarse * kItems);

  // Fewer than kItems steps remain, so the rest unrolls.
  constexpr int kFirstStep = power_of_two_within(kItems - 1);
  Cursors<Ptr> at{a.begin + low, b.begin + (rank - low)};
#pragma unroll
  for (int step = kFirstStep; step > 0; step /= 2)
    if (at.a + step <= a.begin + high && !less(at.b[-step], at.a[step - 1])) at = {at.a + step, at.b + -step};
  return at;
}

// Merges the next kItems elements into `results`, taking ties from a first, and returns where it stopped in a. It loads
// before it tests, so it reads up to kItems positions past a run's end. Only a total comparator is called on those
// values, and its answer is then ignored.
template <bool kTestEnds, int kItems, class T, class Ptr, class Less>
DEVICE Ptr merge_serially(Cursors<Ptr> at, Cursors<Ptr> end, Results<T, kItems>& results, Less less) {
  auto b_is_next = [&](const Cell<T>& a, const Cell<T>& b) {
    if constexpr (!kTestEnds) return less(b, a);
    else if constexpr (Less::kTotal) return bool((at.b < end.b) & ((end.a <= at.a) | less(b, a)));  // No branch.
    else return at.b < end.b && (end.a <= at.a || less(b, a));
  };
  RegisterCell<T> head_a = at.a[0], head_b = at.b[0];
#pragma unroll
  for (int i = 0; i < kItems; ++i) {
    bool from_b = b_is_next(head_a.cell(), head_b.cell());
    results.set(i, either(from_b, head_a, head_b));
    RegisterCell<T> next = (from_b ? at.b : at.a)[1];  // One load a step: shared memory is the bottleneck.
    advance_either(from_b, at.a, at.b);
    assign_either(from_b, head_a, head_b, next);
  }
  return at.a;
}

}  // namespace warpvec
