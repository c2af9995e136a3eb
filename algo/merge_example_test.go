package algo_test

import (
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func ExampleMerge() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	a, _ := device.FromSlice(dev, []int{1, 4, 9})
	all, _ := device.New[int](dev, 6)
	_ = algo.Merge(dev, all, a, iter.Counting(3, 3), ops.Less)
	fmt.Println(all.ToSlice())
	// Output: [1 3 4 4 5 9] <nil>
}

// Two logs become one, in which each time is labelled with the log that it came from.
func ExampleMergeByKey() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	a, _ := device.FromSlice(dev, []int{10, 30})
	b, _ := device.FromSlice(dev, []int{10, 20, 40})
	times, _ := device.New[int](dev, 5)
	origins, _ := device.New[byte](dev, 5)
	_ = algo.MergeByKey(dev, times, origins, a, iter.Constant[byte]('a', 2), b, iter.Constant[byte]('b', 3), ops.Less)
	fmt.Println(times.ToSlice())
	labels, _ := origins.ToSlice()
	fmt.Println(string(labels))
	// Output:
	// [10 10 20 30 40] <nil>
	// abbab
}

func ExampleSetUnion() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	a, _ := device.FromSlice(dev, []int{1, 2, 2, 2, 5})
	b, _ := device.FromSlice(dev, []int{2, 3, 5, 5})
	dst, _ := device.New[int](dev, a.Len()+b.Len())
	n, _ := algo.SetUnion(dev, dst, a, b, ops.Less)
	fmt.Println(dst.Slice(0, n).ToSlice())
	// Output: [1 2 2 2 3 5 5] <nil>
}

func ExampleSetIntersection() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	a, _ := device.FromSlice(dev, []int{1, 2, 2, 2, 5})
	b, _ := device.FromSlice(dev, []int{2, 3, 5, 5})
	dst, _ := device.New[int](dev, b.Len())
	n, _ := algo.SetIntersection(dev, dst, a, b, ops.Less)
	fmt.Println(dst.Slice(0, n).ToSlice())
	// Output: [2 5] <nil>
}

func ExampleSetDifference() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	a, _ := device.FromSlice(dev, []int{1, 2, 2, 2, 5})
	b, _ := device.FromSlice(dev, []int{2, 3, 5, 5})
	dst, _ := device.New[int](dev, a.Len())
	n, _ := algo.SetDifference(dev, dst, a, b, ops.Less)
	fmt.Println(dst.Slice(0, n).ToSlice())
	// Output: [1 2 2] <nil>
}

func ExampleSetSymmetricDifference() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	a, _ := device.FromSlice(dev, []int{1, 2, 2, 2, 5})
	b, _ := device.FromSlice(dev, []int{2, 3, 5, 5})
	dst, _ := device.New[int](dev, a.Len()+b.Len())
	n, _ := algo.SetSymmetricDifference(dev, dst, a, b, ops.Less)
	fmt.Println(dst.Slice(0, n).ToSlice())
	// Output: [1 2 2 3 5] <nil>
}

// The bounds of 0, 1, 2 and so on among sorted keys are the offsets of each key's segment.
func ExampleLowerBound() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	rows, _ := device.FromSlice(dev, []int{0, 0, 2, 2, 2, 3})
	offsets, _ := device.New[int32](dev, 5)
	_ = algo.LowerBound(dev, offsets, rows, iter.Counting(0, 5), ops.Less)
	fmt.Println(offsets.ToSlice())
	// Output: [0 2 2 5 6] <nil>
}

func ExampleUpperBound() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	thresholds, _ := device.FromSlice(dev, []float64{50, 70, 90})
	scores, _ := device.FromSlice(dev, []float64{70, 12.5, 99, 69.5})
	grades, _ := device.New[uint8](dev, 4)
	_ = algo.UpperBound(dev, grades, thresholds, scores, ops.Less)
	fmt.Println(grades.ToSlice())
	// Output: [2 0 3 1] <nil>
}
