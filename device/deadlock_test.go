package device_test

import (
	"errors"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
)

func fromDepth(depth int, f func() error) error {
	if depth == 0 {
		return f()
	}
	return errors.Join(fromDepth(depth-1, f))
}

func TestAnOperatorIsRefusedItsOwnDeviceAtAnyDepth(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	dev, other := rig.CPU(t), rig.CPU(t)
	v := rig.Vector(t, dev, 1)
	get := func() error { return errorOf(v.Get(0)) }
	require.NoError(t, algo.For(dev, 64, func(int) {
		assert.ErrorIs(t, fromDepth(2000, get), device.ErrArgument)
		assert.NoError(t, algo.For(other, 4, func(int) { assert.ErrorIs(t, get(), device.ErrArgument) }))
	}))
}

func TestAnOperatorMayUseAnotherDevice(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	dev, other := rig.CPU(t), rig.CPU(t)
	table := rig.Vector(t, other, 7)
	started, release := make(chan bool), make(chan bool)
	var busy sync.WaitGroup
	busy.Go(func() {
		assert.NoError(t, algo.For(other, 1, func(int) {
			close(started)
			<-release
		}))
	})
	<-started
	require.NoError(t, algo.For(dev, 20_000, func(i int) {
		if i == 0 {
			go close(release)
		}
		x, err := table.Get(0)
		assert.NoError(t, err)
		assert.Equal(t, 7, x)
	}))
	busy.Wait()
}

func TestOneOfARingOfOperatorsIsRefused(t *testing.T) {
	devices := []*device.Device{rig.CPU(t), rig.CPU(t), rig.CPU(t)}
	var started, ended sync.WaitGroup
	started.Add(len(devices))
	refusals := make(chan error, len(devices))
	for i, dev := range devices {
		ended.Go(func() {
			assert.NoError(t, algo.For(dev, 1, func(int) {
				started.Done()
				started.Wait()
				if err := errorOf(device.New[int](devices[(i+1)%len(devices)], 1)); err != nil {
					refusals <- err
				}
			}))
		})
	}
	ended.Wait()
	require.Len(t, refusals, 1)
	assert.ErrorIs(t, <-refusals, device.ErrArgument)
}
