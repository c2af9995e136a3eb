// The job for Expand that repeats each key as often as its count says. A unit is an element of the output.
#pragma once

#include "expand.cuh"

namespace warpvec {

template <class Dst, class Keys, class Counts>
struct RepeatKeys {
  using T = typename Keys::Value;
  static constexpr int kGroup = kDense<Dst> && kChunk % sizeof(T) == 0 ? kChunk / sizeof(T) : 1;  // In one store.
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

  template <class Stretch>
  DEVICE void work(go::Fault& fault, const Stretch& s) const {
    int head = 0, body = 0;
    if constexpr (kGroup > 1) {
      head = min(s.count, int(-Address(dst.cells + s.first_unit) % kChunk / sizeof(T)));
      body = (s.count - head) & -kGroup;
      for (int unit = head + threadIdx.x * kGroup, run = 0; unit < head + body && !fault.site;
           unit += s.kThreads * kGroup)
        store_group(fault, s, unit, run);
    }
    for (int i = threadIdx.x, run = 0; i < s.count - body && !fault.site; i += s.kThreads) {
      int unit = i < head ? i : i + body;
      run = s.find(unit, run);
      const T& key = keys.load(fault, s.first_piece + run);
      if (!fault.site) dst.store(fault, s.first_unit + unit, key);
    }
  }

  template <class Stretch>
  DEVICE void store_group(go::Fault& fault, const Stretch& s, int unit, int& run) const {
    Cell<T> group[kGroup];
    run = s.find(unit, run);
    group[0].set(keys.load(fault, s.first_piece + run));
    if (unit + kGroup <= s.ends[run]) {
#pragma unroll
      for (int i = 1; i < kGroup; ++i) group[i] = group[0];
    } else {
#pragma unroll
      for (int i = 1; i < kGroup; ++i) {
        run = s.find(unit + i, run);
        if (!fault.site) group[i].set(keys.load(fault, s.first_piece + run));
      }
    }
    if (!fault.site) *(uint4*)(dst.cells + s.first_unit + unit) = same_bits<uint4>(group);
  }
};

}  // namespace warpvec
