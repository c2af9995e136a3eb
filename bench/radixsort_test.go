package main

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/ops"
)

// BenchmarkCPUNaturalOrder times the two sorts that Sort may choose from, beside slices.Sort.
func BenchmarkCPUNaturalOrder(b *testing.B) {
	for _, power := range []int{6, 12, 18, 24} {
		b.Run(fmt.Sprint("int32/", power), naturalSorts(1<<power, makeInteger[int32]))
		b.Run(fmt.Sprint("int64/", power), naturalSorts(1<<power, makeInteger[int64]))
		b.Run(fmt.Sprint("float64/", power), naturalSorts(1<<power, makeFloat[float64]))
	}
}

// naturalSorts times each sort together with the copy that restores its input, because stopping the timer would take
// longer than a short sort does.
func naturalSorts[T ops.Number](n int, element maker[T]) func(*testing.B) {
	return func(b *testing.B) {
		dev := rig.CPU(b)
		keys, work := make([]T, n), make([]T, n)
		for i := range keys {
			keys[i] = element(randomBits{1, 1}.at(i))
		}
		v := rig.Zeros[T](b, dev, n)
		timed := func(name string, reset, sort func() error) {
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					require.NoError(b, reset())
					require.NoError(b, sort())
				}
			})
		}
		upload := func() error { return v.CopyFrom(keys) }
		timed("slices.Sort", func() error { copy(work, keys); return nil }, func() error { slices.Sort(work); return nil })
		timed("MergeSort", upload, func() error { return algo.MergeSort(dev, v, ops.Less) })
		timed("RadixSort", upload, func() error { return algo.RadixSort(dev, v) })
	}
}
