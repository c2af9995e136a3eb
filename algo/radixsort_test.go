package algo_test

import (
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

func TestRadixSortRefusals(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v, w := rig.Vector(t, dev, 3, 2, 1, 0), rig.Vector(t, dev, 0, 1, 2, 3)
		endless := iter.Permute(v, iter.Constant(0, 1<<39))
		for want, errs := range map[error][]error{
			device.ErrArgument: {
				algo.RadixSort[int](dev, nil), algo.RadixSortByKey[int, int](dev, v, nil),
				algo.SortByKey[int, int](dev, v, nil),
			},
			device.ErrLength:      {algo.RadixSortByKey(dev, v, w.Slice(1, 4)), algo.SortByKey(dev, v.Slice(0, 0), w)},
			device.ErrReadOnly:    {algo.Sort(dev, iter.Counting(0, 4)), algo.SortByKey(dev, v, iter.Map(w, same))},
			device.ErrWriteOnly:   {algo.RadixSortByKeyDescending(dev, v, iter.Discard[int](4))},
			device.ErrWrongDevice: {algo.RadixSortByKey(dev, v, rig.Zeros[int](t, rig.CPU(t), 4))},
			device.ErrAliasing:    {algo.RadixSortByKey(dev, v, v), algo.SortByKey(dev, v, iter.Reverse(v))},
			device.ErrOutOfMemory: {algo.RadixSortDescending(dev, endless)},
		} {
			for i, err := range errs {
				assert.ErrorIs(t, err, want, "case %d", i)
			}
		}
		assert.Equal(t, []int{3, 2, 1, 0}, rig.Read(t, v))
		assert.Equal(t, []int{0, 1, 2, 3}, rig.Read(t, w))
	})
}

func TestRadixSortFaults(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		const n = 10_000
		keys, values := rig.Zeros[int](t, dev, n), rig.Zeros[int](t, dev, n)
		err := algo.RadixSortByKey(dev, iter.MapReadWrite(keys, reciprocal, same), values)
		assert.ErrorIs(t, synced(dev, err), ops.ErrPanic)
		assert.ErrorIs(t, readError(values), ops.ErrPanic)

		keys, values = rig.Zeros[int](t, dev, n), rig.Zeros[int](t, dev, n)
		err = algo.RadixSortByKey(dev, keys, iter.Permute(values, iter.Counting(1, n)))
		assert.ErrorIs(t, synced(dev, err), device.ErrOutOfRange)
	})
}

func TestRadixSortWaitsForItsProducer(t *testing.T) {
	waitsForProducer(t, func(dev *device.Device, dst, src *device.Vector[int32]) error {
		if err := algo.RadixSortDescending(dev, src); err != nil {
			return err
		}
		if err := algo.Transform(dev, dst, src, same); err != nil {
			return err
		}
		return algo.RadixSort(dev, dst)
	})
}

func TestRadixSortPastUint32(t *testing.T) {
	dev := hugeGPU(t, force.Paths{})
	keys := rig.Zeros[uint32](t, dev, pastUint32)
	half := func(i int) uint32 { return uint32(i / 2) }
	require.NoError(t, algo.Transform(dev, keys, iter.Shuffle(pastUint32, 1), half))
	require.NoError(t, algo.RadixSort(dev, keys))
	requireEqual(t, dev, keys, half)
}

func TestRadixSortOfBytesPastUint32(t *testing.T) {
	dev := hugeGPU(t, force.Paths{})
	keys := rig.Zeros[uint8](t, dev, pastUint32)
	require.NoError(t, keys.Set(0, 1))
	require.NoError(t, algo.RadixSort(dev, keys))
	requireEqual(t, dev, keys, func(i int) uint8 { return uint8(i / (pastUint32 - 1)) })
}

// One digit has more than 2^32 keys, and the values show that they keep their order.
func TestRadixSortByKeyPastUint32(t *testing.T) {
	dev := hugeGPU(t, force.Paths{})
	keys, values := rig.Zeros[int8](t, dev, pastUint32), rig.Zeros[uint8](t, dev, pastUint32)
	require.NoError(t, keys.Set(0, 1))
	require.NoError(t, algo.Transform(dev, values, iter.Counting(0, pastUint32), byteAt))
	require.NoError(t, algo.RadixSortByKey(dev, keys, values))
	requireEqual(t, dev, values, func(i int) uint8 { return byteAt((i + 1) % pastUint32) })
}
