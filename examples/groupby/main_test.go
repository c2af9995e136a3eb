package main

import (
	"io"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
)

func TestBothVersionsAgree(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		for _, n := range []int{0, 1, 30_000} {
			for _, k := range []int{10, math.MaxInt} {
				require.NoError(t, compare(io.Discard, dev, purchases(n), k))
			}
		}
	})
}

func TestStatistics(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		best, count, err := groupOnDevice(dev, table{[]uint32{9, 4, 9, 7, 9}, []int32{2, 8, 5, 1, 1}}, 2)
		require.NoError(t, err)
		require.Equal(t, 3, count)
		want := []group{{First: 4, Second: stats{1, 8, 64, 8, 8}}, {First: 9, Second: stats{3, 8, 30, 1, 5}}}
		require.Equal(t, want, best)
	})
}
