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

// LowerBound sets dst[i] to the number of elements of sorted that are less than needles[i]: the first index at
// which that needle could be inserted, as slices.BinarySearch returns. The needles may be in any order. If sorted
// is not sorted by less, each result is some number from 0 to sorted.Len().
//
// dst must be as long as needles and may be it, but may not overlap sorted. The call is refused with
// device.ErrTooLarge unless sorted.Len() fits in an I.
//
// It makes O(log n) comparisons for each needle. For many needles a GPU takes about a twelfth of sorted's size as
// scratch memory.
func LowerBound[T any, I constraints.Integer](
	ex device.Executor, dst iter.Range[I], sorted, needles iter.Range[T], less func(a, b T) bool,
) error {
	return bounds("LowerBound", ex, ranges.Of(dst), ranges.Of(sorted), ranges.Of(needles), byLess(less), false)
}

// UpperBound is [LowerBound] for the last index at which each needle could be inserted: it counts the elements of
// sorted that the needle is not less than.
func UpperBound[T any, I constraints.Integer](
	ex device.Executor, dst iter.Range[I], sorted, needles iter.Range[T], less func(a, b T) bool,
) error {
	return bounds("UpperBound", ex, ranges.Of(dst), ranges.Of(sorted), ranges.Of(needles), byLess(less), true)
}

func bounds[T any, I constraints.Integer](
	name string, ex device.Executor, dst *ranges.View[I], sorted, needles *ranges.View[T], order ordering[T], upper bool,
) error {
	call := ranges.Call{
		Dst: ranges.Nodes{&dst.Node}, Src: ranges.Nodes{&needles.Node}, NoAlias: ranges.Nodes{&sorted.Node},
		Operators: [2]any{order.Func},
	}
	if n := sorted.Len(); int(I(n)) != n {
		call.Refusal = fmt.Errorf("%w: a bound may be %d, which does not fit in %v", errs.TooLarge, n, dst.Element)
	}
	return run(name, ex, call,
		func(p *plan.Plan) { p.Bounds(&dst.Node, &sorted.Node, &needles.Node, order.Comparator, upper) },
		func(*cpu.Scratch) error { return cpu.Bounds(dst, sorted, needles, order.less, upper) })
}
