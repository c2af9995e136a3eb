package algo_test

import (
	"cmp"
	"embed"
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

func ExampleTransform() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []float32{1, 2, 3})
	_ = algo.Transform(dev, v, v, func(x float32) float32 { return 2*x*x + 1 })
	fmt.Println(v.ToSlice())
	// Output: [3 9 19] <nil>
}

func ExampleTransform2() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	x, _ := device.FromSlice(dev, []float64{1, 2, 3})
	y, _ := device.FromSlice(dev, []float64{10, 20, 30})
	axpy := func(a, x, y float64) float64 { return a*x + y }
	_ = algo.Transform2(dev, y, x, y, ops.Bind2(0.5, axpy))
	fmt.Println(y.ToSlice())
	// Output: [10.5 21 31.5] <nil>
}

func ExampleTransform3() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{-5, 2, 9})
	lo, hi := iter.Constant(0, 3), iter.Counting(3, 3)
	_ = algo.Transform3(dev, v, v, lo, hi, func(x, lo, hi int) int { return min(max(x, lo), hi) })
	fmt.Println(v.ToSlice())
	// Output: [0 2 5] <nil>
}

func ExampleFor() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.New[int](dev, 6)
	_ = algo.For(dev, 3, ops.BindFor(v.Span(), func(out device.Span[int], i int) {
		out.Set(2*i, i)
		out.Set(2*i+1, -i)
	}))
	fmt.Println(v.ToSlice())
	// Output: [0 0 1 -1 2 -2] <nil>
}

func ExampleMergeSort() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{31, 12, 35, 10})
	_ = algo.MergeSort(dev, v, func(a, b int) bool { return a/10 < b/10 })
	fmt.Println(v.ToSlice())
	// Output: [12 10 31 35] <nil>
}

func ExampleMergeSortFunc() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	type point struct{ X, Y int }
	v, _ := device.FromSlice(dev, []point{{2, 1}, {1, 5}, {1, 9}})
	_ = algo.MergeSortFunc(dev, v, func(a, b point) int {
		if a.X != b.X {
			return cmp.Compare(a.X, b.X)
		}
		return cmp.Compare(b.Y, a.Y)
	})
	fmt.Println(v.ToSlice())
	// Output: [{1 9} {1 5} {2 1}] <nil>
}

// The indices that would sort a vector.
func ExampleMergeSortCopy() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	scores, _ := device.FromSlice(dev, []float32{0.7, 0.1, 0.4})
	order, _ := device.New[int](dev, 3)
	byScore := ops.Bind2(scores.Span(), func(s device.Span[float32], i, j int) bool { return s.At(i) < s.At(j) })
	_ = algo.MergeSortCopy(dev, order, iter.Counting(0, 3), byScore)
	fmt.Println(order.ToSlice())
	// Output: [1 2 0] <nil>
}

func ExampleMergeSortByKey() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	keys, _ := device.FromSlice(dev, []int{3, 1, 2})
	values, _ := device.FromSlice(dev, []float32{0.3, 0.1, 0.2})
	_ = algo.MergeSortByKey(dev, keys, values, ops.Less)
	fmt.Println(values.ToSlice())
	// Output: [0.1 0.2 0.3] <nil>
}
