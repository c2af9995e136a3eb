package device_test

import (
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
)

func ExampleSpan() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	table, _ := device.FromSlice(dev, []int{10, 20, 30})
	reversed, _ := device.New[int](dev, 3)

	from, to := table.Span(), reversed.Span()
	_ = algo.For(dev, 3, func(i int) { to.Set(i, from.At(from.Len()-1-i)) })
	fmt.Println(reversed.ToSlice())
	// Output: [30 20 10] <nil>
}

func ExampleAtomicAdd() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	counts, _ := device.New[int32](dev, 3)

	bins := counts.Span()
	_ = algo.For(dev, 100, func(i int) { device.AtomicAdd(bins, i*i%3, 1) })
	fmt.Println(counts.ToSlice())
	// Output: [34 66 0] <nil>
}

func ExampleAtomicMin() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	least, _ := device.FromSlice(dev, []float32{1000})

	s := least.Span()
	_ = algo.For(dev, 100, func(i int) { device.AtomicMin(s, 0, float32(i*i-9*i)) })
	fmt.Println(least.ToSlice())
	// Output: [-20] <nil>
}

func ExampleAtomicMax() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	last, _ := device.New[int](dev, 3)

	s := last.Span()
	_ = algo.For(dev, 100, func(i int) { device.AtomicMax(s, i%3, i) })
	fmt.Println(last.ToSlice())
	// Output: [99 97 98] <nil>
}

func ExampleAtomicCompareAndSwap() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	seen, _ := device.New[int32](dev, 10)
	distinct, _ := device.New[int32](dev, 1)

	flags, count := seen.Span(), distinct.Span()
	_ = algo.For(dev, 100, func(i int) {
		if device.AtomicCompareAndSwap(flags, i*i%10, 0, 1) == 0 { // Only one call is the first.
			device.AtomicAdd(count, 0, 1)
		}
	})
	fmt.Println(distinct.ToSlice())
	// Output: [6] <nil>
}

func ExampleSpan_Slice() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	matrix, _ := device.FromSlice(dev, []int{1, 2, 3, 4, 5, 6})

	all := matrix.Span()
	_ = algo.For(dev, 2, func(y int) {
		row := all.Slice(3*y, 3*y+3)
		row.Set(0, row.At(1)+row.At(2))
	})
	fmt.Println(matrix.ToSlice())
	// Output: [5 2 3 11 5 6] <nil>
}

func ExampleAtomicOr() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	set, _ := device.New[uint32](dev, 1)

	bits := set.Span()
	_ = algo.For(dev, 100, func(i int) { device.AtomicOr(bits, 0, 1<<(i*i%8)) })
	word, _ := set.Get(0)
	fmt.Printf("%08b\n", word)
	// Output: 00010011
}
