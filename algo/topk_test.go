package algo_test

import (
	"sync/atomic"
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

func TestTopKRefusals(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v, w := rig.Vector(t, dev, 3, 2, 1, 0), rig.Vector(t, dev, 7, 7)
		for want, errs := range map[error][]error{
			device.ErrArgument:    {algo.TopK(dev, w, v, nil), algo.TopK(dev, w.Slice(0, 0), v, nil)},
			device.ErrLength:      {algo.TopK(dev, v, w, ops.Less)},
			device.ErrAliasing:    {algo.TopK(dev, v.Slice(0, 2), v, ops.Less), algo.TopK(dev, v, v, ops.Less)},
			device.ErrReadOnly:    {algo.TopK(dev, iter.Counting(0, 2), v, ops.Less)},
			device.ErrWriteOnly:   {algo.TopK(dev, w, iter.Discard[int](4), ops.Less)},
			device.ErrOutOfMemory: {algo.TopK(dev, iter.Discard[int](1<<38), iter.Counting(0, 1<<39), ops.Less)},
		} {
			for i, err := range errs {
				assert.ErrorIs(t, err, want, "case %d", i)
			}
		}
		assert.Equal(t, []int{3, 2, 1, 0}, rig.Read(t, v))
		assert.Equal(t, []int{7, 7}, rig.Read(t, w))
	})
}

func TestTopKFaults(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		const n = 1 << 20
		top := rig.Zeros[int](t, dev, 3)
		withZero := iter.Counting(-n/2, n)
		err := algo.TopK(dev, top, withZero, func(a, b int) bool { return a+reciprocal(a) < b+reciprocal(b) })
		assert.ErrorIs(t, synced(dev, err), ops.ErrPanic)
		assert.ErrorIs(t, readError(top), ops.ErrPanic)
		err = algo.TopK(dev, top, iter.Map(withZero, reciprocal), ops.Less)
		assert.ErrorIs(t, synced(dev, err), ops.ErrPanic)
	})
}

func TestTopKComparesAboutOnceAnElement(t *testing.T) {
	const n = 1 << 20
	dev := rig.CPU(t)
	for name, src := range map[string]iter.Range[int]{
		"ascending": iter.Counting(0, n), "descending": iter.Reverse(iter.Counting(0, n)),
		"shuffled": iter.Shuffle(n, 1), "equal": iter.Constant(0, n),
	} {
		var comparisons atomic.Int64
		require.NoError(t, algo.TopK(dev, iter.Discard[int](10), src, func(a, b int) bool {
			comparisons.Add(1)
			return a < b
		}))
		assert.Less(t, comparisons.Load(), int64(n+n/10), name)
	}
}

func TestTopKWaitsForItsProducer(t *testing.T) {
	waitsForProducer(t, func(dev *device.Device, dst, src *device.Vector[int32]) error {
		return algo.TopK(dev, dst.Slice(dst.Len()-1000, dst.Len()), src, ops.Greater)
	})
}

func TestTopKPastUint32(t *testing.T) {
	dev := hugeGPU(t, force.Paths{})
	top := rig.Zeros[int](t, dev, 3)
	require.NoError(t, algo.TopK(dev, top, iter.Shuffle(pastUint32, 1), ops.Greater))
	assert.Equal(t, []int{pastUint32 - 1, pastUint32 - 2, pastUint32 - 3}, rig.Read(t, top))
}
