package main

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
)

func TestPlainGoFindsTheDistances(t *testing.T) {
	g := graph{firstEdges: []int{0, 2, 3, 4, 4, 5}, targets: []int32{1, 2, 2, 3, 0}}
	assert.Equal(t, []int32{0, 1, 1, 2, unreached}, g.distances())
}

func TestBothSearchesAgreeWithPlainGo(t *testing.T) {
	t.Setenv("WARPVEC_STRICT", "1")
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		for _, n := range []int{1, 2, 50_000} {
			assert.NoError(t, run(io.Discard, dev, n))
		}
		assert.Error(t, run(io.Discard, dev, -1))
	})
}
