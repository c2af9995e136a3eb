// Compaction: writes the flagged elements of a tile side by side. Their positions are listed first, and each element
// then goes straight from the tile to its destination. So the work is the same for any size of element and any number
// of columns.
#pragma once

#include "block/flags.cuh"
#include "block/gather.cuh"

namespace warpvec {

// The positions of a tile's flagged elements, in order, in shared memory.
template <class Shape>
struct PositionList {
  static constexpr int kBytes = round_up(Shape::kTileLength * sizeof(short), kLine);
  unsigned short* positions;

  DEVICE explicit PositionList(char* memory) : positions((unsigned short*)memory) {}
  DEVICE int operator[](int rank) const { return positions[rank]; }

  // Lists the thread's flagged items, from entry `rank` on.
  DEVICE void add(Mask flags, int rank) const {
    for (unsigned short* at = positions + rank + __popc(flags); flags;) {
      int item = highest_bit(flags);
      *--at = Shape::first_position() + item;
      flags ^= 1u << item;
    }
  }
};

// Whether a warp's stores would scatter over too many sectors if each lane stored an element.
template <class Range>
constexpr bool kScatters = false;
template <class T>
constexpr bool kScatters<Dense<T>> = sizeof(T) > kChunk && sizeof(T) > 3 * alignment_for(sizeof(T));

// A destination of limited length. Results that lie past its end are dropped.
template <class Range>
struct Output {
  Range range;
  Index length;

  // The whole block sets range[first + j] = result(fault, j) for each j below `count`. `first` may be -1, and result 0
  // is then dropped.
  template <class Shape, class Result>
  DEVICE void write(Index first, int count, Faults* faults, Result result) const {
    if constexpr (kPresent<Range>) {
      count = room(first, count);
      int j = threadIdx.x - int(first & (kWarpSize - 1));  // This makes a warp's stores start on a cache line.
      if (j < (first < 0)) j += Shape::kThreads;
#pragma unroll 1
      for (; j < count; j += Shape::kThreads) {
        go::Fault fault;
        const auto& value = result(fault, j);
        if (!fault.site) range.store(fault, first + j, value);
        faults->report(fault);
      }
    }
  }

  // Like write, for the elements of a tile that are listed from entry `rank` on.
  template <class Shape, class Tile>
  DEVICE void copy(Index first, int count, Faults* faults, const Tile& tile, PositionList<Shape> list,
                   int rank = 0) const {
    if constexpr (kDense<Range> && Tile::kInMemory && kScatters<Range>)
      gather_cells<Shape::kThreads>(range.cells + first, room(first, count),
                                    [&](int j) { return tile.first_cell() + list[rank + j]; });
    else if constexpr (kPresent<Range>)
      write<Shape>(first, count, faults,
                   [&](go::Fault& fault, int j) -> decltype(auto) { return tile.load(fault, list[rank + j]); });
  }

  DEVICE int room(Index first, int count) const { return int(max(Index(0), min(Index(count), length - first))); }
};

}  // namespace warpvec
