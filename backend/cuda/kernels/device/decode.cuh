// RunLengthDecode: the job for Expand that repeats each key as often as its count says. A piece is a run, and a unit is
// an element of the output.
#pragma once

#include "device/expand.cuh"

namespace warpvec {

template <class Dst, class Keys, class Counts>
struct RepeatKeys {
  using T = typename Keys::Value;
  // How many elements go in one store.
  static constexpr int kGroup = kDense<Dst> && kChunk % sizeof(T) == 0 ? kChunk / sizeof(T) : 1;
  static constexpr int kShortUnits = 0;
  struct Piece {
    Units units;
  };
  struct Placed {};
  Dst dst;
  Keys keys;
  Counts counts;

  DEVICE Piece piece(go::Fault& fault, Index i) const {
    auto count = counts.load(fault, i);
    if (!fault.site && count < decltype(count)(1) && count != 0) fault.site = kNegativeCountSite;
    return {Units(count)};
  }
  DEVICE Placed place(Piece, Index) const { return {}; }

  template <class AnyPortion>
  DEVICE void work(go::Fault& fault, const AnyPortion& portion) const {
    // The body is written in whole chunks, and the elements before and after it one at a time.
    int head = 0, body = 0;
    if constexpr (kGroup > 1) {
      head = min(portion.count, int(-Address(dst.cells + portion.first_unit) % kChunk / sizeof(T)));
      body = (portion.count - head) & -kGroup;
      for (int unit = head + threadIdx.x * kGroup, run = 0; unit < head + body && !fault.site;
           unit += portion.kThreads * kGroup)
        store_group(fault, portion, unit, run);
    }
    for (int i = threadIdx.x, run = 0; i < portion.count - body && !fault.site; i += portion.kThreads) {
      int unit = i < head ? i : i + body;
      run = portion.find(unit, run);
      const T& key = keys.load(fault, portion.first_piece + run);
      if (!fault.site) dst.store(fault, portion.first_unit + unit, key);
    }
  }

  template <class AnyPortion>
  DEVICE void store_group(go::Fault& fault, const AnyPortion& portion, int unit, int& run) const {
    Cell<T> group[kGroup];
    run = portion.find(unit, run);
    group[0].set(keys.load(fault, portion.first_piece + run));
    if (unit + kGroup <= portion.ends[run]) {
#pragma unroll
      for (int i = 1; i < kGroup; ++i) group[i] = group[0];
    } else {
#pragma unroll
      for (int i = 1; i < kGroup; ++i) {
        run = portion.find(unit + i, run);
        if (!fault.site) group[i].set(keys.load(fault, portion.first_piece + run));
      }
    }
    if (!fault.site) *(uint4*)(dst.cells + portion.first_unit + unit) = same_bits<uint4>(group);
  }
};

}  // namespace warpvec
