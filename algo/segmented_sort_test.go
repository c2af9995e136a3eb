package algo_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func TestRefusedSegmentedSortsChangeNothing(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		keys, values, offsets := rig.Vector(t, dev, 3, 2, 1, 0), rig.Zeros[int](t, dev, 4), rig.Vector(t, dev, 0, 4)
		for want, errs := range map[error][]error{
			device.ErrArgument: {
				algo.SegmentedSort(dev, keys, offsets, nil), algo.SegmentedSortByKey(dev, keys, values, offsets, nil),
				algo.SegmentedRadixSort[int, int](dev, keys, nil),
			},
			device.ErrLength:    {algo.SegmentedRadixSortByKey(dev, keys, values.Slice(0, 3), offsets)},
			device.ErrReadOnly:  {algo.SegmentedRadixSortByKey(dev, keys, iter.Counting(0, 4), offsets)},
			device.ErrWriteOnly: {algo.SegmentedRadixSort(dev, keys, iter.Discard[int](2))},
			device.ErrAliasing: {
				algo.SegmentedRadixSort(dev, keys, keys), algo.SegmentedRadixSortByKey(dev, keys, keys, offsets),
				algo.SegmentedRadixSortByKey(dev, keys, values, values.Slice(0, 2)),
			},
		} {
			for i, err := range errs {
				assert.ErrorIs(t, err, want, "case %d", i)
			}
		}
		for _, none := range []iter.Range[int]{offsets.Slice(0, 0), offsets.Slice(1, 2), iter.Constant(2, 1000)} {
			require.NoError(t, algo.SegmentedRadixSort(dev, keys, none))
		}
		assert.Equal(t, []int{3, 2, 1, 0}, rig.Read(t, keys))
	})
}

func TestBadOffsetsFailASegmentedSort(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		const n = 100_000
		sort := func(length int, offsets iter.Range[int], want error) {
			t.Helper()
			keys := rig.Zeros[int](t, dev, length)
			assert.ErrorIs(t, synced(dev, algo.SegmentedRadixSort(dev, keys, offsets)), want)
			if length > 0 {
				assert.ErrorIs(t, readError(keys), want)
			}
		}
		for _, offsets := range [][]int{{-1, 5}, {0, n + 1}, {n + 1}, {0, 9, 8, n}, {0, math.MaxInt, n}, {math.MinInt, 0}} {
			sort(n, rig.Vector(t, dev, offsets...), device.ErrOutOfRange)
		}
		sort(0, rig.Vector(t, dev, 0, 1), device.ErrOutOfRange)
		// Each warp's offsets ascend through the whole range, and only those of the next warp are out of order.
		sort(n, iter.Tabulate(5000, func(i int) int { return i % 64 * (n / 64) }), device.ErrOutOfRange)
		sort(n, iter.Tabulate(3, func(i int) int { return reciprocal(2 - i) }), ops.ErrPanic)

		huge := rig.Vector[uint64](t, dev, 0, math.MaxUint64)
		err := algo.SegmentedRadixSort(dev, rig.Zeros[int](t, dev, 9), huge)
		assert.ErrorIs(t, synced(dev, err), device.ErrOutOfRange)
	})
}

// The offsets are computed from src too, and leave one long segment at the end.
func TestSegmentedSortWaitsForItsProducer(t *testing.T) {
	waitsForProducer(t, func(dev *device.Device, dst, src *device.Vector[int32]) error {
		offsets := iter.Tabulate(513, ops.Bind(src.Span(), func(src device.Span[int32], i int) int {
			if i == 512 {
				return src.Len()
			}
			return i<<10 | int(src.At(i))
		}))
		if err := algo.SegmentedRadixSort(dev, src, offsets); err != nil {
			return err
		}
		return algo.Transform(dev, dst, iter.Reverse(src), same)
	})
}

// One segment holds more than 2^32 keys, and short ones follow it.
func TestSegmentedSortPastUint32(t *testing.T) {
	const long, short = 1<<32 + 345, 100
	dev := hugeGPU(t, force.Paths{})
	keys := rig.Zeros[uint32](t, dev, pastUint32)
	half := func(i int) uint32 { return uint32(i / 2) }
	require.NoError(t, algo.Transform(dev, keys.Slice(0, long), iter.Shuffle(long, 1), half))
	require.NoError(t, algo.Transform(dev, iter.Reverse(keys.Slice(long, pastUint32)), iter.Counting(0, pastUint32-long),
		func(i int) uint32 { return uint32(i % short) }))
	offsets := iter.Tabulate((pastUint32-long)/short+2, func(i int) int { return min(i, 1) * (long + (i-1)*short) })
	require.NoError(t, algo.SegmentedRadixSort(dev, keys, offsets))
	requireEqual(t, dev, keys, func(i int) uint32 {
		if i < long {
			return uint32(i / 2)
		}
		return uint32((i - long) % short)
	})
}
