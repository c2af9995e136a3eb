// Loads and stores between ranges and a tile. They use the shape's load method where a range is contiguous, and
// otherwise move one element for each thread.
#pragma once

#include "block/tile.cuh"
#include "range/chained.cuh"
#include "warp/lanes.cuh"

namespace warpvec {

// Loads up to kMaxSlices slices of a range into a tile. It must lie in shared memory.
//
//   start   is called by the first warp. Each lane passes a slice, which is empty from lane `slices` on, and learns
//           where in the tile it will lie.
//   finish  is called by the whole block, which then sees all `count` elements.
//
// A block that uses it again must first pass a barrier. `phase` is how often the block has used it before.
template <class Shape, class Range, int load_method = kDenseRuns<Range> ? Shape::kLoadMethod : kLoads>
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
    auto source_of = [&](int position) {
      while (position >= slice.end) slice = slices_[next++];
      return slice.origin + position;
    };
    if constexpr (kWide<T>) {
      for (int position = threadIdx.x; position < count; position += Shape::kThreads)
        load_cell(tile[position], range, source_of(position), faults);
    } else {
      constexpr int kBatch = least(Shape::kItems, sizeof(T) <= 8 ? 12 : 5);  // Loads in flight at once.
#pragma unroll 1
      for (int first = threadIdx.x; first < count; first += kBatch * Shape::kThreads) {
        Cell<T> cells[kBatch];
#pragma unroll
        for (int i = 0, position = first; i < kBatch; ++i, position += Shape::kThreads)
          if (position < count) load_cell(cells[i], range, source_of(position), faults);
#pragma unroll
        for (int i = 0, position = first; i < kBatch; ++i, position += Shape::kThreads)
          if (position < count) tile[position] = cells[i];
      }
    }
    __syncthreads();
  }

 private:
  struct alignas(16) Slice {
    Index origin;  // The element for a position is range[origin + position].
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
  DEVICE Ptr start(Ptr tile, const Range& range, Index begin, int length, int slices, int phase = 0) {
    Chunks chunks = Chunks::around(cell_at(range, begin), length * sizeof(typename Range::Value));
    int before = sum_of_earlier_lanes(chunks.size, slices);
    if (lane_id() == slices - 1) {
      barrier_.expect(before + chunks.size, phase);
      phase_ = phase;
    }
    __syncwarp();
    barrier_.start_bulk_copy(tile.address + before, chunks);
    return tile.plus_bytes(before + chunks.lead);
  }

  template <class Ptr>
  DEVICE void finish(Ptr, const Range&, int, int, Faults*) {
    if (threadIdx.x < kWarpSize) barrier_.wait(phase_);
    __syncthreads();
  }

 private:
  CopyBarrier barrier_;
  int phase_;
};

// Reports whether a tile can be stored from range[begin] on in chunks. For that its elements must have the same offset
// within a chunk as their destination, which packed ones can only if that starts on a word.
template <class Shape, class T>
DEVICE bool stores_chunks(const Dense<T>& range, Index begin) {
  return kPacking<T, Shape::kItems> == 1 || Address(range.cells + begin) % 4 == 0;
}

// Returns where in a tile to put the elements that store_tile will store from range[begin] on.
template <class Shape, class Ptr, class Range>
DEVICE Ptr output_in_tile(Ptr tile, const Range& range, Index begin) {
  if constexpr (kDense<Range>)
    if (stores_chunks<Shape>(range, begin)) return tile.plus_bytes(Address(range.cells + begin) % kChunk);
  return tile;
}

// The whole block stores the aligned body in chunks, and the bytes before and after it one at a time.
template <class Shape, class Ptr>
DEVICE void store_chunks(char* to, Ptr elements, int bytes) {
  const char* from = (const char*)&elements[0];
  int head = min(bytes, int(-Address(to) % kChunk));
  int body = (bytes - head) & -kChunk;
  if (int i = threadIdx.x; i < bytes - body) {
    if (i >= head) i += body;
    to[i] = from[i];
  }
  if constexpr (Shape::kLoadMethod == kBulkCopy) {
    if (threadIdx.x == 0 && body > 0) bulk_store(to + head, elements.address + head, body);
  } else {
#pragma unroll 4
    for (int i = head + threadIdx.x * kChunk; i < head + body; i += Shape::kThreads * kChunk)
      *(uint4*)(to + i) = *(const uint4*)(from + i);
  }
}

// The whole block copies from[0, count) to range[begin...], one element for each thread.
template <class Shape, class Range, class Ptr>
DEVICE void store_elements(const Range& range, Index begin, Ptr from, int count, Faults* faults) {
#pragma unroll 4
  for (int i = threadIdx.x; i < count; i += Shape::kThreads) store_cell(range, begin + i, from[i], faults);
}

// The whole block copies output[0, count), which it has just written, to range[begin...].
template <class Shape, class Range, class Ptr>
DEVICE void store_tile(const Range& range, Index begin, Ptr output, int count, Faults* faults) {
  if constexpr (kDense<Range> && Shape::kLoadMethod == kBulkCopy) prepare_bulk_store();
  __syncthreads();
  if constexpr (kDense<Range>)
    if (stores_chunks<Shape>(range, begin))
      return store_chunks<Shape>((char*)(range.cells + begin), output, count * sizeof(output[0]));
  store_elements<Shape>(range, begin, output, count, faults);
}

}  // namespace warpvec
