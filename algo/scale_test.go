package algo_test

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

var huge = flag.Bool("huge", false, "also test ranges of more than 2^32 elements, which need a GPU with 40 GB")

const pastUint32 = 1<<32 + 12345

func hugeGPU(t *testing.T, forced force.Paths) *device.Device {
	t.Helper()
	if !*huge {
		t.Skip("needs -huge")
	}
	return rig.GPU(t, forced)
}

// requireEqual compares every element on the device, and the ends of the range and of 2^32 on the host too.
func requireEqual[T comparable](t *testing.T, dev *device.Device, v *device.Vector[T], want func(int) T) {
	t.Helper()
	require.NoError(t, errors.Join(algo.Transform2(dev, iter.Discard[bool](v.Len()), v, iter.Tabulate(v.Len(), want),
		func(got, want T) bool {
			if got != want {
				panic("an element is wrong")
			}
			return true
		}), dev.Sync()))
	for _, lo := range []int{0, 1<<31 - 5000, 1<<32 - 5000, v.Len() - 10_000} {
		if lo+10_000 > v.Len() {
			continue
		}
		for i, got := range rig.Read(t, v.Slice(lo, lo+10_000)) {
			require.Equal(t, want(lo+i), got, "element %d", lo+i)
		}
	}
}

func byteAt(i int) uint8 { return uint8(i % 251) }

func TestTransformPastUint32(t *testing.T) {
	for engine := force.Loads; engine <= force.BulkCopy; engine++ {
		t.Run(fmt.Sprint("engine ", engine), func(t *testing.T) {
			dev := hugeGPU(t, force.Paths{LoadMethod: engine})
			src, dst := rig.Zeros[uint8](t, dev, pastUint32+1), rig.Zeros[uint8](t, dev, pastUint32)
			require.NoError(t, algo.Transform(dev, src, iter.Counting(0, src.Len()), byteAt))
			require.NoError(t, algo.Transform(dev, dst, src.Slice(1, src.Len()), ops.Negate))
			requireEqual(t, dev, dst, func(i int) uint8 { return -byteAt(i + 1) })
		})
	}
}

func TestMergeSortPastUint32(t *testing.T) {
	dev := hugeGPU(t, force.Paths{})
	keys := rig.Zeros[uint32](t, dev, pastUint32)
	half := func(i int) uint32 { return uint32(i / 2) }
	require.NoError(t, algo.Transform(dev, keys, iter.Shuffle(pastUint32, 1), half))
	require.NoError(t, algo.MergeSort(dev, keys, ops.Less))
	requireEqual(t, dev, keys, half)
}

// waitsForProducer checks that a call's first kernel waits for the one before, and that the next waits for its
// last. The producer releases its successor at once and is slow to write. consume reads src and writes dst, which
// are equally long, and must give what it gives when the device is idle around it.
func waitsForProducer(t *testing.T, consume func(dev *device.Device, dst, src *device.Vector[int32]) error) {
	t.Helper()
	if testing.Short() {
		t.Skip("long inputs")
	}
	const n = 1 << 20 // A missing wait goes unnoticed at 2^16.
	dev := rig.GPU(t, force.Paths{DependentLaunch: force.On, EarlyRelease: force.On})
	src, dst, seen := rig.Zeros[int32](t, dev, n), rig.Zeros[int32](t, dev, n), rig.Zeros[int32](t, dev, n)
	results := func(seed uint32, pause func() error) []int32 {
		require.NoError(t, errors.Join(
			algo.Transform(dev, src, iter.Constant[int32](0, n), same), algo.Transform(dev, dst, src, same), dev.Sync(),
			algo.Transform(dev, iter.Reverse(src), iter.Counting(seed, n), slowly), pause(),
			consume(dev, dst, src), pause(),
			algo.Transform(dev, seen, iter.Reverse(dst), same)))
		return rig.Read(t, seen)
	}
	for seed := range uint32(3) { // The first round compiles, which hurries nothing.
		want := results(seed, dev.Sync)
		require.True(t, slices.Equal(want, results(seed, func() error { return nil })), "the results differ")
		require.True(t, slices.ContainsFunc(want, func(x int32) bool { return x != 0 }), "the call wrote nothing")
	}
}

// slowly returns a number from 0 to 1023. It takes long over the last elements, which the last blocks compute.
func slowly(x uint32) int32 {
	rounds := 2
	if x >= 1<<20-1<<12 {
		rounds = 20_000
	}
	for range rounds {
		x = (x ^ x>>15) * 0x9e3779b1
	}
	return int32(x >> 22)
}

func TestTransformAndSortWaitForTheirProducer(t *testing.T) {
	waitsForProducer(t, func(dev *device.Device, dst, src *device.Vector[int32]) error {
		return algo.Transform(dev, dst, src, ops.Negate)
	})
	waitsForProducer(t, func(dev *device.Device, dst, src *device.Vector[int32]) error {
		return algo.MergeSortCopy(dev, dst, src, ops.Less)
	})
}
