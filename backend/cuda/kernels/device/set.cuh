// The set operations, on two sorted ranges that are given as one Chained range.
//
// At each step the serial algorithm takes the lesser of the two next elements, or both if they are equal. Each block
// and thread resumes it from where it would stand after some number of elements, and a count over the grid places the
// elements that they keep. If the input is not sorted, the kernels still end, stay in bounds and write only elements of
// the input.
#pragma once

#include "device/merge.cuh"
#include "grid/count_tree.cuh"

namespace warpvec {

// What a step takes: the next element of one range alone, or else both as a pair.
struct Step {
  bool a_alone, b_alone;

  // `precedes(false)` is a < b for the two next elements, and `precedes(true)` is b < a. A total comparator is called
  // even if a range has no element left, which saves a branch.
  template <bool kTotal, class Precedes>
  static DEVICE Step of(bool a_is_left, bool b_is_left, Precedes precedes) {
    if constexpr (kTotal) {
      bool a_alone = !b_is_left | (a_is_left & precedes(false));
      return {a_alone, bool(!a_alone & (!a_is_left | precedes(true)))};
    } else {
      bool a_alone = !b_is_left || (a_is_left && precedes(false));
      return {a_alone, !a_alone && (!a_is_left || precedes(true))};
    }
  }
};

// Which kinds of step keep their element, as ranges.Keep in Go.
template <bool only_a, bool only_b, bool pairs>
struct Keep {
  static DEVICE bool at(Step step) { return step.a_alone ? only_a : step.b_alone ? only_b : pairs; }
};

// Returns the length of the prefix of [0, n) on which `holds` is true. It is usually short, so the steps start small.
template <class N, class Holds>
DEVICE N gallop(N n, Holds holds) {
  N low = 0, step = 1;
  for (; step <= n - low && holds(low + step - 1); step *= 2) low += step;
  for (step /= 2; step > 0; step /= 2)
    if (step <= n - low && holds(low + step - 1)) low += step;
  return low;
}

// The balanced path search. A merge takes equal elements from a first, but the serial algorithm takes them in pairs.
// This turns a merge's partition into that algorithm's after as many elements, or after one more to complete a pair.
// `At` is an index or a pointer: the runs start at a and b, and `less` compares the elements at two of them.
template <class N, class At, class Less>
DEVICE Cursors<N> balance_path(Cursors<N> partition, At a, At b, N b_length, Less less) {
  if (partition.b == b_length) return partition;
  At key = b + partition.b;
  N from_a = gallop(partition.a, [&](N i) { return !less(a + (partition.a - 1 - i), key); });
  if (from_a == 0) return partition;
  N from_b = gallop(partition.b, [&](N i) { return !less(b + (partition.b - 1 - i), key); });
  if (from_b >= from_a) return partition;
  N more = gallop(min(b_length - partition.b, (from_a - from_b + 1) / 2), [&](N i) { return !less(key, key + i); });
  return {partition.a - from_a + max(from_a - more, from_b + more), partition.b + more};
}

// PartitionMerge for a set operation. A tile may have one element more or fewer than tile_length.
template <class In, class F, int tile_length, int lanes>
struct PartitionSets : PartitionMerge<In, F, tile_length, lanes> {
  DEVICE void run() const {
    const In& in = this->in;
    this->write_partitions([&](Cursors<Index> partition) {
      return balance_path(partition, Index(0), in.first_length, in.length - in.first_length,
                          [&](Index x, Index y) { return Order<F>{this->less, this->faults}.at(in, x, y); });
    });
  }
};

template <class Out, class In, class F, class Shape, class Kept>
struct SetOperation : TileKernel<Out, In, F, Shape> {
  using T = typename In::Value;
  using Ptr = TilePtr<Cell<T>, false>;
  using Counts = GridCount<Shape::kThreads>;
  static constexpr int kItems = Shape::kItems;
  static constexpr int kSharedBytes = kWide<T> ? 0 : Shape::template kBytes<T>;
  static_assert(kItems <= 32 && !Shape::kVirtual, "the flags fill one word, and the count tree needs one grid");

  const Cursors<Index>* partitions;
  Index capacity;  // The length of `out`.
  Index* total;
  CountTree count_tree;

  DEVICE void run() const {
    Cursors<Index> from = partitions[blockIdx.x], to = partitions[blockIdx.x + 1];
    if (to.a < from.a || to.b < from.b) {
      this->faults->report_disorder();
      to = from;
    }
    Cursors<Index> begin{from.a, this->in.first_length + from.b};
    Cursors<int> length{int(to.a - from.a), int(to.b - from.b)};

    Counts counts;
    if constexpr (kWide<T>) run_on_wide_elements(begin, length, counts);
    else run_in_tile(begin, length, counts);
    if (blockIdx.x + 1 == gridDim.x && threadIdx.x == 0) *total = counts.before_tile() + counts.in_tile();
  }

