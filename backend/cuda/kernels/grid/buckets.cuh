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

// A warp reads a batch of rows at a time. In each of `rounds` rounds a lane takes `items` adjacent ones.
template <class Rows, class Inputs, int items, int rounds>
struct RowReader;

template <class Rows, class... In, int items, int rounds>
struct RowReader<Rows, LeafList<In...>, items, rounds> {
  using Row = typename Rows::Value;
  using AllGroups = Groups<items, In...>;
  static constexpr int kEach = items * rounds, kBatchLength = kEach * kWarpSize;

  Rows rows;
  const char* leaf_data[sizeof...(In) + 1];  // The first element of each vectorized leaf, and then a null.

  // Returns how far into its batch a lane's row i lies.
  static DEVICE int position_of(int i) { return (i / items * kWarpSize + lane_id()) * items + i % items; }

  // Whole warps call visit(begin) for each of their batches.
  template <class Visit>
  DEVICE void each_batch(const Part& part, Visit visit) const {
#pragma unroll 1
    for (Index begin = part.begin + warp_id() * kBatchLength; begin < part.end; begin += blockDim.x * kEach) visit(begin);
  }

  // Calls keep(i, row, exists) for each of a lane's rows. Those from `end` on do not exist, and nor do those that fault.
  template <class Keep>
  DEVICE void load(Index begin, Index end, Faults* faults, Keep keep) const {
    go::Fault some_fault;
    auto load_row = [&](int i, auto at) {
      go::Fault fault;
      const auto& row = rows.load(fault, at);
      keep(i, row, !fault.site);
      if (fault.site) some_fault = fault;
    };
    if (begin + kBatchLength <= end) {
      load_whole(begin, load_row);
    } else {
#pragma unroll
      for (int i = 0; i < kEach; ++i)
        if (begin + position_of(i) < end) load_row(i, begin + position_of(i));
        else keep(i, Row{}, false);
    }
    faults->report(some_fault);
  }

 private:
  template <class LoadRow>
  DEVICE void load_whole(Index begin, LoadRow load_row) const {
    AllGroups held[rounds];
    auto each_round = [&](auto step) {
#pragma unroll
      for (int round = 0; round < rounds; ++round) step(held[round], round * items, begin + position_of(round * items));
    };
    each_round([&](AllGroups& mine, int, Index at) {
      (mine.template of<In>().place(leaf_data[In::kNumber] + at * sizeof(typename In::Value)), ...);
      (mine.template of<In>().fetch(), ...);
    });
    each_round([&](AllGroups& mine, int first, Index at) {
      (mine.template of<In>().align(), ...);
#pragma unroll
      for (int i = 0; i < items; ++i) load_row(first + i, Cursor<AllGroups>{at, i, mine});
    });
  }
};

}  // namespace warpvec
