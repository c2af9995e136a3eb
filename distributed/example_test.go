package distributed_test

import (
	"fmt"
	"log"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/distributed"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func must[T any](x T, err error) T {
	check(err)
	return x
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// onTwoRanks gives each rank its part as a vector.
func onTwoRanks(parts [2][]int, f func(c *distributed.Comm, part *device.Vector[int])) {
	dev := must(device.Open("auto"))
	defer dev.Close()
	check(distributed.Local([]*device.Device{dev, dev}, func(c *distributed.Comm) error {
		f(c, must(device.FromSlice(c.Device(), parts[c.Rank()])))
		return nil
	}))
}

// show prints all the parts, once.
func show(c *distributed.Comm, part *device.Vector[int]) {
	if all := must(distributed.AllGather(c, part)); c.Rank() == 0 {
		fmt.Println(must(all.ToSlice()))
	}
}

// Started plainly this is one rank. Under mpirun -n 4 it is four, and the sum is four times as large.
func ExampleOpen() {
	c := must(distributed.Open())
	defer c.Close()
	total := must(distributed.Reduce(c, iter.Counting(1, 100), 0, ops.Plus))
	if c.Rank() == 0 {
		fmt.Println(total)
	}
	// Output: 5050
}

func ExampleSort() {
	onTwoRanks([2][]int{{9, 1, 5}, {4, 2}}, func(c *distributed.Comm, part *device.Vector[int]) {
		check(distributed.Sort(c, part))
		show(c, part)
		check(distributed.MergeSort(c, part, ops.Greater))
		show(c, part)
	})
	// Output:
	// [1 2 4 5 9]
	// [9 5 4 2 1]
}

func ExampleInclusiveScan() {
	onTwoRanks([2][]int{{1, 2}, {3, 4}}, func(c *distributed.Comm, part *device.Vector[int]) {
		check(distributed.InclusiveScan(c, part, part, ops.Plus))
		show(c, part)
		check(distributed.ExclusiveScan(c, part, part, 100, ops.Plus))
		show(c, part)
	})
	// Output:
	// [1 3 6 10]
	// [100 101 104 110]
}

func ExampleRedistribute() {
	onTwoRanks([2][]int{{1, 2}, {3, 4}}, func(c *distributed.Comm, part *device.Vector[int]) {
		part = must(distributed.Redistribute(c, part, func(x int) int { return x % 2 }))
		show(c, part)
		show(c, must(distributed.Broadcast(c, part, 1)))
	})
	// Output:
	// [2 4 1 3]
	// [1 3 1 3]
}

func ExampleGroupBy() {
	onTwoRanks([2][]int{{7, 3, 7}, {7, 5}}, func(c *distributed.Comm, part *device.Vector[int]) {
		keys, counts, err := distributed.GroupBy(c, part, iter.Constant(1, part.Len()), ops.Plus)
		check(err)
		check(distributed.SortByKey(c, keys, counts))
		show(c, keys)
		show(c, counts)
	})
	// Output:
	// [3 5 7]
	// [1 1 3]
}