  DEVICE void run_in_tile(Cursors<Index> begin, Cursors<int> length, Counts& counts) const {
    __shared__ SliceLoader<Shape, In> loader;
    __shared__ Ptr inputs[2];

    // Load the two slices.
    Ptr tile = this->wave.template open_tile<Shape, T>();
    if (int run = threadIdx.x; run < kWarpSize) {
      Ptr input = loader.start(tile, this->in, run ? begin.b : begin.a, run > 1 ? 0 : run ? length.b : length.a, 2);
      if (run < 2) inputs[run] = input;
    }
    loader.finish(tile, this->in, length.a + length.b, 2, this->faults);

    // Compact the kept items within the tile, and count them over the grid.
    RegisterCell<T> items[kItems];
    unsigned kept = take_steps({inputs[0], length.a}, {inputs[1], length.b}, items);
    counts.count_tile(__popc(kept));
    counts.publish(count_tree);
    Ptr next = tile + counts.before_thread();
#pragma unroll
    for (int i = 0; i < kItems; ++i)
      if (kept >> i & 1) {
        next[0] = items[i].cell();
        next = next + 1;
      }
    counts.look_back(count_tree);
    __syncthreads();

    // Store them after those of the earlier tiles.
    Index first = counts.before_tile();
    store_elements<Shape>(this->out, first, tile, int(min(Index(counts.in_tile()), max(capacity - first, Index(0)))),
                          this->faults);
  }

  // Takes the thread's steps, each of which yields an item, and returns the flags of the items to keep. Like
  // merge_serially, it reads past the runs' ends.
  DEVICE unsigned take_steps(Run<Ptr> a, Run<Ptr> b, RegisterCell<T> (&items)[kItems]) const {
    auto less = this->order();
    int rank = threadIdx.x * kItems;
    int stop = min(rank + kItems, a.length + b.length);
    if (stop <= rank) return 0;
    int merged = (find_merge_path<kItems>(a, b, rank, less).a.address - a.begin.address) / sizeof(T);
    Cursors<int> partition = balance_path(Cursors<int>{merged, rank - merged}, a.begin, b.begin, b.length,
                                          [&](Ptr x, Ptr y) { return less(x[0], y[0]); });

    Cursors<Ptr> at{a.begin + partition.a, b.begin + partition.b};
    RegisterCell<T> head_a = at.a[0], head_b = at.b[0];
    unsigned kept = 0;
    int left = stop - partition.a - partition.b;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      Step step = Step::of<F::kTotal>(at.a < a.end(), at.b < b.end(), [&](bool b_first) {
        return b_first ? less(head_b.cell(), head_a.cell()) : less(head_a.cell(), head_b.cell());
      });
      items[i] = either(step.b_alone, head_a, head_b);
      if ((left > 0) & Kept::at(step)) kept |= 1u << i;
      if (!step.b_alone) {
        at.a = at.a + 1;
        head_a = at.a[0];
        --left;
      }
      if (!step.a_alone) {
        at.b = at.b + 1;
        head_b = at.b[0];
        --left;
      }
    }
    return kept;
  }

  // Wide elements stay in global memory, and each thread takes at most one step.
  DEVICE void run_on_wide_elements(Cursors<Index> begin, Cursors<int> length, Counts& counts) const {
    auto less = [&](Index x, Index y) { return this->order().at(this->in, x, y); };
    int count = length.a + length.b;
    int rank = min(int(threadIdx.x), count);
    int merged = partition_two_runs<int, 1>(this->in, begin.a, length.a, begin.b, length.b, rank, this->order());
    Cursors<int> partition = balance_path(Cursors<int>{merged, rank - merged}, begin.a, begin.b, length.b, less);
    Index a = begin.a + partition.a, b = begin.b + partition.b;
    Step step = Step::of<false>(partition.a < length.a, partition.b < length.b,
                                [&](bool b_first) { return b_first ? less(b, a) : less(a, b); });
    bool kept = rank < count && partition.a + partition.b == rank && Kept::at(step);

    counts.count_tile(kept);
    counts.publish(count_tree);
    counts.look_back(count_tree);
    __syncthreads();
    if (Index to = counts.before_tile() + counts.before_thread(); kept && to < capacity) {
      go::Fault fault;
      const T& element = this->in.load(fault, step.b_alone ? b : a);
      if (!fault.site) this->out.store(fault, to, element);
      this->faults->report(fault);
    }
  }
};

}  // namespace warpvec
