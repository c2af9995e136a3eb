package algo_test

import (
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func ExampleReduce() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []float64{1, 2, 3})
	squares := iter.Map(v, func(x float64) float64 { return x * x })
	fmt.Println(algo.Reduce(dev, squares, 0, ops.Plus))
	// Output: 14 <nil>
}

// The sum stays on the device, so nothing waits until the result is read.
func ExampleReduceInto() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []float32{1, 3, 4})
	sum, _ := device.New[float32](dev, 1)
	_ = algo.ReduceInto(dev, sum, v, 0, ops.Plus)
	share := func(sum device.Span[float32], x float32) float32 { return x / sum.At(0) }
	_ = algo.Transform(dev, v, v, ops.Bind(sum.Span(), share))
	fmt.Println(v.ToSlice())
	// Output: [0.125 0.375 0.5] <nil>
}

func ExampleCount() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	fmt.Println(algo.Count(dev, iter.Counting(1, 1000), func(x int) bool { return x%7 == 0 }))
	// Output: 142 <nil>
}

func ExampleCountInto() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{-2, 0, 5, -1})
	counts, _ := device.New[int](dev, 2)
	_ = algo.CountInto(dev, counts.Slice(0, 1), v, func(x int) bool { return x < 0 })
	_ = algo.CountInto(dev, counts.Slice(1, 2), v, func(x int) bool { return x > 0 })
	fmt.Println(counts.ToSlice())
	// Output: [2 1] <nil>
}

func ExampleArgMin() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{4, 1, 9, 1})
	fmt.Println(algo.ArgMin(dev, v, ops.Less))
	// Output: 1 <nil>
}

func ExampleArgMax() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{4, 9, 1, 9})
	fmt.Println(algo.ArgMax(dev, v, ops.Less))
	// Output: 1 <nil>
}

func ExampleArgMinInto() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{4, 1, 9})
	least, _ := device.New[int](dev, 1)
	_ = algo.ArgMinInto(dev, least, v, ops.Less)
	_ = algo.Transform(dev, iter.Permute(v, least), iter.Permute(v, least), ops.Negate)
	fmt.Println(v.ToSlice())
	// Output: [4 -1 9] <nil>
}

func ExampleArgMaxInto() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{4, 1, 9})
	greatest, _ := device.New[int](dev, 1)
	_ = algo.ArgMaxInto(dev, greatest, v, ops.Less)
	fmt.Println(greatest.Get(0))
	// Output: 2 <nil>
}

func ExampleSegmentedReduce() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{1, 2, 3, 4, 5})
	offsets, _ := device.FromSlice(dev, []int32{0, 2, 2, 5})
	sums, _ := device.New[int](dev, 3)
	_ = algo.SegmentedReduce(dev, sums, v, offsets, 0, ops.Plus)
	fmt.Println(sums.ToSlice())
	// Output: [3 0 12] <nil>
}

func ExampleReduceByKey() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	days, _ := device.FromSlice(dev, []int8{1, 1, 2, 5, 5})
	sales, _ := device.FromSlice(dev, []float64{10, 5, 7, 1, 2})
	n, _ := algo.ReduceByKey(dev, days, sales, days, sales, ops.Equal, ops.Plus)
	fmt.Println(days.Slice(0, n).ToSlice())
	fmt.Println(sales.Slice(0, n).ToSlice())
	// Output:
	// [1 2 5] <nil>
	// [15 7 3] <nil>
}

func ExampleFind() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	fmt.Println(algo.Find(dev, iter.Counting(0, 1<<30), func(x int) bool { return x*x > 1000 }))
	// Output: 32 <nil>
}

func ExampleEqual() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []byte("level"))
	fmt.Println(algo.Equal(dev, v, iter.Reverse(v)))
	// Output: true <nil>
}

func ExampleIsSorted() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{3, 2, 2, 1})
	fmt.Println(algo.IsSorted(dev, v, ops.Less))
	fmt.Println(algo.IsSorted(dev, v, ops.Greater))
	// Output:
	// false <nil>
	// true <nil>
}
