package algo

import (
	"cmp"
	"fmt"
	"math/bits"
	"reflect"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// TopK sets dst to the first k = dst.Len() elements of src's stable sort by less, in order: the smallest with
// ops.Less, and the largest with ops.Greater. dst may not be longer than src, nor overlap it. src does not change.
// less must be a strict weak order, as for [MergeSort].
//
// Whatever the order of src, it costs one read of src and two sorts of about sqrt(n*k) elements, with scratch memory
// for those. If k is more than a few percent of n, or on a GPU if src is short, it may sort a copy of all of src. A GPU
// sorts only the k results if less compares one number for each element, as a.Score > b.Score does.
func TopK[T any](ex device.Executor, dst, src iter.Range[T], less func(a, b T) bool) error {
	d, s := ranges.Of(dst), ranges.Of(src)
	order := byLess(less)
	call := ranges.Call{Dst: ranges.Nodes{&d.Node}, NoAlias: ranges.Nodes{&s.Node}, Operators: [2]any{order.Func}}
	if d.Len() > s.Len() {
		call.Refusal = fmt.Errorf("%w: the destination has %d elements, and the source only %d",
			errs.Length, d.Len(), s.Len())
	}
	return run("TopK", ex, call,
		func(p *plan.Plan) {
			p.TopK(&d.Node, &s.Node, order.Comparator, reflect.TypeFor[iter.Pair[T, uint32]]())
		},
		func(scratch *cpu.Scratch) error { return cpu.TopK(scratch, d, s, order.less) })
}

// SegmentedTopK is [TopK] of each segment of src. The results of segment i go to dst[i*k:(i+1)*k], so dst has k elements
// for each segment. Where a segment has fewer than k, the rest of those do not change. There must be at least one offset,
// and dst may overlap neither them nor src.
//
// It sorts a copy of src as [SegmentedSort] does, and takes scratch memory for that copy too.
func SegmentedTopK[T any, I constraints.Integer](
	ex device.Executor, dst, src iter.Range[T], offsets iter.Range[I], k int, less func(a, b T) bool,
) error {
	out, in, bounds := ranges.Of(dst), ranges.Of(src), ranges.Of(offsets)
	segments, order := max(0, bounds.Len()-1), byLess(less)
	call := ranges.Call{
		Dst: ranges.Nodes{&out.Node}, NoAlias: ranges.Nodes{&in.Node, &bounds.Node}, Operators: [2]any{order.Func},
		Partial: true, Refusal: cmp.Or(ranges.CheckLength(k), checkHasOffsets(&bounds.Node)),
	}
	if high, low := bits.Mul(uint(segments), uint(k)); call.Refusal == nil && (high != 0 || low != uint(out.Len())) {
		call.Refusal = fmt.Errorf("%w: the destination has %d elements, and must have %d for each of %d segments",
			errs.Length, out.Len(), k, segments)
	}

	// The start of each sorted segment is a piece to copy, as in CopyRanges.
	begins := iter.Take(offsets, segments)
	tos, froms := ranges.Of(iter.Tabulate(segments, ops.Bind(k, ops.Multiplies[int]))), ranges.Of(iter.Map(begins, convert[int, I]))
	lengths := ranges.Of(iter.Map(iter.Zip(begins, iter.Slice(offsets, bounds.Len()-segments, bounds.Len())), ops.Bind(k, lengthUpTo[I])))
	return run("SegmentedTopK", ex, call,
		func(p *plan.Plan) {
			p.SegmentedTopK(&out.Node, &in.Node, &bounds.Node, order.Comparator, [3]*ranges.Node{&tos.Node, &froms.Node, &lengths.Node})
		},
		func(s *cpu.Scratch) error {
			sorted, err := cpu.SortedSegments(s, in, bounds, order.less)
			if err != nil {
				return err
			}
			return cpu.CopyRanges(s, out, sorted, tos, froms, lengths)
		})
}

func lengthUpTo[I constraints.Integer](most int, segment iter.Pair[I, I]) int {
	return min(most, int(segment.Second)-int(segment.First))
}
