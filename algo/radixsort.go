package algo

import (
	"reflect"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/radix"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// RadixSort sorts keys in place, ascending as by cmp.Compare: NaNs come first and tie with each other, and -0 ties
// with +0. It is stable, and changes no key's bits.
//
// It takes O(n) time. A GPU makes a pass over the keys for each byte in which they differ, and often only for the
// leading bytes of 64-bit keys. Its scratch memory is one copy of the keys, two if they are not contiguous, and on
// a GPU a little more: about 1% for a long range.
func RadixSort[K ops.Number](ex device.Executor, keys iter.Range[K]) error {
	return radixSort[K, struct{}]("RadixSort", ex, ranges.Of(keys), nil, false)
}

// RadixSortDescending is [RadixSort] in the opposite order, with NaNs last. Equal keys still keep their order.
func RadixSortDescending[K ops.Number](ex device.Executor, keys iter.Range[K]) error {
	return radixSort[K, struct{}]("RadixSortDescending", ex, ranges.Of(keys), nil, true)
}

// RadixSortByKey is [RadixSort] that moves each value with its key. The ranges must be equally long and must not
// overlap. The values take scratch memory as the keys do. On a GPU, large values stay in place while their indices
// are sorted, which takes one copy of the values and two of the indices.
func RadixSortByKey[K ops.Number, V any](ex device.Executor, keys iter.Range[K], values iter.Range[V]) error {
	return radixSort("RadixSortByKey", ex, ranges.Of(keys), ranges.Of(values), false)
}

// RadixSortByKeyDescending is [RadixSortByKey] in the order of [RadixSortDescending].
func RadixSortByKeyDescending[K ops.Number, V any](ex device.Executor, keys iter.Range[K], values iter.Range[V]) error {
	return radixSort("RadixSortByKeyDescending", ex, ranges.Of(keys), ranges.Of(values), true)
}

// radixSort sorts keys, and moves the values with them unless values is nil.
func radixSort[K ops.Number, V any](
	name string, ex device.Executor, keys *ranges.View[K], values *ranges.View[V], descending bool,
) error {
	order := radix.OrderOf(reflect.TypeFor[K](), descending)
	columns := sortedColumns(keys, values)
	return run(name, ex, ranges.Call{Dst: columns, Src: columns},
		func(p *plan.Plan) { p.RadixSort(columns[0], columns[1], order) },
		func(s *cpu.Scratch) error { return cpu.RadixSort(s, keys, values, order) })
}

// sortedColumns returns the ranges that a sort reads and writes: the keys, and then the values if there are any.
func sortedColumns[K, V any](keys *ranges.View[K], values *ranges.View[V]) ranges.Nodes {
	if values == nil {
		return ranges.Nodes{&keys.Node}
	}
	return ranges.Nodes{&keys.Node, &values.Node}
}
