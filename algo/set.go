package algo

import (
	"fmt"
	"math"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// SetUnion writes the elements that are in a or in b to dst, in order, and returns their number. a and b must be
// sorted by less, and two elements are equal if neither is less than the other.
//
// The set operations treat repeated elements as those of C++ do. If a has m equal elements and b has n that equal
// them, the first min(m, n) of each pair off in order. The union has all m from a, and then those from b that are
// left without a partner.
//
// dst may have any length, as the package describes, and may overlap neither source. If an input is not sorted, or
// less is no strict weak order, dst gets some of the elements, or the call fails with device.ErrComparator.
//
// It makes O(n) comparisons, and waits. It takes next to no scratch memory on a GPU, and on the CPU up to the size
// of both sources.
func SetUnion[T any](ex device.Executor, dst, a, b iter.Range[T], less func(a, b T) bool) (int, error) {
	return setOperation("SetUnion", ex, dst, a, b, byLess(less), ranges.Keep{OnlyA: true, OnlyB: true, Pairs: true})
}

// SetIntersection is like [SetUnion], but keeps the elements of a that have a partner in b: the first min(m, n).
func SetIntersection[T any](ex device.Executor, dst, a, b iter.Range[T], less func(a, b T) bool) (int, error) {
	return setOperation("SetIntersection", ex, dst, a, b, byLess(less), ranges.Keep{Pairs: true})
}

// SetDifference is like [SetUnion], but keeps the elements of a that have no partner in b: the last m-n, if any.
func SetDifference[T any](ex device.Executor, dst, a, b iter.Range[T], less func(a, b T) bool) (int, error) {
	return setOperation("SetDifference", ex, dst, a, b, byLess(less), ranges.Keep{OnlyA: true})
}

// SetSymmetricDifference is like [SetUnion], but keeps the elements of either source that have no partner in the
// other: the last m-n from a, or the last n-m from b.
func SetSymmetricDifference[T any](ex device.Executor, dst, a, b iter.Range[T], less func(a, b T) bool) (int, error) {
	return setOperation("SetSymmetricDifference", ex, dst, a, b, byLess(less), ranges.Keep{OnlyA: true, OnlyB: true})
}

func setOperation[T any](
	name string, ex device.Executor, dst, a, b iter.Range[T], order ordering[T], keep ranges.Keep,
) (int, error) {
	d, x, y := ranges.Of(dst), ranges.Of(a), ranges.Of(b)
	call := ranges.Call{Dst: ranges.Nodes{&d.Node}, NoAlias: ranges.Nodes{&x.Node, &y.Node}, Operators: [2]any{order.Func}}
	if x.Len() > math.MaxInt-y.Len() {
		call.Refusal = fmt.Errorf("%w: the sources' lengths, %d and %d, overflow together",
			errs.TooLarge, x.Len(), y.Len())
	}
	return askLength(name, ex, call,
		func(p *plan.Plan) { p.SetOperation(&d.Node, &x.Node, &y.Node, order.Comparator, keep) },
		func(s *cpu.Scratch) (int, error) { return cpu.SetOperation(s, d, x, y, order.less, keep) })
}
