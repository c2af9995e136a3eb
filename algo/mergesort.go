package algo

import (
	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// MergeSort sorts keys in place, ascending by less. It is stable: equal keys keep their order.
//
// less must be a strict weak order. a < b on floats is not one if there are NaNs; ops.Less is, and puts them
// first. With any other comparator the result is some permutation of the keys, or the call fails as it would
// on a panic, with device.ErrComparator.
//
// It makes O(n log n) comparisons. Its scratch memory is one copy of the keys and, on a GPU, up to 5% more.
// It takes a second copy on a GPU if the keys are written through an operator, and on the CPU if they are not
// contiguous.
//
// If the source of less shows that it only compares numbers that it computes from each key, as a.Age < b.Age does, a long range
// may be sorted by the digits of those numbers instead. The result is the same, and so is any panic. That can take a further copy
// of the keys, and 24 bytes for each. Where so much is not free, it merges. docs/fast-operators.md says which comparators are
// read in this way.
func MergeSort[T any](ex device.Executor, keys iter.Range[T], less func(a, b T) bool) error {
	v := ranges.Of(keys)
	return mergeSort("MergeSort", ex, v, v, byLess(less))
}

// MergeSortFunc is [MergeSort] with a three-way comparator, as in slices.SortStableFunc: compare(a, b) is
// negative when a goes before b.
func MergeSortFunc[T any](ex device.Executor, keys iter.Range[T], compare func(a, b T) int) error {
	v := ranges.Of(keys)
	return mergeSort("MergeSortFunc", ex, v, v, byCompare(compare))
}

// MergeSortCopy is [MergeSort] from src, which may be read-only, into dst, which may be write-only. They must
// be equally long. src changes only if it is dst.
func MergeSortCopy[T any](ex device.Executor, dst, src iter.Range[T], less func(a, b T) bool) error {
	return mergeSort("MergeSortCopy", ex, ranges.Of(dst), ranges.Of(src), byLess(less))
}

// MergeSortByKey is [MergeSort] that moves each value with its key. The ranges must be equally long and must
// not overlap. A key and its value count as one element, for the scratch memory and for the limit on size.
func MergeSortByKey[K, V any](
	ex device.Executor, keys iter.Range[K], values iter.Range[V], less func(a, b K) bool,
) error {
	v := ranges.Of(iter.Zip(keys, values))
	return mergeSort("MergeSortByKey", ex, v, v, byKey[K, V](less))
}

func mergeSort[T any](name string, ex device.Executor, dst, src *ranges.View[T], order ordering[T]) error {
	call := ranges.Call{Dst: ranges.Nodes{&dst.Node}, Src: ranges.Nodes{&src.Node}, Operators: [2]any{order.Func}}
	return run(name, ex, call,
		func(p *plan.Plan) { p.MergeSort(&dst.Node, &src.Node, order.Comparator) },
		func(s *cpu.Scratch) error { return cpu.MergeSortReading(s, dst, src, order.less, order.Func) })
}
