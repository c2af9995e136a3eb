// RunLengthEncode and ReduceByKey, in a single pass. A run's key is written by the tile that holds its head. Its value
// is written by the tile that holds the next head, or by the last tile if there is none.
#pragma once

#include "block/compact.cuh"
#include "device/scan.cuh"

namespace warpvec {

// The heads of runs in a tile.
template <class Shape>
struct Heads {
  Mask own;   // The thread's head flags.
  int count;  // How many heads the whole tile has.
  PositionList<Shape> list;
};

// A measure says what a run's value is. Its Tile has two functions. `measure` scans the grid, calls `meanwhile` before
// it waits for earlier tiles, and ends with a barrier. After that, `before` returns the value of the run that ends just
// before the head with the given rank and position.

// The measure that gives a run's length, as a Count.
template <class Count>
struct Lengths {
  Index unused;

  struct Plus {
    DEVICE Index operator()(go::Fault&, Index a, Index b) const { return a + b; }
  };

  template <class Shape>
  struct Tile : Stage<Absent<>, Shape> {
    GridScan<Shape::kThreads, Sum<Index, true>> scan{};

    DEVICE Tile(char* memory, const Lengths&, int count, Faults* faults)
        : Stage<Absent<>, Shape>(memory, {}, 0, count, false, faults) {}

    template <class Work>
    DEVICE void measure(const Lengths&, Heads<Shape> heads, int count, SumTree tree, Faults* faults, Work meanwhile) {
      Plus plus;
      Combiner<Plus> op{plus, faults};
      __syncthreads();
      scan.tile.value.set(count - (heads.count > 0 ? heads.list[heads.count - 1] : 0));
      scan.tile.heads = heads.count;
      scan.publish(tree, op);
      meanwhile();
      scan.finish_run(tree, op);
    }

    DEVICE Count before(go::Fault& fault, int rank, int position, PositionList<Shape> list) const {
      Index length = rank > 0 ? position - list[rank - 1] : scan.earlier.value.get() + position;
      if (Index(Count(length)) != length) fault.site = kCountOverflowSite;
      return Count(length);
    }
  };
};

// The measure that gives the sum of a run's values.
template <class Values, class F>
struct Totals {
  using T = typename Values::Value;
  Values values;
  F f;

  template <class Shape>
  struct Tile : Stage<Values, Shape, true> {
    GridScan<Shape::kThreads, Sum<T, true>> scan{};

    DEVICE Tile(char* memory, const Totals& of, int count, Faults* faults)
        : Stage<Values, Shape, true>(memory, of.values, Shape::begin(), count, false, faults) {}

    template <class Work>
    DEVICE void measure(const Totals& of, Heads<Shape> heads, int count, SumTree tree, Faults* faults, Work meanwhile) {
      Combiner<F> op{of.f, faults};
      start_runs<Shape>(this->cells, count, heads.own, tree, op, scan);
      meanwhile();
      finish_runs<Shape>(this->cells, heads.own, tree, op, scan);
      if (Shape::is_last() && threadIdx.x == 0) {  // A tile has room for one element past its end.
        Sum<T, true> all;
        scan.through_tile(all, op);
        this->cells[count] = all.value;
      }
      __syncthreads();
    }

    DEVICE decltype(auto) before(go::Fault& fault, int, int position, PositionList<Shape>) const {
      return this->load(fault, position);
    }
  };
};

template <class KeyOutput, class ValueOutput, class Keys, class Measure, class Shape>
struct Runs {
  using KeyTile = typename Keys::template Tile<Shape>;
  using ValueTile = typename Measure::template Tile<Shape>;
  static constexpr int kSharedBytes = KeyTile::kBytes + ValueTile::kBytes + PositionList<Shape>::kBytes;

  KeyOutput key_output;
  ValueOutput value_output;
  Keys keys;
  Measure measure;
  Index* total;
  SinglePass<Shape::kLeaves> pass;

  DEVICE void run() const {
    Faults* faults = pass.faults;
    if (pass.n == 0) {
      *total = 0;
      return;
    }

    // Load the tile.
    const int count = Shape::count(pass.n);
    KeyTile key_tile = keys.template stage<Shape>(dynamic_shared(), count, faults);
    ValueTile values(dynamic_shared() + KeyTile::kBytes, measure, count, faults);
    PositionList<Shape> list(dynamic_shared() + KeyTile::kBytes + ValueTile::kBytes);
    pass.fetch_ahead(Shape::begin(), count);
    pass.clear_stale();
    await_stages(key_tile, values);

    // Find the heads, count them over the grid, and measure their runs.
    const Mask flags = keys.template flag<Shape>(key_tile, count, faults);
    GridCount<Shape::kThreads> counts;
    counts.count_tile(__popc(flags));
    counts.publish(pass.count_tree);
    list.add(flags, counts.before_thread());
    const int heads = counts.in_tile();
    values.measure(measure, {flags, heads, list}, count, pass.sum_tree, faults,
                   [&] { counts.look_back(pass.count_tree); });

    // Store each head's key, and the value of the run before it.
    const Index first = counts.before_tile();
    key_output.copy(first, heads, faults, key_tile, list);
    value_output.template write<Shape>(
        first - 1, heads + Shape::is_last(), faults, [&](go::Fault& fault, int rank) -> decltype(auto) {
          return values.before(fault, rank, rank < heads ? list[rank] : count, list);
        });
    if (Shape::is_last() && threadIdx.x == 0) *total = first + heads;
  }
};

}  // namespace warpvec
