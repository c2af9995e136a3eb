package large_test

import (
	"context"
	"fmt"
	"log"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/large"
	"github.com/warpvec/warpvec/ops"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func open() *device.Device {
	dev, err := device.Open("auto")
	check(err)
	return dev
}

func ExampleSort() {
	dev := open()
	defer dev.Close()
	s := []float32{2.5, -1, 0.5}
	check(large.Sort(context.Background(), dev, s, large.WithProgress(func(done, total int64) { fmt.Println(done, "of", total) })))
	fmt.Println(s)
	// Output:
	// 3 of 3
	// [-1 0.5 2.5]
}

func ExampleSortByKey() {
	dev := open()
	defer dev.Close()
	ages, initials := []int{40, 7, 40}, []byte("abc")
	check(large.SortByKey(context.Background(), dev, ages, initials))
	fmt.Println(ages, string(initials))
	// Output: [7 40 40] bac
}

func ExampleMergeSort() {
	dev := open()
	defer dev.Close()
	points := [][2]int{{1, 9}, {2, 3}}
	check(large.MergeSort(context.Background(), dev, points, func(a, b [2]int) bool { return a[1] < b[1] }))
	fmt.Println(points)
	// Output: [[2 3] [1 9]]
}

// The calls that make one pass can each work in place.
func Example() {
	ctx, dev := context.Background(), open()
	defer dev.Close()
	s := []int{1, 2, 3, 4}
	check(large.Transform(ctx, dev, s, s, func(x int) int { return x * x }))
	check(large.InclusiveScan(ctx, dev, s, s, ops.Plus))
	n, err := large.Select(ctx, dev, s, s, func(x int) bool { return x%2 == 0 })
	check(err)
	total, err := large.Reduce(ctx, dev, s[:n], 0, ops.Plus)
	check(err)
	fmt.Println(s[:n], total)
	// Output: [14 30] 44
}

func ExampleGroupBy() {
	ctx, dev := context.Background(), open()
	defer dev.Close()
	shops, sales, err := large.GroupBy(ctx, dev, []int{7, 3, 7}, []int{10, 5, 20}, ops.Plus)
	check(err)
	check(large.SortByKey(ctx, dev, shops, sales))
	fmt.Println(shops, sales)
	// Output: [3 7] [5 30]
}

// Any algorithm can run on the chunks. Here there is no output, and each chunk's count is added up in Go.
func ExampleChunks() {
	dev := open()
	defer dev.Close()
	negative := 0
	check(large.Chunks(context.Background(), dev, nil, []int{-1, 5, -2}, func(ex device.Executor, _, in *device.Vector[int], _ int) error {
		n, err := algo.Count(ex, in, func(x int) bool { return x < 0 })
		negative += n
		return err
	}))
	fmt.Println(negative)
	// Output: 2
}
