// For2D, For3D and ForEachInSegments. A plain For is a Transform.
#pragma once

#include "device/expand.cuh"

namespace warpvec {

// Each thread takes up to `rows` adjacent rows at one x, so that a stencil finds the rows above it in the cache. Threads
// are numbered along x, then along y and then along z, with no gap at the end of a row, so any width keeps a warp busy.
//
// Where the threads can be counted in 31 bits, so is all else, and the compiler sees that in the operator too.
template <class F, int dimensions, int index_bytes>
struct ForGrid {
  static constexpr int kSharedBytes = 0;
  using Count = Unsigned<index_bytes>;
  F f;
  Faults* faults;
  Index width, height, rows;
  Index strips;  // How many threads share a column.
  Index threads;

  static DEVICE Index coordinate(Count count) { return count & Count(-1) >> 1; }

  DEVICE void run() const {
    const Count thread = Count(blockIdx.x) * blockDim.x + threadIdx.x;
    if (thread >= Count(threads)) return;
    const Count x = thread % Count(width), row = thread / Count(width);
    const Count z = dimensions == 3 ? row / Count(strips) : 0;
    const Count first = (row - z * Count(strips)) * Count(rows);
    const Count end = min(first + Count(rows), Count(height));
    go::Fault fault;
#pragma unroll 1
    for (Count y = first; y < end && !fault.site; ++y) {
      if constexpr (dimensions == 2) f(fault, coordinate(x), coordinate(y));
      else f(fault, coordinate(x), coordinate(y), coordinate(z));
    }
    faults->report(fault);
  }
};

// The job for Expand that calls f(segment, i). A piece is a segment, and a unit is one call.
template <class Offsets, class F>
struct VisitSegments {
  static constexpr int kShortUnits = 0;
  struct Piece {
    Units units;
    Index begin;
  };
  using Placed = Index;  // The i that the portion's unit 0 would have in the segment.
  Offsets offsets;
  Index count;  // The number of segments. If that is 0, there is still one piece, which checks the one offset.
  F f;

  DEVICE Piece piece(go::Fault& fault, Index segment) const {
    const Index begin = Index(offsets.load(fault, segment));
    const Index end = fault.site ? 0 : Index(offsets.load(fault, min(segment + 1, count)));
    if (!fault.site && (begin < 0 || end < begin)) fault.site = kBadOffsetsSite;
    return {Units(end) - Units(begin), begin};
  }
  DEVICE Placed place(Piece piece, Index first) const { return piece.begin - first; }

  template <class AnyPortion>
  DEVICE void work(go::Fault& fault, const AnyPortion& portion) const {
#pragma unroll 1
    for (int unit = threadIdx.x, segment = 0; unit < portion.count && !fault.site; unit += portion.kThreads) {
      segment = portion.find(unit, segment);
      f(fault, portion.first_piece + segment, portion.placed[segment] + unit);
    }
  }
};

}  // namespace warpvec
