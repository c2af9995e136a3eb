package device_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/backend/cuda"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/internal/testsupport/standin"
	"github.com/warpvec/warpvec/ops"
)

// holdKernel leaves a kernel running on a stream of its own until release is called.
func holdKernel(t *testing.T, dev *device.Device) (release func()) {
	t.Helper()
	s, v := rig.Stream(t, dev), rig.Vector(t, dev, 1)
	require.NoError(t, algo.Transform(s, v, v, increment))
	release = standin.Hold()
	require.NoError(t, algo.Transform(s, v, v, increment))
	return release
}

func TestWhatMustWaitForAKernelDoesSoWithoutTheDriversLock(t *testing.T) {
	libraries := standin.Build(t)
	type call = func(*device.Device, *device.Vector[int], *device.Pinned[int]) error
	for name, call := range map[string]call{
		"first use": func(dev *device.Device, v *device.Vector[int], _ *device.Pinned[int]) error {
			return algo.Transform(dev, v, v, ops.Negate)
		},
		"Warm": func(dev *device.Device, v *device.Vector[int], _ *device.Pinned[int]) error {
			return dev.Warm(func(ex device.Executor) error { return algo.Transform(ex, v, v, ops.Negate) })
		},
		"unpinning": func(_ *device.Device, _ *device.Vector[int], p *device.Pinned[int]) error { return p.Close() },
		"very many streams": func(dev *device.Device, _ *device.Vector[int], _ *device.Pinned[int]) error {
			for range 600 {
				rig.Stream(t, dev)
			}
			return nil
		},
	} {
		libraries.Run(t, name, func(t *testing.T) {
			dev := rig.GPU(t, force.Paths{})
			v, p, other := rig.Vector(t, dev, 1), rig.Pinned(t, dev, 1), rig.Stream(t, dev)
			release, done := holdKernel(t, dev), make(chan error, 1)
			go func() { done <- call(dev, v, p) }()
			eventually(t, func() bool { return standin.Blocked() > 0 || len(done) > 0 })
			assert.Equal(t, []int{2}, rig.Read(t, rig.Vector(t, other, 2)))
			release()
			require.NoError(t, <-done)
			assert.Zero(t, standin.Stalls())
		})
	}
}

func TestOpeningStreamsWaitsForNoKernel(t *testing.T) {
	standin.Build(t).Run(t, "stand-in", func(t *testing.T) {
		dev := rig.GPU(t, force.Paths{})
		defer holdKernel(t, dev)()
		for range 250 {
			rig.Stream(t, dev)
		}
		assert.Zero(t, standin.Stalls())
	})
}

func neverCompiles(x int) int { return x + 2 }

func TestACompilationThatHangsFailsItsCall(t *testing.T) {
	standin.Build(t).Run(t, "stand-in", func(t *testing.T) {
		dev := rig.GPU(t, force.Paths{})
		v := rig.Vector(t, dev, 1)
		require.Equal(t, 10*time.Minute, cuda.CompileLimit)
		for _, limit := range []time.Duration{time.Millisecond, time.Hour} { // The second call does not wait again.
			cuda.CompileLimit = limit
			err := algo.Transform(dev, v, v, neverCompiles)
			assert.ErrorIs(t, err, ops.ErrUntranslatable)
			assert.Regexp(t, fmt.Sprint("operator neverCompiles .* not finished after ", time.Millisecond), err)
		}
		require.NoError(t, algo.Transform(dev, v, v, increment))
		assert.Equal(t, []int{1}, rig.Read(t, v))
	}, "STAND_IN_HANG=neverCompiles")
}
