package algo

import (
	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// SegmentedSort is [MergeSort] on each segment of keys: in place, ascending by less, and stable. Segment i is
// keys[offsets[i]:offsets[i+1]], and fewer than two offsets make none. Keys outside the segments do not change,
// and less is not called on them. offsets may not overlap keys.
//
// It makes O(n log m) comparisons, where m is the length of the longest segment, and uses the whole device however
// uneven the segments are. Its scratch memory is that of MergeSort on all the keys and, on a GPU, one bit a key.
func SegmentedSort[T any, I constraints.Integer](
	ex device.Executor, keys iter.Range[T], offsets iter.Range[I], less func(a, b T) bool,
) error {
	return segmentedSort("SegmentedSort", ex, keys, offsets, byLess(less))
}

// SegmentedSortByKey is [SegmentedSort] that moves each value with its key, as [MergeSortByKey] does.
func SegmentedSortByKey[K, V any, I constraints.Integer](
	ex device.Executor, keys iter.Range[K], values iter.Range[V], offsets iter.Range[I], less func(a, b K) bool,
) error {
	return segmentedSort("SegmentedSortByKey", ex, iter.Zip(keys, values), offsets, byKey[K, V](less))
}

// SegmentedRadixSort is [SegmentedSort] in the natural order of numbers, that of [cmp.Compare]: NaN comes first,
// and -0 ties with +0.
//
// It has the name and the results of CUB's algorithm, but does not sort by digits. It merges as SegmentedSort does,
// which crosses memory once for short segments where a radix sort would cross it for every digit.
func SegmentedRadixSort[T ops.Number, I constraints.Integer](
	ex device.Executor, keys iter.Range[T], offsets iter.Range[I],
) error {
	return segmentedSort("SegmentedRadixSort", ex, keys, offsets, naturally[T]())
}

// SegmentedRadixSortByKey is [SegmentedRadixSort] that moves each value with its key, as [MergeSortByKey] does.
func SegmentedRadixSortByKey[K ops.Number, V any, I constraints.Integer](
	ex device.Executor, keys iter.Range[K], values iter.Range[V], offsets iter.Range[I],
) error {
	return segmentedSort("SegmentedRadixSortByKey", ex, iter.Zip(keys, values), offsets, naturallyByKey[K, V]())
}

func segmentedSort[T any, I constraints.Integer](
	name string, ex device.Executor, keys iter.Range[T], offsets iter.Range[I], order ordering[T],
) error {
	k, o := ranges.Of(keys), ranges.Of(offsets)
	call := ranges.Call{
		Dst: ranges.Nodes{&k.Node}, Src: ranges.Nodes{&k.Node}, NoAlias: ranges.Nodes{&o.Node},
		Operators: [2]any{order.Func},
	}
	return run(name, ex, call,
		func(p *plan.Plan) { p.SegmentedSort(&k.Node, &o.Node, order.Comparator) },
		func(s *cpu.Scratch) error { return cpu.SegmentedSort(s, k, o, order.less) })
}
