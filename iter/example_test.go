package iter_test

import (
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

func same[T any](x T) T { return x }

// show prints a range's elements.
func show[T any](dev *device.Device, r iter.Range[T]) {
	v, _ := device.New[T](dev, r.Len())
	if err := algo.Transform(dev, v, r, same[T]); err != nil {
		fmt.Println(err)
	}
	elements, _ := v.ToSlice()
	fmt.Println(elements)
}

func ExampleCounting() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	show(dev, iter.Counting(0.5, 3))
	show(dev, iter.Counting[uint8](254, 3))
	// Output:
	// [0.5 1.5 2.5]
	// [254 255 0]
}

func ExampleConstant() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	show(dev, iter.Constant([2]int{1, 2}, 2))
	// Output: [[1 2] [1 2]]
}

func ExampleTabulate() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	show(dev, iter.Tabulate(4, func(i int) int { return i * i }))
	// Output: [0 1 4 9]
}

func ExampleShuffle() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	cards, _ := device.FromSlice(dev, []int{10, 20, 30, 40, 50})
	show(dev, iter.Permute(cards, iter.Shuffle(cards.Len(), 7)))
	// Output: [30 40 10 20 50]
}

func ExampleMap() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{1, 2, 3})
	show(dev, iter.Map(v, func(x int) bool { return x%2 == 1 }))
	// Output: [true false true]
}

func ExampleMapOutput() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	pixels, _ := device.New[uint8](dev, 3)
	clamped := iter.MapOutput(pixels, func(x int) uint8 { return uint8(min(x, 255)) })
	_ = algo.Transform(dev, clamped, iter.Counting(1, 3), func(x int) int { return 100 * x })
	fmt.Println(pixels.ToSlice())
	// Output: [100 200 255] <nil>
}

func ExampleMapReadWrite() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	cents, _ := device.FromSlice(dev, []int{150, 1000})
	euros := iter.MapReadWrite(cents,
		func(c int) float64 { return float64(c) / 100 },
		func(e float64) int { return int(e * 100) })
	_ = algo.Transform(dev, euros, euros, func(e float64) float64 { return e + 0.5 })
	fmt.Println(cents.ToSlice())
	// Output: [200 1050] <nil>
}

// Only the values of a sort by key are kept.
func ExampleDiscard() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	keys, _ := device.FromSlice(dev, []int{30, 10, 20})
	order, _ := device.New[int](dev, 3)
	_ = algo.MergeSortCopy(dev, iter.Zip(iter.Discard[int](3), order), iter.Zip(keys, iter.Counting(0, 3)),
		func(a, b iter.Pair[int, int]) bool { return a.First < b.First })
	fmt.Println(order.ToSlice())
	// Output: [1 2 0] <nil>
}

func ExampleTabulateOutput() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	matrix, _ := device.New[int](dev, 4)
	diagonal := iter.TabulateOutput(2, ops.BindFor2(matrix.Span(), func(m device.Span[int], i, x int) { m.Set(3*i, x) }))
	_ = algo.Transform(dev, diagonal, iter.Counting(1, 2), ops.Negate)
	fmt.Println(matrix.ToSlice())
	// Output: [-1 0 0 -2] <nil>
}

func ExampleZip() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []float32{0.5, 0.25})
	show(dev, iter.Zip(iter.Counting(1, 2), v))
	// Output: [{1 0.5} {2 0.25}]
}

func ExampleZip3() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{1, 2, 3, 4})
	show(dev, iter.Zip3(v.Slice(0, 2), v.Slice(1, 3), v.Slice(2, 4)))
	// Output: [{1 2 3} {2 3 4}]
}

func ExamplePermute() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	values, _ := device.FromSlice(dev, []int{10, 20, 30})
	indices, _ := device.FromSlice(dev, []uint8{2, 0, 2})
	show(dev, iter.Permute(values, indices))
	// Output: [30 10 30]
}

func ExampleReverse() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{2, 3, 1})
	_ = algo.MergeSort(dev, iter.Reverse(v), ops.Less)
	fmt.Println(v.ToSlice())
	// Output: [3 2 1] <nil>
}

func ExampleStride() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	show(dev, iter.Stride(iter.Counting(0, 7), 3))
	// Output: [0 3 6]
}

func ExampleSlice() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	show(dev, iter.Slice(iter.Counting(0, 100), 10, 13))
	// Output: [10 11 12]
}

func ExampleTake() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	first, _ := algo.Collect(dev, iter.Take(iter.Counting(1, 3), 10))
	fmt.Println(first.ToSlice())
	// Output: [1 2 3] <nil>
}

func ExamplePermuteOr() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	values, _ := device.FromSlice(dev, []int{10, 20})
	indices, _ := device.FromSlice(dev, []int{1, -1, 0})
	gathered, _ := algo.Collect(dev, iter.PermuteOr(values, indices, 99))
	fmt.Println(gathered.ToSlice())
	// Output: [20 99 10] <nil>
}
