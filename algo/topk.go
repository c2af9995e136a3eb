package algo

import (
	"fmt"
	"reflect"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// TopK sets dst to the first k = dst.Len() elements of src's stable sort by less, in order: the smallest with
// ops.Less, and the largest with ops.Greater. dst may not be longer than src, nor overlap it. src does not change.
// less must be a strict weak order, as for [MergeSort].
//
// Whatever the order of src, it costs one read of src and two sorts of about sqrt(n*k) elements, with scratch memory
// for those. If k is more than a few percent of n, or on a GPU if src is short, it sorts a copy of all of src.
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
