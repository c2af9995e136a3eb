package main

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/nvrtc"
	"github.com/warpvec/warpvec/internal/testsupport/needs"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// These time what a Go program sees of the GPU: compiling, queuing and transfers.

// BenchmarkFirstUse compiles only once in a process, so run it first and with -benchtime 1x.
func BenchmarkFirstUse(b *testing.B) {
	dev := rig.GPU(b, force.Paths{})
	v := rig.Vector(b, dev, randomKeys(1<<24)...)
	once := func(name string, call func() error) {
		start := time.Now()
		require.NoError(b, call())
		require.NoError(b, dev.Sync())
		b.ReportMetric(time.Since(start).Seconds(), name+"-s")
	}
	once("Transform", func() error { return algo.Transform(dev, v, v, func(x int32) int32 { return x*x + 7 }) })
	once("MergeSort", func() error { return algo.MergeSort(dev, v, func(a, b int32) bool { return a^1 < b^1 }) })
	b.ReportMetric(0, "ns/op")
}

// BenchmarkQueue times the host's part of a call, beside a bare launch of an empty kernel through the same binding.
func BenchmarkQueue(b *testing.B) {
	dev := rig.GPU(b, force.Paths{})
	stream := rig.Backend(dev).Stream
	empty, err := needs.NVRTC(b).Compile(`struct P { char bytes[104]; }; extern "C" __global__ void empty(P) {}`, nil,
		nvrtc.Target{Architecture: stream.Architecture})
	require.NoError(b, err)
	kernel, err := stream.Load(empty.Image, "empty", 0)
	require.NoError(b, err)
	grid := driver.Grid{Blocks: 512, Threads: 128, Dependent: stream.Architecture >= 90}
	parameter := make([]byte, 104)

	x, y := rig.Zeros[float32](b, dev, 1<<16), rig.Zeros[float32](b, dev, 1<<16)
	triad := ops.Bind2(float32(3), func(s, b, c float32) float32 { return b + s*c })
	queuing := func(call func() error) func(*testing.B) {
		return func(b *testing.B) {
			b.ReportAllocs()
			require.NoError(b, call())
			require.NoError(b, dev.Sync())
			for b.Loop() {
				if err := call(); err != nil {
					b.Fatal(err)
				}
			}
		}
	}
	b.Run("bare", queuing(func() error { return stream.Launch(kernel, grid, parameter) }))
	b.Run("Transform2", queuing(func() error { return algo.Transform2(dev, x, x, y, triad) }))
}

// BenchmarkRoundTrip goes from a Go slice to a Go slice, to show from what length the GPU pays.
func BenchmarkRoundTrip(b *testing.B) {
	calls := []struct {
		name string
		call func(*device.Device, iter.Range[int32]) error
	}{
		{"MergeSort", func(dev *device.Device, v iter.Range[int32]) error { return algo.MergeSort(dev, v, less[int32]) }},
		{"Transform", func(dev *device.Device, v iter.Range[int32]) error {
			return algo.Transform(dev, v, v, func(x int32) int32 { return x*x + 1 })
		}},
		{"Mandelbrot", func(dev *device.Device, v iter.Range[int32]) error {
			return algo.Transform(dev, v, v, func(x int32) int32 {
				return int32(mandelbrot(float32(uint16(x))/(1<<16), float32(uint16(x>>16))/(1<<16)))
			})
		}},
	}
	devices := []*device.Device{rig.CPU(b), rig.GPU(b, force.Paths{})}
	for _, c := range calls {
		for power := 8; power <= 24; power += 2 {
			in, out := randomKeys(1<<power), randomKeys(1<<power)
			for i, dev := range devices {
				b.Run(fmt.Sprintf("%s/2^%d/%s", c.name, power, []string{"cpu", "cuda"}[i]), func(b *testing.B) {
					v := rig.Zeros[int32](b, dev, len(in))
					defer v.Close()
					trip := func() error {
						if err := v.CopyFrom(in); err != nil {
							return err
						}
						if err := c.call(dev, v); err != nil {
							return err
						}
						return v.CopyTo(out)
					}
					require.NoError(b, trip())
					for b.Loop() {
						require.NoError(b, trip())
					}
				})
			}
		}
	}
}

func randomKeys(n int) []int32 {
	keys := make([]int32, n)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range keys {
		keys[i] = int32(random.Uint32())
	}
	return keys
}
