package algo

import (
	"cmp"
	"fmt"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/bins"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// HistogramEven divides [lo, hi) into counts.Len() bins of equal width, and sets each count to the number of samples
// in its bin. Samples outside the interval, and NaNs, are not counted. lo must be less than hi, and both finite. To
// count a type's largest value too, widen the samples with iter.Map.
//
// Sample x is in bin (x-lo) * counts.Len() / (hi-lo), rounded down. For integers that is exact, whatever their size.
// For floats it is computed in float64, alike on all devices, so a sample within that rounding of an edge may fall
// on either side. One exactly on an edge goes to the bin above, if x-lo and hi-lo need no rounding.
//
// A count that does not fit I fails the call, as a panic would, with device.ErrTooLarge. counts may not overlap src,
// and may have up to 2^31-1 bins. It reads src once. Its scratch memory is a counter a bin, on the CPU for each core.
func HistogramEven[I constraints.Integer, T ops.Number](
	ex device.Executor, counts iter.Range[I], src iter.Range[T], lo, hi T,
) error {
	c, s := ranges.Of(counts), ranges.Of(src)
	even, err := bins.Divide(lo, hi, c.Len())
	call := ranges.Call{Dst: ranges.Nodes{&c.Node}, NoAlias: ranges.Nodes{&s.Node}}
	call.Refusal = cmp.Or(err, checkBins(c.Len()))
	return run("HistogramEven", ex, call,
		func(p *plan.Plan) { p.HistogramEven(&c.Node, &s.Node, even) },
		func(scratch *cpu.Scratch) error { return cpu.HistogramEven(scratch, c, s, even) })
}

// HistogramRange is [HistogramEven] for bins of any width: bin i is [edges[i], edges[i+1]), so there must be one more
// edge than there are counts. Edges may repeat or be infinite. If they decrease, or one is a NaN, the call fails as it
// would on a panic, with device.ErrArgument.
//
// It bisects the edges for each sample, in a copy that takes up to twice their room.
func HistogramRange[I constraints.Integer, T ops.Number](
	ex device.Executor, counts iter.Range[I], src, edges iter.Range[T],
) error {
	c, s, e := ranges.Of(counts), ranges.Of(src), ranges.Of(edges)
	call := ranges.Call{Dst: ranges.Nodes{&c.Node}, NoAlias: ranges.Nodes{&s.Node, &e.Node}, Refusal: checkBins(c.Len())}
	if e.Len()-1 != c.Len() {
		call.Refusal = fmt.Errorf("%w: %d bins with %d edges, not one more", errs.Length, c.Len(), e.Len())
	}
	return run("HistogramRange", ex, call,
		func(p *plan.Plan) { p.HistogramRange(&c.Node, &s.Node, &e.Node) },
		func(scratch *cpu.Scratch) error { return cpu.HistogramRange(scratch, c, s, e) })
}

func checkBins(count int) error {
	if count > bins.Max {
		return fmt.Errorf("%w: %d bins, and a histogram may have %d", errs.TooLarge, count, bins.Max)
	}
	return nil
}
