// Computes flags for the elements of a tile: selection flags, or the head flags of runs. A rule decides the flag at one
// position. Its kLooksBehind says whether it also reads the position before.
#pragma once

#include "block/stage.cuh"

namespace warpvec {

// Flags the elements that are true.
template <class = void>
struct IsSet {
  static constexpr bool kLooksBehind = false;
  Index unused;

  template <class Tile>
  DEVICE bool operator()(go::Fault& fault, const Tile& tile, int position) const { return tile.load(fault, position); }
};

// Flags the elements for which f is true.
template <class F>
struct Satisfies {
  static constexpr bool kLooksBehind = false;
  F f;

  template <class Tile>
  DEVICE bool operator()(go::Fault& fault, const Tile& tile, int position) const {
    const auto& x = tile.load(fault, position);
    return !fault.site && f(fault, x);
  }
};

// Flags the head of each run of equal elements. Flagged itself flags the range's first element, which has none before
// it.
template <class F>
struct StartsRun {
  static constexpr bool kLooksBehind = true;
  F equal;

  template <class Tile>
  DEVICE bool operator()(go::Fault& fault, const Tile& tile, int position) const {
    const auto& previous = tile.load(fault, position - 1);
    if (fault.site) return true;
    const auto& current = tile.load(fault, position);
    return fault.site || !equal(fault, previous, current);
  }
};

// A range with a rule. `stage` starts to load the block's tile, and `flag` returns the flags of the thread's items.
template <class Range, class Rule>
struct Flagged {
  Range range;
  Rule rule;

  template <class Shape>
  using Tile = Stage<Range, Shape>;

  template <class Shape>
  DEVICE Tile<Shape> stage(char* memory, int count, Faults* faults) const {
    return {memory, range, Shape::begin(), count, Rule::kLooksBehind && blockIdx.x > 0, faults};
  }

  template <class Shape>
  DEVICE Mask flag(const Tile<Shape>& tile, int count, Faults* faults) const {
    const bool starts_range = Rule::kLooksBehind && threadIdx.x == 0 && blockIdx.x == 0;
    return Shape::flag(count, faults, [&](go::Fault& fault, int item) {
      return (item == 0 && starts_range) || rule(fault, tile, Shape::first_position() + item);
    });
  }
};

}  // namespace warpvec
