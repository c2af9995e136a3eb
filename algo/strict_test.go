package algo_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func TestAStrictCPURefusesWhatAGPUWould(t *testing.T) {
	throughMap := func(x int) int { return map[int]int{1: 7}[x] }
	for setting, refuses := range map[string]bool{"1": true, "0": false} {
		t.Setenv("WARPVEC_STRICT", setting)
		dev := rig.CPU(t)
		stream, err := dev.NewStream()
		require.NoError(t, err)
		v, err := device.FromSlice(dev, []int{1, 2})
		require.NoError(t, err)
		wide, err := device.New[[4096]byte](dev, 1)
		require.NoError(t, err)

		transform := func(ex device.Executor) error { return algo.Transform(ex, v, v, throughMap) }
		_, inRange := algo.Reduce(dev, iter.Map(v, throughMap), 0, ops.Plus)
		_, recorded := dev.Record(transform)
		for _, err := range []error{transform(dev), transform(stream), inRange, recorded, dev.Warm(transform)} {
			if refuses {
				assert.ErrorIs(t, err, ops.ErrUntranslatable)
			} else {
				assert.NoError(t, err)
			}
		}
		_, err = algo.Reduce(dev, wide, [4096]byte{}, func(a, _ [4096]byte) [4096]byte { return a })
		assert.Equal(t, refuses, err != nil, err)

		if refuses {
			sum, err := algo.Reduce(dev, v, 0, ops.Plus)
			require.NoError(t, err)
			assert.Equal(t, 3, sum, "a refused call changes nothing")
		}
	}

	t.Setenv("WARPVEC_STRICT", "yes")
	_, err := device.Open("cpu")
	assert.ErrorIs(t, err, device.ErrArgument)
}
