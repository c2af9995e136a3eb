// Package rig opens devices for tests and benchmarks, and reaches the GPU backend behind one.
package rig

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/backend/cuda"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/testsupport/needs"
)

// CPU opens the CPU until the test ends, when it must have no unreported failure.
func CPU(t testing.TB) *device.Device {
	t.Helper()
	dev, err := device.Open("cpu")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, dev.Close()) })
	return dev
}

// GPU is CPU for the GPU, with its tuning overruled as given. Without one the test is skipped: see package needs.
func GPU(t testing.TB, forced force.Paths) *device.Device {
	t.Helper()
	dev, err := device.Open("cuda")
	needs.GPU(t, err)
	t.Cleanup(func() { assert.NoError(t, dev.Close()) })
	if forced != (force.Paths{}) {
		Backend(dev).Force = forced
	}
	return dev
}

// Both runs a test on each backend, as the subtests "cpu" and "cuda".
func Both(t *testing.T, test func(t *testing.T, dev *device.Device)) {
	t.Helper()
	t.Run("cpu", func(t *testing.T) { test(t, CPU(t)) })
	t.Run("cuda", func(t *testing.T) { test(t, GPU(t, force.Paths{})) })
}

// Backend returns the backend of a GPU, or nil for the CPU. No call may be using the device meanwhile.
func Backend(dev *device.Device) *cuda.Backend {
	backend, _ := queue.Of(dev).Backend.(*cuda.Backend)
	return backend
}

// Vector returns a vector of values.
func Vector[T any](t testing.TB, ex device.Executor, values ...T) *device.Vector[T] {
	t.Helper()
	v, err := device.FromSlice(ex, values)
	require.NoError(t, err)
	return v
}

// Zeros returns a vector of n zeros.
func Zeros[T any](t testing.TB, ex device.Executor, n int) *device.Vector[T] {
	t.Helper()
	v, err := device.New[T](ex, n)
	require.NoError(t, err)
	return v
}

// Read returns a vector's elements.
func Read[T any](t testing.TB, v *device.Vector[T]) []T {
	t.Helper()
	values, err := v.ToSlice()
	require.NoError(t, err)
	return values
}

// Stream opens a stream until the test ends, when it must have no unreported failure.
func Stream(t testing.TB, dev *device.Device) *device.Stream {
	t.Helper()
	s, err := dev.NewStream()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

// Pinned returns pinned memory that holds values.
func Pinned[T any](t testing.TB, ex device.Executor, values ...T) *device.Pinned[T] {
	t.Helper()
	p, err := device.NewPinned[T](ex, len(values))
	require.NoError(t, err)
	copy(Elements(t, p), values)
	return p
}

// Elements returns pinned memory's elements.
func Elements[T any](t testing.TB, p *device.Pinned[T]) []T {
	t.Helper()
	elements, err := p.Elements()
	require.NoError(t, err)
	return elements
}
