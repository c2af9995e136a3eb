package ops_test

import (
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func ExampleBindFor() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	squares, _ := device.New[int](dev, 4)

	_ = algo.For(dev, 4, ops.BindFor(squares.Span(), func(s device.Span[int], i int) { s.Set(i, i*i) }))
	fmt.Println(squares.ToSlice())
	// Output: [0 1 4 9] <nil>
}

func ExampleBindFor2() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	totals, _ := device.New[int](dev, 2)

	byParity := ops.BindFor2(totals.Span(), func(s device.Span[int], i, x int) { device.AtomicAdd(s, i%2, x) })
	_ = algo.Transform(dev, iter.TabulateOutput(4, byParity), iter.Counting(1, 4), ops.Negate)
	fmt.Println(totals.ToSlice())
	// Output: [-4 -6] <nil>
}
