// Select, Unique and the partitions, each in one pass over memory.
#pragma once

#include "compact.cuh"

namespace warpvec {

// Copies the marked keys and the values beside them, and stores their number.
template <class KeyOutput, class ValueOutput, class Keys, class Values, class Shape>
struct Select {
  using KeyTile = typename Keys::template Tile<Shape>;
  using ValueTile = Stage<Values, Shape>;
  static constexpr int kSharedBytes = KeyTile::kBytes + ValueTile::kBytes + SlotList<Shape>::kBytes;

  KeyOutput key_output;
  ValueOutput value_output;
  Keys keys;
  Values values;
  Index* total;
  Sweep<Shape::kLeaves> sweep;

  DEVICE void run() const {
    Faults* faults = sweep.faults;
    const int count = Shape::count(sweep.n);
    KeyTile key_tile = keys.template stage<Shape>(dynamic_shared(), count, faults);
    ValueTile value_tile(dynamic_shared() + KeyTile::kBytes, values, Shape::begin(), count, false, faults);
    SlotList<Shape> list(dynamic_shared() + KeyTile::kBytes + ValueTile::kBytes);
    sweep.prefetch(Shape::begin(), count);
    await_stages(key_tile, value_tile);

    Mask marks = keys.template mark<Shape>(key_tile, count, faults);
    GridScan<Shape::kThreads, Counts<1>> scan{};
    scan.in_tile.of[0] = __popc(marks);
    scan.start(sweep.tree, Shape::kThreads, AddCounts{});
    list.add(marks, threadIdx.x > 0 ? int(scan.in_tile.of[0]) : 0);
    scan.finish(sweep.tree, AddCounts{});

    Index first = scan.earlier.of[0];
    int marked = int(scan.tile.of[0]);
    key_output.copy(first, marked, faults, key_tile, list);
    value_output.copy(first, marked, faults, value_tile, list);
    if (Shape::is_last() && threadIdx.x == 0) *total = first + marked;
  }
};

// Sends each element to the first part whose rule it meets, or else to the last part, and stores the parts' sizes.
// With two parts, the second rule and the middle output are Absent.
template <class FirstOutput, class MiddleOutput, class LastOutput, class Src, class FirstRule, class MiddleRule,
          class Shape>
struct Split {
  static constexpr int kRules = 1 + kPresent<MiddleRule>;
  using Tile = Stage<Src, Shape>;
  static constexpr int kSharedBytes = Tile::kBytes + SlotList<Shape>::kBytes;

  FirstOutput first_output;
  MiddleOutput middle_output;
  LastOutput last_output;
  Src src;
  FirstRule first_rule;
  MiddleRule middle_rule;
  const Index* known_sizes;  // If not null, the outputs are one range, and each part follows the one before.
  Index* sizes;
  Sweep<Shape::kLeaves> sweep;

  DEVICE void run() const {
    Faults* faults = sweep.faults;
    const int count = Shape::count(sweep.n);
    Tile tile(dynamic_shared(), src, Shape::begin(), count, false, faults);
    SlotList<Shape> list(dynamic_shared() + Tile::kBytes);
    Index starts[kRules + 1] = {};
#pragma unroll
    for (int part = 0; part < kRules; ++part) starts[part + 1] = known_sizes ? starts[part] + known_sizes[part] : 0;
    sweep.prefetch(Shape::begin(), count);
    await_stages(tile);

    Mask marks[kRules + 1];
    marks[0] = Shape::mark(count, faults, [&](go::Fault& fault, int slot) { return first_rule(fault, tile, slot); });
    if constexpr (kRules == 2)
      marks[1] = Shape::mark(count, faults, [&](go::Fault& fault, int slot) {
        return !(marks[0] >> (slot - Shape::first_slot()) & 1) && middle_rule(fault, tile, slot);
      });
    marks[kRules] = ((1u << Shape::own_items(count)) - 1) & ~(marks[0] | marks[kRules - 1]);

    GridScan<Shape::kThreads, Counts<kRules>> scan{};
#pragma unroll
    for (int part = 0; part < kRules; ++part) scan.in_tile.of[part] = __popc(marks[part]);
    scan.start(sweep.tree, Shape::kThreads, AddCounts{});
    if (threadIdx.x == 0) scan.in_tile = {};
    const bool writes = first_output.length | middle_output.length | last_output.length;
    if (!writes && !Shape::is_last()) return;

    // The last part has whatever the others have not.
    auto size = [](const Counts<kRules>& counts, int part, Index all) {
      return part < kRules ? counts.of[part] : all - counts.of[0] - (kRules == 2 ? counts.of[kRules - 1] : 0);
    };
    int ranks[kRules + 2] = {};  // Where each part starts in the list.
#pragma unroll
    for (int part = 0; part <= kRules; ++part) {
      list.add(marks[part], ranks[part] + int(size(scan.in_tile, part, Shape::first_slot())));
      ranks[part + 1] = ranks[part] + int(size(scan.tile, part, count));
    }
    scan.finish(sweep.tree, AddCounts{});

    auto write = [&](const auto& output, int part) {
      Index earlier = size(scan.earlier, part, Shape::begin());
      int own = ranks[part + 1] - ranks[part];
      output.copy(starts[part] + earlier, own, faults, tile, list, ranks[part]);
      if (Shape::is_last() && threadIdx.x == 0) sizes[part] = earlier + own;
    };
    write(first_output, 0);
    if constexpr (kRules == 2) write(middle_output, 1);
    write(last_output, kRules);
  }
};

}  // namespace warpvec
