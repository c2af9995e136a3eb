package algo_test

import (
	"errors"
	"flag"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/rig"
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
			dev := hugeGPU(t, force.Paths{Engine: engine})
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

// Each call reads first what the one before wrote last, and each kernel releases its successor at once.
// So any kernel that did not wait for its predecessor would read stale data.
func TestDependentLaunchesKeepTheirOrder(t *testing.T) {
	if testing.Short() {
		t.Skip("long inputs")
	}
	dev := rig.GPU(t, force.Paths{DependentLaunch: force.On, EarlyRelease: force.On})
	for _, n := range []int{1 << 20, 1 << 24} {
		const rounds = 20
		a, b := rig.Zeros[int32](t, dev, n), rig.Zeros[int32](t, dev, n)
		next := func(x int32) int32 { return x + 1 }
		require.NoError(t, algo.Transform(dev, a, iter.Shuffle(n, 1), func(i int) int32 { return int32(i) }))
		for range rounds {
			require.NoError(t, algo.Transform(dev, b, iter.Reverse(a), next))
			require.NoError(t, algo.MergeSort(dev, b, ops.Greater))
			require.NoError(t, algo.Transform(dev, a, iter.Reverse(b), next))
		}
		requireEqual(t, dev, a, func(i int) int32 { return int32(i + 2*rounds) })
	}
}
