// Scans in a single pass: inclusive or exclusive, and plain or by key.
#pragma once

#include "block/flags.cuh"
#include "grid/single_pass.cuh"

namespace warpvec {

// Scans a tile of at least one element in place, continuing from the earlier tiles. The scan restarts at each of the
// thread's `heads`, which must include the grid's first element. If there is an `init`, the scan is exclusive.
template <class Shape, class T, bool keyed, class Init, class Op>
DEVICE void scan_tile(Cell<T>* tile, int count, Mask heads, const Init& init, SumTree tree, Op op,
                      GridScan<Shape::kThreads, Sum<T, keyed>>& scan) {
  constexpr bool kExclusive = kPresent<Init>;
  Cell<T>* items = tile + Shape::first_position();
  Cell<T> start, item;
  if constexpr (kExclusive) load_cell(start, init, 0, op.faults);
  auto is_head = [&](int i) { return (keyed || i == 0) && heads >> i & 1; };

  // Sum the thread's items, and scan those sums over the grid.
  Cell<T>& own = scan.in_tile.value;
  Shape::each_item(count, [&](int i) {
    item = items[i];
    if (kExclusive && is_head(i)) op(own, start, item);
    else if (i == 0 || is_head(i)) own = item;
    else op(own, own, item);
  });
  if constexpr (keyed) scan.in_tile.heads = heads;
  scan.start(tree, Shape::busy_threads(count), op);
  if constexpr (keyed) scan.finish_run(tree, op);
  else scan.finish(tree, op);

  // Scan the thread's items, starting from the sum of all that precede them.
  if (Shape::first_position() >= count) return;
  Sum<T, keyed> before;
  scan.all_before(before, op);
  Cell<T>& sum = before.value;
  Shape::each_item(count, [&](int i) {
    item = items[i];
    if constexpr (kExclusive) {
      if (is_head(i)) sum = start;
      items[i] = sum;
      op(sum, sum, item);
    } else {
      if (is_head(i)) sum = item;
      else op(sum, sum, item);
      items[i] = sum;
    }
  });
}

// These two reduce the runs of a tile of at least one element. Each head is replaced by the sum of the run before it. The
// first publishes the tile's sum, which is all that a tile must do if no run ends in it. The second waits for earlier tiles.

template <class Shape, class T, class Op>
DEVICE void start_runs(Cell<T>* tile, int count, Mask heads, SumTree tree, Op op,
                       GridScan<Shape::kThreads, Sum<T, true>>& scan) {
  Cell<T>* items = tile + Shape::first_position();
  Cell<T> item;
  Cell<T>& own = scan.in_tile.value;
  Shape::each_item(count, [&](int i) {
    item = items[i];
    if (i > 0 && heads >> i & 1) items[i] = own;
    if (i == 0 || heads >> i & 1) own = item;
    else op(own, own, item);
  });
  scan.in_tile.heads = heads;
  scan.start(tree, Shape::busy_threads(count), op);
}

template <class Shape, class T, class Op>
DEVICE void finish_runs(Cell<T>* tile, Mask heads, SumTree tree, Op op, GridScan<Shape::kThreads, Sum<T, true>>& scan) {
  Cell<T>* items = tile + Shape::first_position();
  scan.finish_run(tree, op);

  // Only the run before a thread's first head began in another thread.
  if (!heads) return;
  Sum<T, true> before;
  scan.all_before(before, op);
  if (int i = lowest_bit(heads); i > 0) op(items[i], before.value, items[i]);
  else items[0] = before.value;
}

// Keys is a Flagged range. In a plain scan its range is Absent.
template <class Dst, class Src, class Keys, class Init, class F, class Shape>
struct Scan {
  static constexpr bool kKeyed = kPresent<decltype(Keys::range)>;
  using Values = Stage<Src, Shape, true>;
  static constexpr int kSharedBytes = Values::kBytes + Keys::template Tile<Shape>::kBytes;

  Dst dst;
  Src src;
  Keys keys;
  Init init;
  F f;
  SinglePass<Shape::kLeaves> pass;

  DEVICE void run() const {
    // Load the tile.
    Faults* faults = pass.faults;
    const int count = Shape::count(pass.n);
    Values values(dynamic_shared(), src, Shape::begin(), count, false, faults);
    auto key_tile = keys.template stage<Shape>(dynamic_shared() + Values::kBytes, count, faults);
    pass.fetch_ahead(Shape::begin(), count);
    pass.clear_stale();
    await_stages(values, key_tile);

    // Scan it in place.
    Mask heads = blockIdx.x == 0 && threadIdx.x == 0;
    if constexpr (kKeyed) heads = keys.template flag<Shape>(key_tile, count, faults);
    GridScan<Shape::kThreads, Sum<typename Src::Value, kKeyed>> scan{};
    scan_tile<Shape>(values.cells, count, heads, init, pass.sum_tree, Combiner<F>{f, faults}, scan);

    values.write_to(dst, Shape::begin(), count, faults);
  }
};

}  // namespace warpvec
