// Reading and counting for kernels that may take the elements in any order.
#pragma once

#include "block/async_copy.cuh"
#include "range/ranges.cuh"
#include "warp/lanes.cuh"

namespace warpvec {

// A team of kTeam threads calls load(item, i) and then visit(item, i) for each i in [0, count). This thread is number
// `member` of the team, and keeps kBatch loads in flight.
template <class Item, int kTeam, int kBatch, class Load, class Visit>
DEVICE void visit_in_batches(int count, int member, Load load, Visit visit) {
#pragma unroll 1
  for (int first = member; first < count; first += kBatch * kTeam) {
    Item items[kBatch];
#pragma unroll
    for (int i = 0; i < kBatch; ++i)
      if (first + i * kTeam < count) load(items[i], first + i * kTeam);
#pragma unroll
    for (int i = 0; i < kBatch; ++i)
      if (first + i * kTeam < count) visit(items[i], first + i * kTeam);
  }
}

// A team of kTeam threads calls visit(cell) once for each of `count` elements, from range[begin] on.
template <int kTeam, class Range, class Visit>
DEVICE void visit_unordered(const Range& range, Index begin, int count, int member, Faults* faults, Visit visit) {
  using T = typename Range::Value;
  if constexpr (kDense<Range> && kChunk % sizeof(T) == 0) {
    constexpr int kItems = kChunk / sizeof(T);
    const Cell<T>* cells = range.cells + begin;
    int head = min(count, int(-Address(cells) % kChunk / sizeof(T)));
    int chunks = (count - head) / kItems;
    visit_in_batches<uint4, kTeam, 4>(
        chunks, member, [&](uint4& chunk, int i) { chunk = ((const uint4*)(cells + head))[i]; },
        [&](const uint4& chunk, int) {
          const unsigned words[] = {chunk.x, chunk.y, chunk.z, chunk.w};
#pragma unroll
          for (int i = 0; i < kItems; ++i) {
            Cell<T> cell;
#pragma unroll
            for (int j = 0, at = i * sizeof(T); j < Cell<T>::kWords; ++j, at += 4)
              cell.word[j] = words[at / 4] >> at % 4 * 8;
            visit(cell);
          }
        });
#pragma unroll 1
    for (int i = member; i < count - chunks * kItems; i += kTeam)
      visit(Cell<T>(cells[i < head ? i : i + chunks * kItems]));
  } else {
    constexpr int kBatch = sizeof(T) <= 8 ? 8 : 2;
    visit_in_batches<Cell<T>, kTeam, kBatch>(
        count, member, [&](Cell<T>& cell, int i) { load_cell(cell, range, begin + i, faults); },
        [&](const Cell<T>& cell, int) { visit(cell); });
  }
}

// Divides n elements among the blocks. Each but the last reads `length` of them.
struct BlockShares {
  Index n, length;

  template <int kThreads, class Range, class Visit>
  DEVICE void visit_own(const Range& range, Faults* faults, Visit visit) const {
    Index begin = blockIdx.x * length;
    visit_unordered<kThreads>(range, begin, int(min(length, n - begin)), threadIdx.x, faults, visit);
  }
};

// A block's counters in dynamic shared memory. Each has several copies side by side, a power of two, among which the
// lanes spread. With 32 copies no two lanes ever meet in a bank. The whole block calls the constructor and drain.
class SharedCounters {
 public:
  DEVICE SharedCounters(int counters, int copies) : counters_(counters), copies_(copies) {
    for (int i = threadIdx.x; 4 * i < counters * copies; i += blockDim.x) ((uint4*)words())[i] = uint4{0, 0, 0, 0};
    __syncthreads();
  }

  DEVICE void count(unsigned counter) const { atomicAdd(words() + copy(0) + counter * copies_, 1u); }

  // For each counter that is not zero, one thread calls take(counter, count).
  template <class Take>
  DEVICE void drain(Take take) const {
    __syncthreads();
    for (int counter = threadIdx.x; counter < counters_; counter += blockDim.x) {
      unsigned sum = 0;
#pragma unroll 8
      for (int i = 0; i < copies_; ++i) sum += words()[counter * copies_ + copy(i)];
      if (sum > 0) take(counter, sum);
    }
  }

 private:
  static DEVICE unsigned* words() { return (unsigned*)dynamic_shared(); }
  DEVICE int copy(int i) const { return (threadIdx.x + i) & (copies_ - 1); }

  int counters_, copies_;
};

}  // namespace warpvec
