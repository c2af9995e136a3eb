package algo_test

import (
	"math"
	"slices"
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

func TestHistogramRefusals(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		counts, src, floats := rig.Vector(t, dev, 7, 7), rig.Vector(t, dev, 0, 1, 2), rig.Vector(t, dev, 0.5)
		for want, errs := range map[error][]error{
			device.ErrArgument: {
				algo.HistogramEven(dev, counts, src, 1, 1), algo.HistogramEven(dev, counts, src, 1, 0),
				algo.HistogramEven(dev, counts, floats, math.NaN(), 1),
				algo.HistogramEven(dev, counts, floats, 0, math.Inf(1)),
				algo.HistogramEven[int](dev, nil, src, 0, 1), algo.HistogramRange(dev, counts, src, nil),
			},
			device.ErrLength: {
				algo.HistogramRange(dev, counts, src, src.Slice(0, 2)),
				algo.HistogramRange(dev, counts.Slice(0, 0), src, src.Slice(0, 0)),
			},
			device.ErrAliasing: {
				algo.HistogramEven(dev, counts, counts, 0, 9),
				algo.HistogramRange(dev, counts.Slice(0, 1), src, counts),
			},
			device.ErrReadOnly:  {algo.HistogramEven(dev, iter.Counting(0, 2), src, 0, 9)},
			device.ErrWriteOnly: {algo.HistogramRange(dev, counts, src, iter.Discard[int](3))},
			device.ErrTooLarge:  {algo.HistogramEven(dev, iter.Discard[int](math.MaxInt), src, 0, 9)},
		} {
			for i, err := range errs {
				assert.ErrorIs(t, err, want, "case %d", i)
			}
		}
		assert.Equal(t, []int{7, 7}, rig.Read(t, counts))
		assert.NoError(t, synced(dev, algo.HistogramEven(dev, counts.Slice(0, 0), src, 0, 9)), "no bins")
	})
}

func TestHistogramFaults(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		samples := rig.Vector(t, dev, 0.5, 1.5, 2.5)
		between := func(edges ...float64) error {
			counts := rig.Zeros[int](t, dev, len(edges)-1)
			return synced(dev, algo.HistogramRange(dev, counts, samples, rig.Vector(t, dev, edges...)))
		}
		assert.ErrorIs(t, between(0, 2, 1, 3), device.ErrArgument)
		assert.ErrorIs(t, between(0, 1, math.NaN()), device.ErrArgument)
		assert.ErrorIs(t, between(math.NaN()), device.ErrArgument)

		counts := rig.Zeros[int8](t, dev, 1)
		ofZeros := func(n int) error {
			return synced(dev, algo.HistogramEven(dev, counts, iter.Constant(0, n), 0, 1))
		}
		assert.ErrorIs(t, ofZeros(128), device.ErrTooLarge)
		assert.ErrorIs(t, readError(counts), device.ErrTooLarge)
		require.NoError(t, ofZeros(127))
		assert.Equal(t, []int8{127}, rig.Read(t, counts))

		err := algo.HistogramEven(dev, counts, iter.Map(iter.Counting(-5, 10), reciprocal), 0, 9)
		assert.ErrorIs(t, synced(dev, err), ops.ErrPanic)
	})
}

func TestHistogramEvenOverTheWidestAndNarrowestIntervals(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		counts := rig.Zeros[int](t, dev, 3)
		requireCounts := func(err error, want ...int) {
			t.Helper()
			require.NoError(t, err)
			assert.Equal(t, want, rig.Read(t, counts))
		}
		const third = math.MaxUint64 / 3
		unsigned := rig.Vector[uint64](t, dev, 0, third-1, third, 2*third-1, 2*third, math.MaxUint64-1, math.MaxUint64)
		requireCounts(algo.HistogramEven(dev, counts, unsigned, 0, math.MaxUint64), 2, 2, 2)
		signed := rig.Vector[int64](t, dev, math.MinInt64, math.MinInt64+third-1, math.MinInt64+third, math.MaxInt64)
		requireCounts(algo.HistogramEven(dev, counts, signed, math.MinInt64, math.MaxInt64), 2, 1, 0)

		const most, least = math.MaxFloat64, math.SmallestNonzeroFloat64
		floats := rig.Vector(t, dev, -most, 0, least, 2*least, math.Nextafter(most, 0), most, math.Inf(-1))
		requireCounts(algo.HistogramEven(dev, counts, floats, -most, most), 1, 3, 1)
		requireCounts(algo.HistogramEven(dev, counts, floats, 0, 3*least), 1, 1, 1)
	})
}

func TestHistogramsWaitForTheirProducer(t *testing.T) {
	waitsForProducer(t, func(dev *device.Device, dst, src *device.Vector[int32]) error {
		return algo.HistogramEven(dev, dst, src, 0, 1024)
	})
	waitsForProducer(t, func(dev *device.Device, dst, src *device.Vector[int32]) error {
		edges := iter.Map(iter.Zip(iter.Counting[int32](0, 9), src.Slice(0, 9)), func(p iter.Pair[int32, int32]) int32 {
			return 128*p.First + p.Second/8
		})
		return algo.HistogramRange(dev, dst.Slice(dst.Len()-8, dst.Len()), src, edges)
	})
}

func TestHistogramPastUint32(t *testing.T) {
	dev := hugeGPU(t, force.Paths{})
	samples := rig.Zeros[uint8](t, dev, pastUint32)
	require.NoError(t, samples.Set(pastUint32-1, 1))
	for _, bins := range []int{2, 1 << 24} {
		counts := rig.Zeros[int](t, dev, bins)
		require.NoError(t, algo.HistogramEven(dev, counts, samples, 0, 2))
		want := make([]int, bins)
		want[0], want[bins/2] = pastUint32-1, 1
		assert.True(t, slices.Equal(want, rig.Read(t, counts)), "%d bins", bins)
	}
}
