package algo_test

import (
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func ExampleSelect() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{3, -1, 4, -1, 5})
	n, _ := algo.Select(dev, v, v, func(x int) bool { return x > 0 })
	fmt.Println(v.Slice(0, n).ToSlice())
	// Output: [3 4 5] <nil>
}

func ExampleSelectFlagged() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	flags, _ := device.FromSlice(dev, []bool{false, true, false, true})
	indices, _ := device.New[int](dev, 4)
	n, _ := algo.SelectFlagged(dev, indices, iter.Counting(0, 4), flags)
	fmt.Println(indices.Slice(0, n).ToSlice())
	// Output: [1 3] <nil>
}

func ExampleUnique() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{1, 1, 2, 2, 2, 1})
	n, _ := algo.Unique(dev, v, v, ops.Equal)
	fmt.Println(v.Slice(0, n).ToSlice())
	// Output: [1 2 1] <nil>
}

func ExampleUniqueByKey() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	keys, _ := device.FromSlice(dev, []byte("aabccc"))
	starts, _ := device.New[int](dev, 6)
	n, _ := algo.UniqueByKey(dev, iter.Discard[byte](6), starts, keys, iter.Counting(0, 6), ops.Equal)
	fmt.Println(starts.Slice(0, n).ToSlice())
	// Output: [0 2 3] <nil>
}

func ExampleRunLengthEncode() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	text, _ := device.FromSlice(dev, []byte("aaabcc"))
	counts, _ := device.New[uint8](dev, 6)
	n, _ := algo.RunLengthEncode(dev, text, counts, text)
	letters, _ := text.Slice(0, n).ToSlice()
	lengths, _ := counts.Slice(0, n).ToSlice()
	fmt.Printf("%s %d\n", letters, lengths)
	// Output: abc [3 1 2]
}

func ExamplePartition() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{1, 2, 3, 4, 5})
	fmt.Println(algo.Partition(dev, v, v, func(x int) bool { return x%2 == 0 }))
	fmt.Println(v.ToSlice())
	// Output:
	// 2 <nil>
	// [2 4 1 3 5] <nil>
}

func ExamplePartition3() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{7, 5, 2, 9, 5, 1})
	below := func(x int) bool { return x < 5 }
	fmt.Println(algo.Partition3(dev, v, v, below, ops.Bind(5, ops.Equal[int])))
	fmt.Println(v.ToSlice())
	// Output:
	// 2 2 <nil>
	// [2 1 5 5 7 9] <nil>
}

func ExampleSplit() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	even, _ := device.New[int](dev, 5)
	odd, _ := device.New[int](dev, 5)
	n, _ := algo.Split(dev, even, odd, iter.Counting(1, 5), func(x int) bool { return x%2 == 0 })
	fmt.Println(even.Slice(0, n).ToSlice())
	fmt.Println(odd.Slice(0, 5-n).ToSlice())
	// Output:
	// [2 4] <nil>
	// [1 3 5] <nil>
}

func ExampleSplit3() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{-40, 3, 99, 7, -12})
	low, _ := device.New[int](dev, 5)
	high, _ := device.New[int](dev, 5)
	isLow := func(x int) bool { return x < -10 }
	isHigh := func(x int) bool { return x > 10 }
	lows, highs, _ := algo.Split3(dev, low, high, iter.Discard[int](5), v, isLow, isHigh)
	fmt.Println(low.Slice(0, lows).ToSlice())
	fmt.Println(high.Slice(0, highs).ToSlice())
	// Output:
	// [-40 -12] <nil>
	// [99] <nil>
}
