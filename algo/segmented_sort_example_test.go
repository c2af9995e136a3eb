package algo_test

import (
	"fmt"
	"math"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// The second segment is empty, and the first key is in none.
func ExampleSegmentedSort() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	keys, _ := device.FromSlice(dev, []int{0, 1, 3, 2, 7, 9})
	offsets, _ := device.FromSlice(dev, []int{1, 4, 4, 6})
	_ = algo.SegmentedSort(dev, keys, offsets, ops.Greater)
	fmt.Println(keys.ToSlice())
	// Output: [0 3 2 1 9 7] <nil>
}

// This orders each row of a sparse matrix by column.
func ExampleSegmentedSortByKey() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	rowStarts, _ := device.FromSlice(dev, []int32{0, 2, 5})
	columns, _ := device.FromSlice(dev, []int32{4, 1, 3, 0, 2})
	entries, _ := device.FromSlice(dev, []float32{0.4, 0.1, 1.3, 1, 1.2})
	_ = algo.SegmentedSortByKey(dev, columns, entries, rowStarts, ops.Less)
	fmt.Println(columns.ToSlice())
	fmt.Println(entries.ToSlice())
	// Output:
	// [1 4 0 2 3] <nil>
	// [0.1 0.4 1 1.2 1.3] <nil>
}

// Rows of equal length need no stored offsets.
func ExampleSegmentedRadixSort() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	matrix, _ := device.FromSlice(dev, []float64{3, 1, 2, 0, math.NaN(), -1})
	_ = algo.SegmentedRadixSort(dev, matrix, iter.Stride(iter.Counting(0, 7), 3))
	fmt.Println(matrix.ToSlice())
	// Output: [1 2 3 NaN -1 0] <nil>
}

func ExampleSegmentedRadixSortByKey() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	distances, _ := device.FromSlice(dev, []float32{2.5, 1, 7, 3, 3})
	neighbours, _ := device.FromSlice(dev, []int{10, 11, 20, 21, 22})
	offsets, _ := device.FromSlice(dev, []int{0, 2, 5})
	_ = algo.SegmentedRadixSortByKey(dev, distances, neighbours, offsets)
	fmt.Println(neighbours.ToSlice())
	// Output: [11 10 21 22 20] <nil>
}
