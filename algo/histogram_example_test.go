package algo_test

import (
	"fmt"
	"math"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
)

func ExampleHistogramEven() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	ages, _ := device.FromSlice(dev, []int{3, 24, 25, 31, 99, 100, -1})
	counts, _ := device.New[int32](dev, 4)
	_ = algo.HistogramEven(dev, counts, ages, 0, 100)
	fmt.Println(counts.ToSlice())
	// Output: [2 2 0 1] <nil>
}

func ExampleHistogramRange() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	seconds, _ := device.FromSlice(dev, []float64{0.02, 0.5, 0.1, 30, 0.07, math.NaN()})
	edges, _ := device.FromSlice(dev, []float64{0, 0.1, 1, math.Inf(1)})
	counts, _ := device.New[int](dev, 3)
	_ = algo.HistogramRange(dev, counts, seconds, edges)
	fmt.Println(counts.ToSlice())
	// Output: [2 2 1] <nil>
}
