// Moves elements between ranges and a tile: by the shape's engine where a range is Dense, and otherwise one
// element a thread.
#pragma once

#include "chained.cuh"
#include "tile.cuh"
#include "warp.cuh"

namespace warpvec {

// Brings up to kMaxSlices slices of a range into a tile. Lives in shared memory.
//
//   start   is for the first warp. Each lane names a slice, empty from lane `slices` on, and gets the place
//           where that will land.
//   finish  is for the whole block, which then sees all `count` elements.
//
// A block that uses it again must first pass a barrier, and counts its turns from 0.
template <class Shape, class Range, int engine = kDenseRuns<Range> ? Shape::kEngine : kLoads>
class SliceLoader {
  using T = typename Range::Value;

 public:
  template <class Ptr>
  DEVICE Ptr start(Ptr tile, const Range&, Index begin, int length, int slices, int = 0) {
    int before = sum_of_earlier_lanes(length, slices);
    if (lane_id() < slices) slices_[lane_id()] = {begin - before, before + length};
    return tile + before;
  }

  template <class Ptr>
  DEVICE void finish(Ptr tile, const Range& range, int count, int, Faults* faults) {
    __syncthreads();
    int next = 0;
    Slice slice{0, 0};
    auto source_of = [&](int slot) {
      while (slot >= slice.end) slice = slices_[next++];
      return slice.origin + slot;
    };
    if constexpr (kWide<T>) {
      for (int slot = threadIdx.x; slot < count; slot += Shape::kThreads)
        load_cell(tile[slot], range, source_of(slot), faults);
    } else {
      constexpr int kBatch = least(Shape::kItems, sizeof(T) <= 8 ? 12 : 5);  // Loads in flight at once.
#pragma unroll 1
      for (int first = threadIdx.x; first < count; first += kBatch * Shape::kThreads) {
        Cell<T> cells[kBatch];
#pragma unroll
        for (int i = 0, slot = first; i < kBatch; ++i, slot += Shape::kThreads)
          if (slot < count) load_cell(cells[i], range, source_of(slot), faults);
#pragma unroll
        for (int i = 0, slot = first; i < kBatch; ++i, slot += Shape::kThreads)
          if (slot < count) tile[slot] = cells[i];
      }
    }
    __syncthreads();
  }

 private:
  struct alignas(16) Slice {
    Index origin;  // A slot's element is at origin + slot.
    int end;
  };
  Slice slices_[kMaxSlices];
};

template <class Shape, class Range>
class SliceLoader<Shape, Range, kAsyncCopy> {
 public:
  template <class Ptr>
  DEVICE Ptr start(Ptr tile, const Range& range, Index begin, int length, int slices, int = 0) {
    Chunks chunks = Chunks::around(cell_at(range, begin), length * sizeof(typename Range::Value));
    if (lane_id() < slices) chunks_[lane_id()] = chunks;
    return tile.plus_bytes(sum_of_earlier_lanes(chunks.size, slices) + chunks.lead);
  }

  template <class Ptr>
  DEVICE void finish(Ptr tile, const Range&, int, int slices, Faults*) {
    __syncthreads();
    unsigned to = tile.address;
    for (int i = 0; i < slices; ++i) {
      Chunks chunks = chunks_[i];
      start_async_copy<Shape::kThreads>(to, chunks);
      to += chunks.size;
    }
    finish_async_copies();
  }

 private:
  Chunks chunks_[kMaxSlices];
};

template <class Shape, class Range>
class SliceLoader<Shape, Range, kBulkCopy> {
 public:
  template <class Ptr>
  DEVICE Ptr start(Ptr tile, const Range& range, Index begin, int length, int slices, int turn = 0) {
    Chunks chunks = Chunks::around(cell_at(range, begin), length * sizeof(typename Range::Value));
    int before = sum_of_earlier_lanes(chunks.size, slices);
    if (lane_id() == slices - 1) arrivals_.expect(before + chunks.size, turn), turn_ = turn;
    __syncwarp();
    arrivals_.start_bulk_copy(tile.address + before, chunks);
    return tile.plus_bytes(before + chunks.lead);
  }

  template <class Ptr>
  DEVICE void finish(Ptr, const Range&, int, int, Faults*) {
    if (threadIdx.x < kWarpSize) arrivals_.wait(turn_);
    __syncthreads();
  }

 private:
  Arrivals arrivals_;
  int turn_;
};

// Whether a tile can go to range[begin...] in chunks. For that its slots must lie as the elements will within
// their chunks, which packed ones cannot unless those start on a word.
template <class Shape, class T>
DEVICE bool stores_chunks(const Dense<T>& range, Index begin) {
  return kPacking<T, Shape::kItems> == 1 || Address(range.cells + begin) % 4 == 0;
}

// Where in a tile to put what store_tile will send to range[begin...].
template <class Shape, class Ptr, class Range>
DEVICE Ptr slots_for(Ptr tile, const Range& range, Index begin) {
  if constexpr (kDense<Range>)
    if (stores_chunks<Shape>(range, begin)) return tile.plus_bytes(Address(range.cells + begin) % kChunk);
  return tile;
}

template <class Shape, class Ptr>
DEVICE void store_chunks(char* to, Ptr slots, int bytes) {
  const char* from = (const char*)&slots[0];
  int head = min(bytes, int(-Address(to) % kChunk)), body = (bytes - head) & -kChunk;
  if (int i = threadIdx.x; i < bytes - body) {
    if (i >= head) i += body;
    to[i] = from[i];
  }
  if constexpr (Shape::kEngine == kBulkCopy) {
    if (threadIdx.x == 0 && body > 0) bulk_store(to + head, slots.address + head, body);
  } else {
#pragma unroll 4
    for (int i = head + threadIdx.x * kChunk; i < head + body; i += Shape::kThreads * kChunk)
      *(uint4*)(to + i) = *(const uint4*)(from + i);
  }
}

// The whole block copies from[0, count) to range[begin...], one element a thread.
template <class Shape, class Range, class Ptr>
DEVICE void store_elements(const Range& range, Index begin, Ptr from, int count, Faults* faults) {
#pragma unroll 4
  for (int i = threadIdx.x; i < count; i += Shape::kThreads) store_cell(range, begin + i, from[i], faults);
}

// The whole block copies slots[0, count), which it has just written, to range[begin...].
template <class Shape, class Range, class Ptr>
DEVICE void store_tile(const Range& range, Index begin, Ptr slots, int count, Faults* faults) {
  if constexpr (kDense<Range> && Shape::kEngine == kBulkCopy) prepare_bulk_store();
  __syncthreads();
  if constexpr (kDense<Range>)
    if (stores_chunks<Shape>(range, begin))
      return store_chunks<Shape>((char*)(range.cells + begin), slots, count * sizeof(slots[0]));
  store_elements<Shape>(range, begin, slots, count, faults);
}

}  // namespace warpvec
