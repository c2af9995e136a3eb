package main

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/ops"
)

// These time the CPU backend beside the standard library. GOMAXPROCS sets the number of cores.

const cpuLength = 1 << 24

func randomKeys(n int) []int32 {
	keys := make([]int32, n)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range keys {
		keys[i] = int32(random.Uint32())
	}
	return keys
}

// timeOnly runs reset off the clock before each call.
func timeOnly(b *testing.B, reset, call func() error) {
	for b.Loop() {
		b.StopTimer()
		require.NoError(b, reset())
		b.StartTimer()
		require.NoError(b, call())
	}
}

func BenchmarkCPUSort(b *testing.B) {
	keys, work := randomKeys(cpuLength), make([]int32, cpuLength)
	standard := func(sort func([]int32, func(a, b int32) int)) func(*testing.B) {
		return func(b *testing.B) {
			timeOnly(b, func() error { copy(work, keys); return nil }, func() error { sort(work, cmp.Compare); return nil })
		}
	}
	b.Run("SortStableFunc", standard(slices.SortStableFunc))
	b.Run("SortFunc", standard(slices.SortFunc))
	b.Run("MergeSort", func(b *testing.B) {
		dev := rig.CPU(b)
		v := rig.Zeros[int32](b, dev, cpuLength)
		timeOnly(b, func() error { return v.CopyFrom(keys) }, func() error { return algo.MergeSort(dev, v, less[int32]) })
	})
}

// triadValue is a variable, so that the plain loop cannot inline it either.
var triadValue = func(b, c int32) int32 { return b + 3*c }

func BenchmarkCPUTransform(b *testing.B) {
	dev := rig.CPU(b)
	x, y, out := randomKeys(cpuLength), randomKeys(cpuLength), randomKeys(cpuLength)
	vx, vy, vout := rig.Vector(b, dev, x...), rig.Vector(b, dev, y...), rig.Vector(b, dev, out...)
	for _, c := range []struct {
		name string
		call func() error
	}{
		{"func/loop", func() error {
			f := triadValue
			for i := range out {
				out[i] = f(x[i], y[i])
			}
			return nil
		}},
		{"func/Transform2", func() error { return algo.Transform2(dev, vout, vx, vy, triadValue) }},
		{"plus/loop", func() error {
			for i := range out {
				out[i] = x[i] + y[i]
			}
			return nil
		}},
		{"plus/Transform2", func() error { return algo.Transform2(dev, vout, vx, vy, ops.Plus) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, c.call())
			}
		})
	}
}
