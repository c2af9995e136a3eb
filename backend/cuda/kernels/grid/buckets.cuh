// How blocks share out rows that lie in buckets. A row is a Pair of a key and a value. A bucket is the adjacent rows whose
// keys have the same leading bits, of an index or of a hash. A part is the rows of one bucket that lie in one block's share.
#pragma once

#include "range/vectorized.cuh"
#include "warp/lanes.cuh"

namespace warpvec {

struct Part {
  Index bucket, begin, end;
  bool opens, closes;  // Whether it has its bucket's first row, and its last.

  DEVICE bool is_whole() const { return opens && closes; }
};

struct Buckets {
  const Index* starts;  // One more than there are buckets. It is null if all rows are one bucket.
  Index count, n;
  Index share;
  Index most_whole;  // A bucket of up to so many rows is never cut in two.

  DEVICE Index start_of(Index bucket) const { return starts ? starts[bucket] : bucket * n; }

  // The whole block calls this. It skips empty buckets.
  template <class Visit>
  DEVICE void each_own_part(Visit visit) const {
    Index bucket;
    const Index end = cut(blockIdx.x + 1, bucket);
    Index begin = cut(blockIdx.x, bucket);
#pragma unroll 1
    for (; begin < end; ++bucket) {
      const Index first = start_of(bucket), limit = start_of(bucket + 1);
      if (begin < limit) visit(Part{bucket, begin, min(limit, end), begin == first, limit <= end});
      begin = limit;
    }
  }

 private:
  // Returns where a block's share begins, and finds the bucket there.
  DEVICE Index cut(Index block, Index& bucket) const {
    const Index at = block * share;
    if (at >= n) return n;
    bucket = search_together<kWarpSize>(Index(0), count - 1, [&](Index earlier) { return starts[earlier + 1] <= at; });
    const Index first = start_of(bucket);
    return start_of(bucket + 1) - first <= most_whole ? first : at;
  }
};

// In each round a lane takes `items` adjacent rows, and it has the loads of `rounds` rounds in flight.
template <class Rows, class Inputs, int items, int rounds>
struct RowReader;

template <class Rows, class... In, int items, int rounds>
struct RowReader<Rows, LeafList<In...>, items, rounds> {
  using Row = typename Rows::Value;
  using Key = decltype(Row::First);
  using Value = decltype(Row::Second);
  using AllGroups = Groups<items, In...>;
  static constexpr int kAtOnce = rounds * kWarpSize;

  Rows rows;
  const char* leaf_data[sizeof...(In) + 1];  // The first element of each vectorized leaf, and then a null.

  // Whole warps call visit(row, exists). A row that faults does not exist.
  template <class Visit>
  DEVICE void visit_part(const Part& part, Faults* faults, Visit visit) const {
    const Index whole = Address(part.end - part.begin) / items;
#pragma unroll 1
    for (Index first = warp_id() * kAtOnce; first < whole; first += blockDim.x * rounds)
      visit_rounds(part.begin + first * items, int(min(whole - first, Index(kAtOnce))), faults, visit);
    if (const Index at = part.begin + whole * items; items > 1 && warp_id() == 0 && at < part.end)
      visit_row(at + lane_id(), at + lane_id() < part.end, faults, visit);
  }

 private:
  // The warp takes `count` times `items` rows, from `begin` on.
  template <class Visit>
  DEVICE void visit_rounds(Index begin, int count, Faults* faults, Visit visit) const {
    AllGroups held[rounds];
    auto each_round = [&](auto step) {
#pragma unroll
      for (int round = 0; round < rounds; ++round) {
        const int position = round * kWarpSize + lane_id();
        step(held[round], begin + position * items, position < count);
      }
    };
    each_round([&](AllGroups& mine, Index at, bool exists) {
      (mine.template of<In>().place(leaf_data[In::kNumber] + at * sizeof(typename In::Value)), ...);
      if (exists) (mine.template of<In>().fetch(), ...);
    });
    each_round([&](AllGroups& mine, Index at, bool exists) {
      (mine.template of<In>().align(), ...);
#pragma unroll
      for (int i = 0; i < items; ++i) visit_row(Cursor<AllGroups>{at, i, mine}, exists, faults, visit);
    });
  }

  template <class At, class Visit>
  DEVICE void visit_row(At at, bool exists, Faults* faults, Visit visit) const {
    Row row{};
    go::Fault fault;
    if (exists) row = rows.load(fault, at);
    faults->report(fault);
    visit(row, exists && !fault.site);
  }
};

}  // namespace warpvec
