package algo_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func TestTransformPastUint32(t *testing.T) {
	for method := force.Loads; method <= force.BulkCopy; method++ {
		t.Run(fmt.Sprint("load method ", method), func(t *testing.T) {
			dev := hugeGPU(t, force.Paths{LoadMethod: method})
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

func TestTransformAndSortWaitForTheirProducer(t *testing.T) {
	waitsForProducer(t, func(dev *device.Device, dst, src *device.Vector[int32]) error {
		return algo.Transform(dev, dst, src, ops.Negate)
	})
	waitsForProducer(t, func(dev *device.Device, dst, src *device.Vector[int32]) error {
		return algo.MergeSortCopy(dev, dst, src, ops.Less)
	})
}
