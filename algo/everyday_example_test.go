package algo_test

import (
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func ExampleCollect() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	squares, _ := algo.Collect(dev, iter.Tabulate(4, func(i int) int { return i * i }))
	fmt.Println(squares.ToSlice())
	// Output: [0 1 4 9] <nil>
}

func ExampleFilter() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{3, -1, 4, -1})
	positive, _ := algo.Filter(dev, v, func(x int) bool { return x > 0 })
	fmt.Println(positive.ToSlice())
	// Output: [3 4] <nil>
}

func ExampleCollectTopK() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{3, 9, 4})
	best, _ := algo.CollectTopK(dev, v, 10, ops.Greater)
	fmt.Println(best.ToSlice())
	// Output: [9 4 3] <nil>
}

func ExampleSelectInto() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{3, -1, 4, 5})
	firstTwo, _ := device.New[int](dev, 2)
	count, _ := device.New[int](dev, 1)
	_ = algo.SelectInto(dev, firstTwo, count, v, func(x int) bool { return x > 0 })
	fmt.Println(firstTwo.ToSlice())
	fmt.Println(count.Get(0))
	// Output:
	// [3 4] <nil>
	// 3 <nil>
}

func ExampleUniqueInto() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{1, 1, 2, 1})
	count, _ := device.New[int](dev, 1)
	_ = algo.UniqueInto(dev, v, count, v, ops.Equal)
	n, _ := count.Get(0)
	fmt.Println(v.Slice(0, n).ToSlice())
	// Output: [1 2 1] <nil>
}

func ExampleReduceByKeyInto() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	keys, _ := device.FromSlice(dev, []int{1, 1, 2})
	values, _ := device.FromSlice(dev, []int{10, 20, 40})
	sums, _ := device.New[int](dev, 3)
	count, _ := device.New[int](dev, 1)
	_ = algo.ReduceByKeyInto(dev, iter.Discard[int](3), sums, count, keys, values, ops.Equal, ops.Plus)
	n, _ := count.Get(0)
	fmt.Println(sums.Slice(0, n).ToSlice())
	// Output: [30 40] <nil>
}

func ExampleSegmentedInclusiveScan() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{1, 2, 3, 4, 5})
	offsets, _ := device.FromSlice(dev, []int{0, 2, 5})
	_ = algo.SegmentedInclusiveScan(dev, v, v, offsets, ops.Plus)
	fmt.Println(v.ToSlice())
	// Output: [1 3 3 7 12] <nil>
}

func ExampleSegmentedExclusiveScan() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{1, 2, 3, 4, 5})
	offsets, _ := device.FromSlice(dev, []int{0, 2, 5})
	_ = algo.SegmentedExclusiveScan(dev, v, v, offsets, 0, ops.Plus)
	fmt.Println(v.ToSlice())
	// Output: [0 1 0 3 7] <nil>
}

func ExampleSegmentedTopK() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	scores, _ := device.FromSlice(dev, []int{5, 9, 7, 4})
	offsets, _ := device.FromSlice(dev, []int{0, 3, 4})
	best, _ := device.New[int](dev, 4)
	_ = algo.SegmentedTopK(dev, best, scores, offsets, 2, ops.Greater)
	fmt.Println(best.ToSlice())
	// Output: [9 7 4 0] <nil>
}

func ExampleReverse() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{1, 2, 3})
	_ = algo.Reverse(dev, v)
	fmt.Println(v.ToSlice())
	// Output: [3 2 1] <nil>
}

func ExampleSwap() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{1, 2, 3, 4})
	_ = algo.Swap(dev, v.Slice(0, 2), v.Slice(2, 4))
	fmt.Println(v.ToSlice())
	// Output: [3 4 1 2] <nil>
}

func ExampleSortBy() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	type point struct{ X, Y float32 }
	points, _ := device.FromSlice(dev, []point{{3, 4}, {0, 1}, {-2, 0}})
	_ = algo.SortBy(dev, points, func(p point) float32 { return p.X*p.X + p.Y*p.Y })
	fmt.Println(points.ToSlice())
	// Output: [{0 1} {-2 0} {3 4}] <nil>
}

func ExampleArgSort() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	keys, _ := device.FromSlice(dev, []float32{0.5, 0.1, 0.5, 0.3})
	order, _ := device.New[int](dev, keys.Len())
	_ = algo.ArgSort(dev, order, keys)
	fmt.Println(order.ToSlice())
	// Output: [1 3 0 2] <nil>
}
