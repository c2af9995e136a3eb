package device_test

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/ops"
)

func TestAnOperatorThatEndsTheCallerFailsItsOutput(t *testing.T) {
	dev := rig.CPU(t)
	v := rig.Vector(t, dev, 1)
	var caller sync.WaitGroup
	caller.Go(func() {
		_ = algo.Transform(dev, v, v, func(x int) int {
			runtime.Goexit()
			return x
		})
	})
	caller.Wait()
	assert.ErrorIs(t, errorOf(v.ToSlice()), ops.ErrPanic)
	require.NoError(t, algo.Fill(dev, v, 2))
	assert.Equal(t, []int{2}, rig.Read(t, v))
	assert.NoError(t, dev.Sync())
}
