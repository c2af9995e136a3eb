package algo_test

import (
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func ExampleForEach() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	rolls, _ := device.FromSlice(dev, []int{6, 1, 6, 3, 6})
	counts, _ := device.New[int32](dev, 6)
	_ = algo.ForEach(dev, rolls, ops.BindFor(counts.Span(), func(counts device.Span[int32], roll int) {
		device.AtomicAdd(counts, roll-1, 1)
	}))
	fmt.Println(counts.ToSlice())
	// Output: [1 0 1 0 0 3] <nil>
}

func ExampleCopy() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.New[int](dev, 5)
	_ = algo.Copy(dev, v, iter.Counting(1, 5))
	_ = algo.Copy(dev, v.Slice(1, 5), v.Slice(0, 4))
	fmt.Println(v.ToSlice())
	// Output: [1 1 2 3 4] <nil>
}

func ExampleFill() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.New[float32](dev, 5)
	_ = algo.Fill(dev, iter.Stride(v, 2), 1.5)
	fmt.Println(v.ToSlice())
	// Output: [1.5 0 1.5 0 1.5] <nil>
}

func ExampleGather() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	prices, _ := device.FromSlice(dev, []float64{1.5, 20, 300})
	items, _ := device.FromSlice(dev, []int32{2, 0, 0, 1})
	bill, _ := device.New[float64](dev, 4)
	_ = algo.Gather(dev, bill, prices, items)
	fmt.Println(bill.ToSlice())
	// Output: [300 1.5 1.5 20] <nil>
}

func ExampleScatter() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	order, _ := device.FromSlice(dev, []int{2, 0, 3, 1})
	inverse, _ := device.New[int](dev, 4)
	_ = algo.Scatter(dev, inverse, iter.Counting(0, 4), order)
	fmt.Println(inverse.ToSlice())
	// Output: [1 3 0 2] <nil>
}

func ExampleCopyRanges() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	src, _ := device.FromSlice(dev, []byte("one two three"))
	dst, _ := device.FromSlice(dev, []byte("_____, ___, ___"))
	dstStarts, _ := device.FromSlice(dev, []int{12, 7, 0})
	srcStarts, _ := device.FromSlice(dev, []int{0, 4, 8})
	lengths, _ := device.FromSlice(dev, []int{3, 3, 5})
	_ = algo.CopyRanges(dev, dst, src, dstStarts, srcStarts, lengths)
	text, _ := dst.ToSlice()
	fmt.Println(string(text))
	// Output: three, two, one
}

func ExampleCopyBatched() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	a, _ := device.FromSlice(dev, []int{1, 2, 3})
	b, _ := device.FromSlice(dev, []int{4})
	joined, _ := device.New[int](dev, 4)
	parts := []*device.Vector[int]{joined.Slice(0, 1), joined.Slice(1, 4)}
	_ = algo.CopyBatched(dev, parts, []*device.Vector[int]{b, a})
	fmt.Println(joined.ToSlice())
	// Output: [4 1 2 3] <nil>
}

func ExampleAdjacentDifference() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{1, 4, 9, 16, 25})
	_ = algo.AdjacentDifference(dev, v, v, ops.Minus)
	fmt.Println(v.ToSlice())
	// Output: [1 3 5 7 9] <nil>
}

func ExampleRunLengthDecode() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	keys, _ := device.FromSlice(dev, []int{7, 8, 9})
	counts, _ := device.FromSlice(dev, []int32{3, 0, 2})
	dst, _ := device.New[int](dev, 8)
	n, _ := algo.RunLengthDecode(dev, dst, keys, counts)
	fmt.Println(dst.Slice(0, n).ToSlice())
	// Output: [7 7 7 9 9] <nil>
}
