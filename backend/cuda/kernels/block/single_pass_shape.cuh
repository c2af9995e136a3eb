// The shape of a tile in a single-pass kernel: a scan, a selection or a reduction of runs. A tile is loaded into shared
// memory, where thread t takes the kItems positions from t * kItems on. kItems is odd, which puts the threads in
// different banks.
#pragma once

#include "base/faults.cuh"

namespace warpvec {

// Larger elements are not copied to shared memory just to be read, since an operator may need little of them.
constexpr int kMaxStagedKeySize = 32;

using Mask = unsigned;  // A bit for each of a thread's items.

// Tile i belongs to block i. `leaves` is the number of contiguous inputs that SinglePass prefetches.
template <int load_method, int threads, int items, int leaves>
struct SinglePassShape {
  static constexpr int kLoadMethod = load_method, kThreads = threads, kItems = items;
  static constexpr int kTileLength = threads * items, kLeaves = leaves;

  static DEVICE Index begin() { return Index(blockIdx.x) * kTileLength; }
  static DEVICE int count(Index n) { return int(min(Index(kTileLength), n - begin())); }
  static DEVICE bool is_last() { return blockIdx.x + 1 == gridDim.x; }
  static DEVICE int first_position() { return threadIdx.x * items; }

  // From here on, `count` is the number of elements in the tile.
  static DEVICE int own_items(int count) { return max(0, min(items, count - first_position())); }
  static DEVICE int busy_threads(int count) { return (count + items - 1) / unsigned(items); }

  template <class F>
  static DEVICE void each_item(int count, F f) {
    if (int own = count - first_position(); own >= items) {
#pragma unroll
      for (int i = 0; i < items; ++i) f(i);
    } else {
#pragma unroll 1
      for (int i = 0; i < own; ++i) f(i);
    }
  }

  // Returns a flag for each of the thread's items, which is set if test(fault, item) holds.
  template <class Test>
  static DEVICE Mask flag(int count, Faults* faults, Test test) {
    Mask mask = 0;
    each_item(count, [&](int i) {
      go::Fault fault;
      if (test(fault, i)) mask |= 1u << i;
      faults->report(fault);
    });
    return mask;
  }
};

}  // namespace warpvec
