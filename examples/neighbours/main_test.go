package main

import (
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
)

func TestLaterStepsCompileNothingAndTakeNoMoreMemory(t *testing.T) {
	dev := rig.GPU(t, force.Paths{})
	var logged strings.Builder
	device.SetLogger(slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{Level: slog.LevelDebug})))
	defer device.SetLogger(nil)

	const n = 30_000
	grids := schedule(n, 16)
	require.True(t, slices.ContainsFunc(grids, func(g grid) bool { return g.side > grids[0].side }))
	require.True(t, slices.ContainsFunc(grids, func(g grid) bool { return g.side < grids[0].side }))
	var first device.MemoryStats
	_, err := searchOnDevice(dev, scatter(n), grids, func(step int) {
		memory, err := dev.Memory()
		require.NoError(t, err)
		if step == 0 {
			first = memory
			require.Greater(t, first.Peak, first.InUse, "the sort's scratch memory goes unseen")
			logged.Reset()
		}
		require.Empty(t, logged.String(), "step %d", step)
		require.Equal(t, first, memory, "step %d", step)
	})
	require.NoError(t, err)

	// An empty log proves nothing unless a new kernel would show in it. This is checked only once, because a repeat of
	// this test would find the kernel already loaded.
	showsNewKernels.Do(func() {
		require.NoError(t, algo.Fill(dev, rig.Zeros[point](t, dev, 1), point{}))
		require.Contains(t, logged.String(), "kernel=")
	})
}

var showsNewKernels sync.Once

func TestBothVersionsAgree(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		for _, n := range []int{1, 2, 5000} {
			require.NoError(t, compare(io.Discard, dev, n, 6))
		}
	})
}

func TestCellsMissNoNeighbour(t *testing.T) {
	for _, n := range []int{50, 2000} {
		grids := schedule(n, 3)
		o := searchInPlainGo(scatter(n), grids)
		for i, p := range o.particles {
			var want int32
			for j, other := range o.particles {
				if i != j {
					want += grids[2].near(p.Position, other.Position)
				}
			}
			require.Equal(t, want, o.neighbours[i])
		}
		require.Greater(t, o.pairs[2], n)
	}
}
