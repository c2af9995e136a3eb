// Staging: loads the tile of a single-pass kernel into shared memory, and stores it again.
#pragma once

#include "block/single_pass_shape.cuh"
#include "block/tile_io.cuh"

namespace warpvec {

// A range's tile, which is itself a range, indexed by position. The constructor starts to load `count` elements from
// `begin` on and, with `halo`, the one before them as position -1. await_stages waits for that. The whole block calls
// both.
//
// Large elements stay in global memory, unless the kernel changes them in the tile. A `changed` tile has no halo, and
// has room for one element past its end.
template <class Range, class Shape, bool changed = false,
          bool staged = kPresent<Range> && (changed || sizeof(typename Range::Value) <= kMaxStagedKeySize)>
struct Stage : Dense<typename Range::Value> {
  using T = typename Range::Value;
  static constexpr int kLoadMethod = kDense<Range> ? Shape::kLoadMethod : kLoads;
  // The memory holds a cache line for the halo, then the elements at the same offset within a line as in global memory,
  // rounded out to chunks, and at its end the CopyBarrier.
  static constexpr int kBytes = round_up((Shape::kTileLength + 1) * sizeof(T) + 2 * kLine + 2 * kChunk, kLine);
  static constexpr bool kInMemory = true;  // Whether first_cell gives all the tile's elements.
  CopyBarrier* barrier;

  DEVICE const Cell<T>* first_cell() const { return this->cells; }

  DEVICE Stage(char* memory, const Range& range, Index begin, int count, bool halo, Faults* faults)
      : barrier((CopyBarrier*)(memory + kBytes) - 1) {
    if constexpr (kLoadMethod == kLoads) {
      this->cells = (Cell<T>*)(memory + kLine);
      if (halo && threadIdx.x == Shape::kThreads - 1) load_cell(this->cells[-1], range, begin - 1, faults);
      load_strided(range, begin, count, faults);
    } else {
      this->cells = (Cell<T>*)(memory + kLine + Address(range.cells + begin) % kLine);
      Chunks chunks = Chunks::around(range.cells + begin - halo, (count + halo) * sizeof(T));
      unsigned to = shared_address(this->cells - halo) - chunks.lead;
      if constexpr (kLoadMethod == kAsyncCopy) {
        start_async_copy<Shape::kThreads>(to, chunks);
      } else if (threadIdx.x == 0) {
        barrier->expect(chunks.size);
        barrier->start_bulk_copy(to, chunks);
      }
    }
  }

  DEVICE void wait() const {
    if constexpr (kLoadMethod == kBulkCopy) barrier->wait();
  }

  // Waits for the block, and then stores the tile from dst[begin] on.
  template <class Dst>
  DEVICE void write_to(const Dst& dst, Index begin, int count, Faults* faults) const {
    TilePtr<Cell<T>, false> tile{shared_address(this->cells)};
    if constexpr (kDense<Dst> && Shape::kLoadMethod == kBulkCopy) prepare_bulk_store();
    __syncthreads();
    if constexpr (kDense<Dst>)
      if ((Address(dst.cells + begin) - tile.address) % kChunk == 0)
        return store_chunks<Shape>((char*)(dst.cells + begin), tile, count * sizeof(T));
    store_elements<Shape>(dst, begin, tile, count, faults);
  }

 private:
  DEVICE void load_strided(const Range& range, Index begin, int count, Faults* faults) const {
    // So many loads are in flight at once.
    constexpr int kBatch = least(Shape::kItems, sizeof(T) <= 4 ? 16 : sizeof(T) <= 8 ? 9 : 4);
#pragma unroll 1
    for (int first = threadIdx.x; first < count; first += kBatch * Shape::kThreads) {
      if constexpr (kBatch == 1) {
        load_cell(this->cells[first], range, begin + first, faults);
      } else {
        Cell<T> held[kBatch];
#pragma unroll
        for (int i = 0; i < kBatch; ++i)
          if (first + i * Shape::kThreads < count)
            load_cell(held[i], range, begin + first + i * Shape::kThreads, faults);
#pragma unroll
        for (int i = 0; i < kBatch; ++i)
          if (first + i * Shape::kThreads < count) this->cells[first + i * Shape::kThreads] = held[i];
      }
    }
  }
};

// The tile of a range that is not staged.
template <class Range, class Shape, bool changed>
struct Stage<Range, Shape, changed, false> {
  static constexpr int kLoadMethod = kLoads, kBytes = 0;
  static constexpr bool kInMemory = kDense<Range>;
  const Range& range;
  Index begin;

  DEVICE Stage(char*, const Range& range, Index begin, int, bool, Faults*) : range(range), begin(begin) {}
  DEVICE void wait() const {}
  DEVICE auto first_cell() const { return range.cells + begin; }
  DEVICE decltype(auto) load(go::Fault& fault, Index position) const { return range.load(fault, begin + position); }
};

template <class... Stages>
DEVICE void await_stages(const Stages&... stages) {
  if constexpr (((Stages::kLoadMethod == kAsyncCopy) || ...)) finish_async_copies();
  else __syncthreads();
  (stages.wait(), ...);
}

}  // namespace warpvec
