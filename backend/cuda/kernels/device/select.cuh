// Select, Unique, Partition and Split, each in a single pass: load a tile, flag its elements, count the flags over the
// grid, and store the flagged elements.
#pragma once

#include "block/compact.cuh"
#include "grid/single_pass.cuh"

namespace warpvec {

// Copies the flagged keys and their values, and stores how many there are.
template <class KeyOutput, class ValueOutput, class Keys, class Values, class Shape>
struct Select {
  using KeyTile = typename Keys::template Tile<Shape>;
  using ValueTile = Stage<Values, Shape>;
  static constexpr int kSharedBytes = KeyTile::kBytes + ValueTile::kBytes + PositionList<Shape>::kBytes;

  KeyOutput key_output;
  ValueOutput value_output;
  Keys keys;
  Values values;
  Index* total;
  SinglePass<Shape::kLeaves> pass;

  DEVICE void run() const {
    // Load the tile.
    Faults* faults = pass.faults;
    const int count = Shape::count(pass.n);
    KeyTile key_tile = keys.template stage<Shape>(dynamic_shared(), count, faults);
    ValueTile value_tile(dynamic_shared() + KeyTile::kBytes, values, Shape::begin(), count, false, faults);
    PositionList<Shape> list(dynamic_shared() + KeyTile::kBytes + ValueTile::kBytes);
    pass.fetch_ahead(Shape::begin(), count);
    pass.clear_stale();
    await_stages(key_tile, value_tile);

    // List the flagged elements, and count them over the grid.
    Mask flags = keys.template flag<Shape>(key_tile, count, faults);
    GridCount<Shape::kThreads> counts;
    counts.count_tile(__popc(flags));
    counts.publish(pass.count_tree);
    list.add(flags, counts.before_thread());
    counts.look_back(pass.count_tree);
    __syncthreads();

    // Store them after those of the earlier tiles.
    Index first = counts.before_tile();
    int flagged = counts.in_tile();
    key_output.copy(first, flagged, faults, key_tile, list);
    value_output.copy(first, flagged, faults, value_tile, list);
    if (Shape::is_last() && threadIdx.x == 0) *total = first + flagged;
  }
};

// Sends each element to the first part whose rule it meets, or else to the last part, and stores the parts' sizes.
// With two parts, the second rule and the middle output are Absent.
//
// If the parts are `joined`, the outputs are all one range, in which each part follows the one before. The grid then has
// two rows. The first, which a GPU starts first, only counts. From all its counts the second learns where each part starts.
template <class FirstOutput, class MiddleOutput, class LastOutput, class Src, class FirstRule, class MiddleRule,
          bool joined, class Shape>
struct Split {
  static constexpr int kRules = 1 + kPresent<MiddleRule>;
  using Tile = Stage<Src, Shape>;
  static constexpr int kSharedBytes = Tile::kBytes + PositionList<Shape>::kBytes;

  FirstOutput first_output;
  MiddleOutput middle_output;
  LastOutput last_output;
  Src src;
  FirstRule first_rule;
  MiddleRule middle_rule;
  Index* sizes;
  SinglePass<Shape::kLeaves> pass;

  DEVICE void run() const {
    // Load the tile.
    Faults* faults = pass.faults;
    const int count = Shape::count(pass.n);
    Tile tile(dynamic_shared(), src, Shape::begin(), count, false, faults);
    PositionList<Shape> list(dynamic_shared() + Tile::kBytes);
    pass.fetch_ahead(Shape::begin(), count);
    pass.clear_stale();
    await_stages(tile);

    // Flag the elements of each part.
    Mask flags[kRules + 1];
    flags[0] = Shape::flag(count, faults, [&](go::Fault& fault, int item) {
      return first_rule(fault, tile, Shape::first_position() + item);
    });
    if constexpr (kRules == 2)
      flags[1] = Shape::flag(count, faults, [&](go::Fault& fault, int item) {
        return !(flags[0] >> item & 1) && middle_rule(fault, tile, Shape::first_position() + item);
      });
    flags[kRules] = ((1u << Shape::own_items(count)) - 1) & ~(flags[0] | flags[kRules - 1]);

    // List them part by part, and count them over the grid.
    GridCount<Shape::kThreads, kRules> counts;
    counts.count_tile(__popc(flags[0]), kRules == 2 ? __popc(flags[1]) : 0);
    if constexpr (!joined) counts.publish(pass.count_tree);
    else if (blockIdx.y == 0) return counts.publish(pass.count_tree, gridDim.x);
    const bool writes = first_output.length | middle_output.length | last_output.length;
    if (!writes && !Shape::is_last()) return;

    int ranks[kRules + 2] = {};  // Where each part starts in the list.
#pragma unroll
    for (int part = 0; part <= kRules; ++part) {
      int before = size(part, Shape::first_position(), [&](int kind) { return counts.before_thread(kind); });
      list.add(flags[part], ranks[part] + before);
      ranks[part + 1] = ranks[part] + size(part, count, [&](int kind) { return counts.in_tile(kind); });
    }
    counts.look_back(pass.count_tree);
    if constexpr (joined) counts.look_at_row(pass.count_tree);
    __syncthreads();

    // Store each part's elements after those of the earlier tiles.
    Index start = 0;
    auto write = [&](const auto& output, int part) {
      Index earlier = size(part, Shape::begin(), [&](int kind) { return counts.before_tile(kind); });
      int own = ranks[part + 1] - ranks[part];
      output.copy(start + earlier, own, faults, tile, list, ranks[part]);
      if (joined && part < kRules) start += counts.in_row(part);
      if (Shape::is_last() && threadIdx.x == 0) sizes[part] = earlier + own;
    };
    write(first_output, 0);
    if constexpr (kRules == 2) write(middle_output, 1);
    write(last_output, kRules);
  }

  // Returns how many of `all` elements are in a part. The last part has those that the others do not.
  template <class Count, class Counted>
  static DEVICE Count size(int part, Count all, Counted counted) {
    return part < kRules ? counted(part) : all - counted(0) - (kRules == 2 ? counted(1) : 0);
  }
};

}  // namespace warpvec
