package algo_test

import (
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func ExampleReduceByIndex() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	weekdays, _ := device.FromSlice(dev, []uint8{2, 0, 2, 3})
	heights, _ := device.FromSlice(dev, []float32{1.5, 4, 2.5, 1})
	highest, _ := device.New[float32](dev, 5)
	_ = algo.ReduceByIndex(dev, highest, weekdays, heights, ops.Max)
	fmt.Println(highest.ToSlice())
	// Output: [4 0 2.5 1 0] <nil>
}

func ExampleGroupBy() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	type route struct{ From, To int16 }
	routes, _ := device.FromSlice(dev, []route{{1, 2}, {2, 1}, {1, 2}})
	passengers, _ := device.FromSlice(dev, []int{10, 7, 5})
	distinct, totals, _ := algo.GroupBy(dev, routes, passengers, ops.Plus)

	_ = algo.SortByKey(dev, totals, distinct) // The groups come in any order.
	fmt.Println(distinct.ToSlice())
	fmt.Println(totals.ToSlice())
	// Output:
	// [{2 1} {1 2}] <nil>
	// [7 15] <nil>
}

func ExampleDistinct() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{7, 3, 7, 7, 5})
	distinct, _ := algo.Distinct(dev, v)
	_ = algo.Sort(dev, distinct)
	fmt.Println(distinct.ToSlice())
	// Output: [3 5 7] <nil>
}

func ExampleJoin() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	ordered, _ := device.FromSlice(dev, []int32{20, 99, 10, 20})
	products, _ := device.FromSlice(dev, []int32{10, 20})
	prices, _ := device.FromSlice(dev, []float64{1.5, 4})
	orderRows, productRows, _ := algo.Join(dev, ordered, products)
	fmt.Println(orderRows.ToSlice())
	fmt.Println(algo.Reduce(dev, iter.Permute(prices, productRows), 0, ops.Plus))
	// Output:
	// [0 2 3] <nil>
	// 9.5 <nil>
}

func ExampleLeftJoin() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	ordered, _ := device.FromSlice(dev, []int32{20, 99, 10})
	products, _ := device.FromSlice(dev, []int32{10, 20})
	prices, _ := device.FromSlice(dev, []float64{1.5, 4})
	_, productRows, _ := algo.LeftJoin(dev, ordered, products)
	paid, _ := algo.Collect(dev, iter.PermuteOr(prices, productRows, 0))
	fmt.Println(paid.ToSlice())
	// Output: [4 0 1.5] <nil>
}
