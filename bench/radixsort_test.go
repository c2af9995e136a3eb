package main

import (
	"cmp"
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

// Each call is timed with the copy that restores its input, which a stopped timer would swamp for short ones.
func naturalSorts[T ops.Number](n int, element maker[T]) func(*testing.B) {
	return func(b *testing.B) {
		keys, work, dev := make([]T, n), make([]T, n), rig.CPU(b)
		for i := range keys {
			keys[i] = element(stream{1, 1}.at(i))
		}
		v := rig.Zeros[T](b, dev, n)
		timed := func(name string, call func() error) {
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					require.NoError(b, call())
				}
			})
		}
		timed("slices.Sort", func() error { copy(work, keys); slices.Sort(work); return nil })
		timed("MergeSort", func() error { return cmp.Or(v.CopyFrom(keys), algo.MergeSort(dev, v, ops.Less)) })
		timed("RadixSort", func() error { return cmp.Or(v.CopyFrom(keys), algo.RadixSort(dev, v)) })
	}
}
