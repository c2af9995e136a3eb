package algo_test

import (
	"fmt"
	"math"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
)

func ExampleSort() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []float64{2.5, -1, math.NaN(), 0})
	_ = algo.Sort(dev, v)
	fmt.Println(v.ToSlice())
	// Output: [NaN -1 0 2.5] <nil>
}

func ExampleSortByKey() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	ages, _ := device.FromSlice(dev, []uint8{41, 7, 41, 19})
	ids, _ := device.FromSlice(dev, []int{100, 101, 102, 103})
	_ = algo.SortByKey(dev, ages, ids)
	fmt.Println(ids.ToSlice())
	// Output: [101 103 100 102] <nil>
}

func ExampleRadixSort() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int32{30, 0, -10, 0, 20, 0})
	_ = algo.RadixSort(dev, iter.Stride(v, 2))
	fmt.Println(v.ToSlice())
	// Output: [-10 0 20 0 30 0] <nil>
}

func ExampleRadixSortDescending() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []float64{2.5, math.NaN(), math.Inf(-1), 7})
	_ = algo.RadixSortDescending(dev, v)
	fmt.Println(v.ToSlice())
	// Output: [7 2.5 -Inf NaN] <nil>
}

func ExampleRadixSortByKey() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	cells, _ := device.FromSlice(dev, []uint32{9, 2, 9, 4})
	points, _ := device.FromSlice(dev, [][2]float32{{9, 0}, {2, 0}, {9, 1}, {4, 0}})
	_ = algo.RadixSortByKey(dev, cells, points)
	fmt.Println(points.ToSlice())
	// Output: [[2 0] [4 0] [9 0] [9 1]] <nil>
}

func ExampleRadixSortByKeyDescending() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	scores, _ := device.FromSlice(dev, []int16{70, 95, 70, 80})
	players, _ := device.FromSlice(dev, []int{1, 2, 3, 4})
	_ = algo.RadixSortByKeyDescending(dev, scores, players)
	fmt.Println(players.ToSlice())
	// Output: [2 4 1 3] <nil>
}
