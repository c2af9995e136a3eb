// Package rig opens devices and makes vectors for tests and benchmarks, and fails the test on any error in doing so.
package rig

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/backend/cuda"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/skip"
)

// CPU opens the CPU. It is closed when the test ends, and a failure that was never reported then fails the test.
func CPU(t testing.TB) *device.Device {
	t.Helper()
	dev, err := device.Open("cpu")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, dev.Close()) })
	return dev
}

// GPU opens the GPU in the same way, with its tuning overruled as given. Without one the test is skipped, as package
// skip describes.
func GPU(t testing.TB, forced force.Paths) *device.Device {
	t.Helper()
	dev, err := device.Open("cuda")
	skip.WithoutGPU(t, err)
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

// Stream opens a stream. It is closed when the test ends, and a failure that was never reported then fails the test.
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
