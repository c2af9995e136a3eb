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

// sortNumbers sorts keys, and moves the values with them unless values is nil. A plan chooses between the two sorts.
// The CPU always takes the radix sort, which is never the slower there.
func sortNumbers[K ops.Number, V any](
	name string, ex device.Executor, keys *ranges.View[K], values *ranges.View[V],
) error {
	order := radix.OrderOf(reflect.TypeFor[K](), false)
	columns := sortedColumns(keys, values)
	return run(name, ex, ranges.Call{Dst: columns, Src: columns},
		func(p *plan.Plan) { p.Sort(columns[0], columns[1], order, reflect.TypeFor[iter.Pair[K, V]]()) },
		func(s *cpu.Scratch) error { return cpu.RadixSort(s, keys, values, order) })
}
