// ReduceByIndex. If the destination is too long for shared memory, the rows have first been split into buckets by the
// leading bits of their indices.
//
//   ReduceParts   reduces each part in shared memory, and adds the totals of a whole bucket to the destination
//   CombineParts  does that for the buckets that were cut in parts
//   CombineRuns   does it for rows that were sorted and reduced by key instead
#pragma once

#include "block/shared_totals.cuh"
#include "grid/buckets.cuh"

namespace warpvec {

// The destination, as it is written and as it is read.
template <class Dst, class Old, class F>
struct Accumulator {
  Dst dst;
  Old old;
  F f;
  Faults* faults;
  Index length;

  DEVICE Combiner<F> op() const { return {f, faults}; }

  // After a fault the index is not to be trusted.
  template <class T>
  DEVICE void accumulate(Index i, Cell<T> sum) const {
    if (Address(i) >= Address(length)) return;
    Cell<T> before;
    load_cell(before, old, i, faults);
    op()(sum, before, sum);
    store_cell(dst, i, sum, faults);
  }
};

// The totals of the parts that are not whole. A block has at most two: one that goes on with an earlier block's bucket, and
// one that opens a bucket.
template <class T>
struct CutParts {
  Total<T>*going_on, *opening;  // For each block, one for each group of a bucket.
  Index* opened;                // For each block, the bucket that it opens, or -1.
};

template <class Dst, class Old, class F, class Reader, int shared_bytes>
struct ReduceParts : Accumulator<Dst, Old, F> {
  using T = decltype(Reader::Row::Second);
  static constexpr int kSharedBytes = shared_bytes;
  Reader reader;
  Buckets buckets;
  TotalsLayout layout;
  Index group_mask;
  CutParts<T> cut;

  DEVICE void run() const {
    if (threadIdx.x == 0) cut.opened[blockIdx.x] = -1;
    buckets.each_own_part([&](const Part& part) {
      SharedTotals<T, Combiner<F>> totals(layout, this->op());
      reader.each_batch(part, [&](Index begin) {
        unsigned groups[Reader::kEach];
        Cell<T> values[Reader::kEach];
        reader.load(begin, part.end, this->faults, [&](int i, const typename Reader::Row& row, bool exists) {
          groups[i] = exists ? row.First & unsigned(group_mask) : kNoGroup;
          values[i].set(row.Second);
        });
        totals.add(groups, values);
      });
      totals.flush();
      totals.fold(layout.groups);

      Total<T>* const kept = (part.opens ? cut.opening : cut.going_on) + blockIdx.x * layout.groups;
      if (threadIdx.x == 0 && part.opens && !part.closes) cut.opened[blockIdx.x] = part.bucket;
#pragma unroll 1
      for (int group = threadIdx.x; group < int(layout.groups); group += blockDim.x) {
        const Total<T> total = totals.of(group);
        if (!part.is_whole()) kept[group] = total;
        else if (total.present) this->accumulate(part.bucket * layout.groups + group, total.sum);
      }
      __syncthreads();
    });
  }
};

// A team of lanes for each group, of each block that may have opened a bucket.
template <class Dst, class Old, class F, class T>
struct CombineParts : Accumulator<Dst, Old, F> {
  static constexpr int kSharedBytes = 0;
  Buckets buckets;
  Index groups, lane_bits;
  Index blocks_each;  // How many of this kernel's blocks serve one of ReduceParts'.
  CutParts<T> cut;

  DEVICE void run() const {
    const Index opener = blockIdx.x / unsigned(blocks_each), bucket = cut.opened[opener];
    if (bucket < 0) return;
    const int lanes = 1 << lane_bits, member = threadIdx.x & lanes - 1;
    const Index group = (blockIdx.x % unsigned(blocks_each) * blockDim.x + threadIdx.x) >> lane_bits;
    const Index end = group < groups ? buckets.start_of(bucket + 1) : 0;

    Total<T> total{};
#pragma unroll 1
    for (Index block = opener + member; block * buckets.share < end; block += lanes)
      total.add((block == opener ? cut.opening : cut.going_on)[block * groups + group], this->op());
#pragma unroll 1
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
      Total<T> other;
      from_lane(other, total, distance);
      if (member < distance) total.add(other, this->op());
    }
    if (member == 0 && total.present) this->accumulate(bucket * groups + group, total.sum);
  }
};

// A thread for each run. The grid covers as many as there can be.
template <class Dst, class Old, class F, class Key, class T>
struct CombineRuns : Accumulator<Dst, Old, F> {
  static constexpr int kSharedBytes = 0;
  const Index* runs;
  const Key* keys;
  const Cell<T>* sums;

  DEVICE void run() const {
    const Index i = Index(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < *runs) this->accumulate(Index(keys[i]), sums[i]);
  }
};

}  // namespace warpvec
