package algo

import (
	"fmt"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// Merge merges a and b, which are sorted by less, into dst. It is stable: equal elements keep their order, and
// those of a come first. dst must be as long as a and b together, and may overlap neither.
//
// If an input is not sorted, or less is no strict weak order, dst gets some permutation of the elements, or the
// call fails as it would on a panic, with device.ErrComparator.
//
// It makes O(n) comparisons, and takes next to no scratch memory.
func Merge[T any](ex device.Executor, dst, a, b iter.Range[T], less func(a, b T) bool) error {
	return merge("Merge", ex, dst, a, b, byLess(less))
}

// MergeByKey is [Merge] that moves each value with its key. Each range of values must be as long as its keys. A key
// and its value count as one element for the limit on size.
func MergeByKey[K, V any](
	ex device.Executor, dstKeys iter.Range[K], dstValues iter.Range[V],
	aKeys iter.Range[K], aValues iter.Range[V], bKeys iter.Range[K], bValues iter.Range[V], less func(a, b K) bool,
) error {
	dst, a, b := iter.Zip(dstKeys, dstValues), iter.Zip(aKeys, aValues), iter.Zip(bKeys, bValues)
	return merge("MergeByKey", ex, dst, a, b, byKey[K, V](less))
}

func merge[T any](name string, ex device.Executor, dst, a, b iter.Range[T], order ordering[T]) error {
	d, x, y := ranges.Of(dst), ranges.Of(a), ranges.Of(b)
	call := ranges.Call{Dst: ranges.Nodes{&d.Node}, NoAlias: ranges.Nodes{&x.Node, &y.Node}, Operators: [2]any{order.Func}}
	if d.Len()-x.Len() != y.Len() {
		call.Refusal = fmt.Errorf("%w: the destination has %d elements, and the sources have %d and %d",
			errs.Length, d.Len(), x.Len(), y.Len())
	}
	return run(name, ex, call,
		func(p *plan.Plan) { p.Merge(&d.Node, &x.Node, &y.Node, order.Comparator) },
		func(*cpu.Scratch) error { return cpu.Merge(d, x, y, order.less) })
}
