package algo

import (
	"fmt"
	"reflect"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/radix"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// Sort sorts numbers in place, stably and ascending as by cmp.Compare: NaNs come first, and -0 ties with +0. It
// acts as [RadixSort] or as [MergeSort] with ops.Less, whichever is faster for the device and for the keys' type and
// length. The result is the same. For any other order or type, use MergeSort.
func Sort[K ops.Number](ex device.Executor, keys iter.Range[K]) error {
	return sortNumbers[K, struct{}]("Sort", ex, ranges.Of(keys), nil)
}

// SortByKey is [Sort] that moves each value with its key. The ranges must be equally long and must not overlap.
func SortByKey[K ops.Number, V any](ex device.Executor, keys iter.Range[K], values iter.Range[V]) error {
	return sortNumbers("SortByKey", ex, ranges.Of(keys), ranges.Of(values))
}

// SortBy sorts values in place by a number that key computes for each, stably and in the order of [Sort]. It calls key
// once for each value, and takes scratch memory for the keys beside what [SortByKey] takes.
func SortBy[T any, K ops.Number](ex device.Executor, values iter.Range[T], key func(T) K) error {
	v, keys := ranges.Of(values), ranges.Of(iter.Map(values, key))
	order := radix.OrderOf(reflect.TypeFor[K](), false)
	return run("SortBy", ex, ranges.Call{Dst: ranges.Nodes{&v.Node}, Src: ranges.Nodes{&v.Node, &keys.Node}},
		func(p *plan.Plan) {
			p.Sort(p.Snapshot(&keys.Node, true), &v.Node, order, reflect.TypeFor[iter.Pair[K, T]]())
		},
		func(s *cpu.Scratch) error { return cpu.SortByCopy(s, keys, v, order) })
}

// ArgSort sets dst to the indices of the keys in the order of [Sort], and so those of equal keys in ascending order. The
// keys do not change. The ranges must be equally long, and may be the same. If I cannot hold every index, the call is
// refused with device.ErrTooLarge.
//
// Its scratch memory is two copies of the keys, and up to two of the indices.
func ArgSort[I constraints.Integer, K ops.Number](ex device.Executor, dst iter.Range[I], keys iter.Range[K]) error {
	out, in := ranges.Of(dst), ranges.Of(keys)
	order := radix.OrderOf(reflect.TypeFor[K](), false)
	call := ranges.Call{Dst: ranges.Nodes{&out.Node}, Src: ranges.Nodes{&in.Node}}
	if last := in.Len() - 1; last > 0 && int(I(last)) != last {
		call.Refusal = fmt.Errorf("%w: %v cannot hold the index %d", errs.TooLarge, out.Element, last)
	}
	return run("ArgSort", ex, call,
		func(p *plan.Plan) { p.ArgSort(&out.Node, &in.Node, order, convert[I, uint32]) },
		func(s *cpu.Scratch) error { return cpu.ArgSort(s, out, in, order) })
}

func convert[To, From constraints.Integer](x From) To { return To(x) }

// sortNumbers sorts keys, and moves the values with them unless values is nil. A plan chooses between the two sorts.
// The CPU never merges, which is always slower there.
func sortNumbers[K ops.Number, V any](
	name string, ex device.Executor, keys *ranges.View[K], values *ranges.View[V],
) error {
	order := radix.OrderOf(reflect.TypeFor[K](), false)
	columns := sortedColumns(keys, values)
	return run(name, ex, ranges.Call{Dst: columns, Src: columns},
		func(p *plan.Plan) { p.Sort(columns[0], columns[1], order, reflect.TypeFor[iter.Pair[K, V]]()) },
		func(s *cpu.Scratch) error { return cpu.RadixSort(s, keys, values, order) })
}
