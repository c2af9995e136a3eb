package algo_test

import (
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func ExampleInclusiveScan() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{3, 1, 4, 1, 5})
	_ = algo.InclusiveScan(dev, v, v, ops.Max)
	fmt.Println(v.ToSlice())
	// Output: [3 3 4 4 5] <nil>
}

func ExampleExclusiveScan() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	lengths, _ := device.FromSlice(dev, []int{3, 0, 4, 1})
	starts, _ := device.New[int](dev, 4)
	_ = algo.ExclusiveScan(dev, starts, lengths, 0, ops.Plus)
	fmt.Println(starts.ToSlice())
	// Output: [0 3 3 7] <nil>
}

func ExampleInclusiveScanByKey() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	accounts, _ := device.FromSlice(dev, []int{7, 7, 7, 9, 9})
	amounts, _ := device.FromSlice(dev, []int{10, -3, 1, 20, 5})
	_ = algo.InclusiveScanByKey(dev, amounts, accounts, amounts, ops.Equal, ops.Plus)
	fmt.Println(amounts.ToSlice())
	// Output: [10 7 8 20 25] <nil>
}

func ExampleExclusiveScanByKey() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	groups, _ := device.FromSlice(dev, []byte("aaabcc"))
	ranks, _ := device.New[int](dev, 6)
	_ = algo.ExclusiveScanByKey(dev, ranks, groups, iter.Constant(1, 6), 0, ops.Equal, ops.Plus)
	fmt.Println(ranks.ToSlice())
	// Output: [0 1 2 0 0 1] <nil>
}
