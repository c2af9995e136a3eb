// The tile of a sort or a merge: the memory that one block works in. It is shared memory or, where that is too small, a
// "virtual" tile in global memory. The code that works on it is the same for both.
#pragma once

#include "block/async_copy.cuh"

namespace warpvec {

constexpr int kMaxSlices = 16;  // The most slices of the input that one tile holds.

// What a block sorts for an element: the element itself or, if that is wide, its address in the tile. A wide element thus
// moves only once, when it is stored, however many levels of merges it goes through.
template <class T>
using Handle = Choose<kWide<T>, unsigned, T>;

// A block's tuning. Thread t's results go to the kItems positions from t * kItems on.
template <int load_method, int threads, int items, bool is_virtual>
struct TileShape {
  static_assert(load_method == kLoads || !is_virtual, "asynchronous copies go to shared memory");
  static constexpr int kLoadMethod = load_method, kThreads = threads, kItems = items;
  static constexpr bool kVirtual = is_virtual;
  static constexpr int kTileLength = threads * items;

  // Beside the elements there is room for sort_tile's gaps, for merge_serially's reads past a run, to round each slice
  // out to chunks, and to shift the output within a chunk.
  template <class T>
  static constexpr int kElementBytes =
      round_up((kTileLength + threads / 32 + items) * sizeof(T) + threads / 8, kChunk) + (2 * kMaxSlices + 1) * kChunk;
  // The handles of wide elements follow them.
  template <class T>
  static constexpr int kBytes = kElementBytes<T> + (kWide<T> ? kElementBytes<Handle<T>> : 0);
  template <class T>
  static constexpr int kSharedBytes = is_virtual ? 0 : kBytes<T>;
};

// The address of the block's virtual tile, to which a TilePtr is relative.
DEVICE char*& virtual_tile() {
  __shared__ char* memory;
  return memory;
}

// A pointer into a tile that is sure to take one register.
template <class Element, bool is_virtual>
struct TilePtr {
  unsigned address;

  DEVICE TilePtr operator+(int i) const { return {address + i * int(sizeof(Element))}; }
  DEVICE TilePtr plus_bytes(int bytes) const { return {address + bytes}; }
  DEVICE Element& operator[](int i) const {
    unsigned at = (*this + i).address;
    return *(Element*)(is_virtual ? virtual_tile() + at : __cvta_shared_to_generic(at));
  }
  DEVICE bool operator<(TilePtr other) const { return address < other.address; }
  DEVICE bool operator<=(TilePtr other) const { return address <= other.address; }
  DEVICE bool operator!=(TilePtr other) const { return address != other.address; }
};

// The tiles that one launch covers. Virtual tiles go in several launches, which reuse a little `backing` memory.
struct Wave {
  Index first_tile;
  char* backing;

  DEVICE int tile_index() const { return int(first_tile) + blockIdx.x; }

  // Returns the start of the block's tile. The whole block calls this.
  template <class Shape, class T>
  DEVICE TilePtr<Cell<T>, Shape::kVirtual> open_tile() const {
    if constexpr (Shape::kVirtual) {
      if (threadIdx.x == 0) virtual_tile() = backing + Index(blockIdx.x) * Shape::template kBytes<T>;
      __syncthreads();
      return {0};
    } else {
      return {shared_address(dynamic_shared())};
    }
  }
};

}  // namespace warpvec
