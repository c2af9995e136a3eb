package algo_test

import (
	"cmp"
	"flag"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
)

func same[T any](x T) T { return x }

func isPositive(x int) bool { return x > 0 }

func lookUp(table device.Span[int], i int) int { return table.At(i) }

func failureOf[T any](_ T, err error) error     { return err }
func failureOf2[T any](_, _ T, err error) error { return err }

func readError[T any](v *device.Vector[T]) error { return failureOf(v.ToSlice()) }

// synced takes the error of a call, synchronizes the device, and returns the first error of the two. The CPU reports a
// fault from the call and a GPU from Sync. It synchronizes in either case, so that no fault is left for a later check.
func synced(dev *device.Device, callErr error) error {
	syncErr := dev.Sync()
	return cmp.Or(callErr, syncErr)
}

var huge = flag.Bool("huge", false, "also test ranges of more than 2^32 elements, which need a GPU with 40 GB")

const pastUint32 = 1<<32 + 12345

// hugeGPU opens the GPU for a test of more than 2^32 elements, or skips the test without -huge.
func hugeGPU(t *testing.T, forced force.Paths) *device.Device {
	t.Helper()
	if !*huge {
		t.Skip("needs -huge")
	}
	return rig.GPU(t, forced)
}

// requireEqual compares every element on the device. In case that comparison has the same defect as the call under
// test, it also compares on the host, at both ends of the range and around the indices 2^31 and 2^32.
func requireEqual[T comparable](t *testing.T, dev *device.Device, v *device.Vector[T], want func(int) T) {
	t.Helper()
	require.NoError(t, synced(dev, algo.Transform2(dev, iter.Discard[bool](v.Len()), v, iter.Tabulate(v.Len(), want),
		func(got, want T) bool {
			if got != want {
				panic("an element is wrong")
			}
			return true
		})))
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

// waitsForProducer checks that a call's first kernel waits for the one before, and that the next waits for its
// last. The producer lets the next kernel launch at once, and is slow to write. consume reads src and writes dst,
// which are equally long. Its result must not depend on whether the device is synchronized before and after it.
func waitsForProducer(t *testing.T, consume func(dev *device.Device, dst, src *device.Vector[int32]) error) {
	t.Helper()
	if testing.Short() {
		t.Skip("long inputs")
	}
	const n = 1 << 20 // A missing wait goes unnoticed at 2^16.
	dev := rig.GPU(t, force.Paths{DependentLaunch: force.On, EarlyRelease: force.On})
	src, dst, seen := rig.Zeros[int32](t, dev, n), rig.Zeros[int32](t, dev, n), rig.Zeros[int32](t, dev, n)
	results := func(seed uint32, pause func() error) []int32 {
		require.NoError(t, algo.Transform(dev, src, iter.Constant[int32](0, n), same))
		require.NoError(t, algo.Transform(dev, dst, src, same))
		require.NoError(t, dev.Sync())
		require.NoError(t, algo.Transform(dev, iter.Reverse(src), iter.Counting(seed, n), slowly))
		require.NoError(t, pause())
		require.NoError(t, consume(dev, dst, src))
		require.NoError(t, pause())
		require.NoError(t, algo.Transform(dev, seen, iter.Reverse(dst), same))
		return rig.Read(t, seen)
	}
	for seed := range uint32(3) { // Compiling in the first round delays the consumer, so only later rounds can race.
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
