package main

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
)

func TestAGPUAcceptsEveryProgram(t *testing.T) {
	t.Setenv("WARPVEC_STRICT", "1")
	dev, err := device.Open("auto")
	require.NoError(t, err)
	defer dev.Close()
	for _, p := range programs {
		assert.NoError(t, dev.Warm(func(ex device.Executor) error {
			w := work.Space{Ex: ex}
			w.Do(p.prepare(&w).call)
			return w.Err
		}), p.name)
	}
}

func TestWrongSamplesAreFound(t *testing.T) {
	right := slices.Repeat([]float32{1, -2}, 5)
	assert.NoError(t, compare(append(right[:9:9], -2.001), right))
	assert.ErrorContains(t, compare(append(right[:9:9], -2.01), right), "sample 9")
	assert.Error(t, compare(append(right[:9:9], float32(math.NaN())), right))
	assert.Error(t, compare(right, nil))
}
