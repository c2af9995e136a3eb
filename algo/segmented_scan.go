package algo

import (
	"fmt"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// SegmentedInclusiveScan is [InclusiveScan] of each segment. dst and src must be equally long, and may be the same.
// Elements of dst outside the segments do not change. There must be at least one offset, and they may not overlap dst.
// Its cost follows the number of elements and of segments, however uneven those are.
func SegmentedInclusiveScan[T any, I constraints.Integer](
	ex device.Executor, dst, src iter.Range[T], offsets iter.Range[I], op func(a, b T) T,
) error {
	return segmentedScan("SegmentedInclusiveScan", ex, dst, src, offsets, nil, op)
}

// SegmentedExclusiveScan is [SegmentedInclusiveScan] for [ExclusiveScan]: each segment starts from init.
func SegmentedExclusiveScan[T any, I constraints.Integer](
	ex device.Executor, dst, src iter.Range[T], offsets iter.Range[I], init T, op func(a, b T) T,
) error {
	return segmentedScan("SegmentedExclusiveScan", ex, dst, src, offsets, &init, op)
}

func segmentedScan[T any, I constraints.Integer](
	name string, ex device.Executor, dst, src iter.Range[T], offsets iter.Range[I], init *T, op func(a, b T) T,
) error {
	out, in, bounds := ranges.Of(dst), ranges.Of(src), ranges.Of(offsets)
	call := ranges.Call{
		Dst: ranges.Nodes{&out.Node}, Src: ranges.Nodes{&in.Node}, NoAlias: ranges.Nodes{&bounds.Node},
		Operators: [2]any{op}, Partial: true, Refusal: checkHasOffsets(&bounds.Node),
	}
	return run(name, ex, call,
		func(p *plan.Plan) { p.SegmentedScan(&out.Node, &in.Node, &bounds.Node, foldOf(init, op)) },
		func(s *cpu.Scratch) error { return cpu.SegmentedScan(s, out, in, bounds, init, op) })
}

func checkHasOffsets(offsets *ranges.Node) error {
	if offsets.Len() == 0 {
		return fmt.Errorf("%w: there are no offsets, and there must be one more than segments", errs.Length)
	}
	return nil
}
