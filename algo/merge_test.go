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

func unionError(dev *device.Device, dst, a, b iter.Range[int], less func(a, b int) bool) error {
	_, err := algo.SetUnion(dev, dst, a, b, less)
	return err
}

func TestRefusedMergesAndSearchesChangeNothing(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v, w := rig.Vector(t, dev, 3, 2, 1, 0), rig.Vector(t, dev, 0, 1, 2, 3)
		half, endless := w.Slice(0, 2), iter.Counting(0, math.MaxInt)
		for want, errs := range map[error][]error{
			device.ErrArgument: {
				algo.Merge(dev, v, half, nil, ops.Less), algo.Merge(dev, v, half, half, nil), unionError(dev, v, w, w, nil),
				algo.MergeByKey(dev, v, iter.Discard[int](4), half, half, half, half, nil), algo.LowerBound(dev, v, w, w, nil),
			},
			device.ErrLength: {
				algo.Merge(dev, v, w, half, ops.Less), algo.Merge(dev, v, half, w.Slice(0, 1), ops.Less),
				algo.MergeByKey(dev, v, iter.Discard[int](4), half, w, half, half, ops.Less),
				algo.UpperBound(dev, v, w, half, ops.Less),
			},
			device.ErrAliasing: {
				algo.Merge(dev, v, v.Slice(0, 2), half, ops.Less), algo.Merge(dev, v, w.Slice(0, 0), v, ops.Less),
				algo.MergeByKey(dev, v, v, half, half, half, half, ops.Less), unionError(dev, v, w, v, ops.Less),
				algo.LowerBound(dev, v, v, w, ops.Less), algo.LowerBound(dev, v, w, iter.Reverse(v), ops.Less),
			},
			device.ErrReadOnly: {unionError(dev, iter.Counting(0, 4), w, w, ops.Less)},
			device.ErrTooLarge: {
				algo.LowerBound(dev, iter.Discard[int8](4), iter.Counting(0, 128), w, ops.Less),
				algo.LowerBound(dev, iter.Discard[uint8](0), iter.Counting(0, 256), w.Slice(0, 0), ops.Less),
				unionError(dev, v, endless, w, ops.Less),
			},
		} {
			for i, err := range errs {
				assert.ErrorIs(t, err, want, "case %d", i)
			}
		}
		assert.Equal(t, []int{3, 2, 1, 0}, rig.Read(t, v))
	})
}

func TestBoundsReachTheLimitOfTheirType(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		small, large := rig.Zeros[int8](t, dev, 2), rig.Zeros[int](t, dev, 2)
		needles := rig.Vector(t, dev, 100, math.MaxInt)
		require.NoError(t, algo.LowerBound(dev, small, iter.Counting(0, 127), needles, ops.Less))
		require.NoError(t, algo.UpperBound(dev, large, iter.Counting(0, math.MaxInt), needles, ops.Less))
		assert.Equal(t, []int8{100, 127}, rig.Read(t, small))
		assert.Equal(t, []int{101, math.MaxInt}, rig.Read(t, large))
	})
}

// comparing returns a call of each family that compares the elements of src and writes dst, which is as long.
func comparing(dev *device.Device, dst, src *device.Vector[int], less func(a, b int) bool) map[string]func() error {
	a, b := src.Slice(0, src.Len()/2), src.Slice(src.Len()/2, src.Len())
	return map[string]func() error{
		"Merge":      func() error { return algo.Merge(dev, dst, a, b, less) },
		"SetUnion":   func() error { return unionError(dev, dst, a, b, less) },
		"LowerBound": func() error { return algo.LowerBound(dev, dst, a, src, less) },
		"SegmentedSort": func() error {
			offsets, err := device.FromSlice(dev, []int{0, src.Len()})
			if err != nil {
				return err
			}
			if err := algo.Transform(dev, dst, src, same); err != nil {
				return err
			}
			return algo.SegmentedSort(dev, dst, offsets, less)
		},
	}
}

func TestAComparatorsPanicFailsAMergeOrSearch(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		src, dst := rig.Vector(t, dev, 0, 1, 0, 1), rig.Zeros[int](t, dev, 4)
		for name, call := range comparing(dev, dst, src, func(a, b int) bool { return reciprocal(a) > reciprocal(b) }) {
			err := synced(dev, call())
			assert.ErrorIs(t, err, ops.ErrPanic, name)
			assert.ErrorContains(t, err, reciprocalPlace(), name)
			assert.ErrorIs(t, readError(dst), ops.ErrPanic, name)
			require.NoError(t, dst.CopyFrom(make([]int, 4)))
		}
	})
}

func TestEvenAnEmptyMergeOrSearchChecksItsComparator(t *testing.T) {
	dev := rig.GPU(t, force.Paths{})
	empty := rig.Zeros[int](t, dev, 0)
	for name, call := range comparing(dev, empty, empty, func(a, b int) bool { return scale*a < b }) {
		assert.ErrorIs(t, call(), ops.ErrUntranslatable, name)
	}
}

// The sorted inputs are computed lazily from src, so that the first kernel of each call depends on the producer.
func TestMergesAndSearchesWaitForTheirProducer(t *testing.T) {
	ascending := func(src *device.Vector[int32]) iter.Range[int32] {
		return iter.Map(iter.Zip(iter.Counting[int32](0, src.Len()), src), func(p iter.Pair[int32, int32]) int32 {
			return p.First<<10 | p.Second
		})
	}
	halves := func(src *device.Vector[int32]) (a, b iter.Range[int32]) {
		return ascending(src.Slice(0, src.Len()/2)), ascending(src.Slice(src.Len()/2, src.Len()))
	}
	waitsForProducer(t, func(dev *device.Device, dst, src *device.Vector[int32]) error {
		a, b := halves(src)
		return algo.Merge(dev, dst, a, b, ops.Less)
	})
	waitsForProducer(t, func(dev *device.Device, dst, src *device.Vector[int32]) error {
		a, b := halves(src)
		_, err := algo.SetUnion(dev, dst, a, b, ops.Less)
		return err
	})
	waitsForProducer(t, func(dev *device.Device, dst, src *device.Vector[int32]) error {
		return algo.LowerBound(dev, dst, ascending(src), iter.Counting[int32](0, src.Len()), ops.Less)
	})
}

func TestMergesAndSearchesPastUint32(t *testing.T) {
	dev := hugeGPU(t, force.Paths{})
	dst := rig.Zeros[uint32](t, dev, pastUint32)
	half := func(i int) uint32 { return uint32(i / 2) }
	a, b := iter.Counting[uint32](0, pastUint32/2+1), iter.Counting[uint32](0, pastUint32/2)
	require.NoError(t, algo.Merge(dev, dst, a, b, ops.Less))
	requireEqual(t, dev, dst, half)

	halved := iter.MapOutput(dst, half)
	require.NoError(t, algo.LowerBound(dev, halved, iter.Counting(0, pastUint32), iter.Counting(1, pastUint32), ops.Less))
	requireEqual(t, dev, dst, func(i int) uint32 { return half(i + 1) })

	n, err := algo.SetDifference(dev, halved, iter.Counting(0, pastUint32+1000), iter.Counting(0, 1000), ops.Less)
	require.NoError(t, err)
	require.Equal(t, pastUint32, n)
	requireEqual(t, dev, dst, func(i int) uint32 { return half(i + 1000) })
}
