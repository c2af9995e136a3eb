// A tile is the memory that a block works in: shared memory or, where that is too small, a "virtual" tile in
// global memory. Code on tiles is the same for both.
#pragma once

#include "async_copy.cuh"

namespace warpvec {

constexpr int kMaxSlices = 16;  // Of the input, in one tile.

// How many items go to the tile in one store. An even number of small ones is packed into words, which takes
// fewer registers and less of shared memory's time; slots must then start on a word.
template <class T, int items>
constexpr int kPacking = sizeof(T) <= 2 && items % 2 == 0 ? 4 / sizeof(T) : 1;

// A block's tuning. Thread t's results go to its own kItems adjacent slots of the tile.
template <int engine, int threads, int items, bool is_virtual>
struct TileShape {
  static_assert(engine == kLoads || !is_virtual, "asynchronous copies go to shared memory");
  static constexpr int kEngine = engine, kThreads = threads, kItems = items;
  static constexpr bool kVirtual = is_virtual;
  static constexpr int kSlots = threads * items;

  // The slots; room for sort_tile's gaps and merge_serially's reads past a run; and room to widen each slice to
  // chunks and to shift the slots within one. tileShape.bytes in tuning.go agrees.
  template <class T>
  static constexpr int kBytes = round_up((kSlots + threads / 32 + items) * sizeof(T) + threads / 8, kChunk) +
                                (2 * kMaxSlices + 1) * kChunk;
  template <class T>
  static constexpr int kSharedBytes = is_virtual ? 0 : kBytes<T>;
};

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

// Which tiles a launch covers. Virtual tiles go in several launches, so that a little memory backs them all.
struct Wave {
  Index first_tile;
  char* backing;

  DEVICE int tile_index() const { return int(first_tile) + blockIdx.x; }

  // For the whole block.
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
