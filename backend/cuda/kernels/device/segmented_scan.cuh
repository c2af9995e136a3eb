// Scans of segments, in a single pass. The tiles share out the elements and the segments' ends, as those of
// device/segmented_reduce.cuh do.
#pragma once

#include "device/segmented_reduce.cuh"

namespace warpvec {

template <class Dst, class Src, class AllSegments, class Init, class F, class Shape>
struct ScanSegments : SegmentKernel<Dst, Src, AllSegments, Init, F, Shape> {
  DEVICE void run() const {
    Faults* faults = this->pass.faults;
    SegmentTile tile;
    if (!this->find_tile(tile)) return;
    const Stage<Src, Shape, true> values(dynamic_shared(), this->src, tile.from.element, tile.count, false, faults);
    const Mask heads = this->await_with_heads(tile, values);
    for (int i = threadIdx.x; i < tile.ends; i += Shape::kThreads) this->checked_interval(tile, i);

    const Combiner<F> op{this->f, faults};
    GridScan<Shape::kThreads, Sum<typename Src::Value, true>> scan{};
    if (tile.count == 0) {  // A head follows, so the sum is never used.
      scan.tile.heads = 1;
      scan.publish(this->pass.sum_tree, op);
      return;
    }
    scan_tile<Shape>(values.cells, tile.count, heads, this->init, this->pass.sum_tree, op, scan);
    values.write_to(this->dst, tile.from.element, tile.count, faults);
  }
};

}  // namespace warpvec
