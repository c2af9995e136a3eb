package device_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
)

// timed times a call, after a first one that pays for whatever is made once.
func timed(b *testing.B, name string, bytes int, call func() error) {
	b.Run(name, func(b *testing.B) {
		b.SetBytes(int64(bytes))
		require.NoError(b, call())
		for b.Loop() {
			if err := call(); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// BenchmarkTransfer moves a gibibyte each way: by the plain driver call, from a Go slice, and from pinned memory.
func BenchmarkTransfer(b *testing.B) {
	const n = 1 << 30
	dev, slice := rig.GPU(b, force.Paths{}), make([]byte, n)
	for i := range slice {
		slice[i] = byte(i)
	}
	v, pinned, stream := rig.Zeros[byte](b, dev, n), rig.Pinned(b, dev, slice...), rig.Backend(dev).Stream
	address, err := stream.Allocate(n)
	require.NoError(b, err)

	timed(b, "in/driver", n, func() error { return stream.Upload(address, slice) })
	timed(b, "in/FromSlice", n, func() error {
		v, err := device.FromSlice(dev, slice)
		if err != nil {
			return err
		}
		return v.Close()
	})
	timed(b, "in/Upload", n, func() error {
		if err := device.Upload(dev, v, pinned); err != nil {
			return err
		}
		return dev.Sync()
	})
	timed(b, "out/driver", n, func() error { return stream.Download(slice, address) })
	timed(b, "out/CopyTo", n, func() error { return v.CopyTo(slice) })
	timed(b, "out/Download", n, func() error {
		if err := device.Download(dev, pinned, v); err != nil {
			return err
		}
		return dev.Sync()
	})

	// Up, through a kernel and down again, in 16 pieces.
	pipeline := func(executors ...device.Executor) func() error {
		return func() error {
			for i := range 16 {
				ex, lo, hi := executors[i%len(executors)], i*n/16, (i+1)*n/16
				p, w := pinned.Slice(lo, hi), v.Slice(lo, hi)
				if err := device.Upload(ex, w, p); err != nil {
					return err
				}
				if err := algo.Transform(ex, w, w, func(x byte) byte { return x + 1 }); err != nil {
					return err
				}
				if err := device.Download(ex, p, w); err != nil {
					return err
				}
			}
			return errorOf(pinned.Elements())
		}
	}
	timed(b, "pipeline/1 stream", n, pipeline(dev))
	timed(b, "pipeline/3 streams", n, pipeline(dev, rig.Stream(b, dev), rig.Stream(b, dev)))
	require.NoError(b, stream.Free(address))
}

// BenchmarkGraph runs a chain of 100 Transforms of 2^16 elements and waits for it.
func BenchmarkGraph(b *testing.B) {
	dev := rig.GPU(b, force.Paths{})
	v := rig.Zeros[float32](b, dev, 1<<16)
	chain := func(ex device.Executor) error {
		for range 100 {
			if err := algo.Transform(ex, v, v, func(x float32) float32 { return x/2 + 1 }); err != nil {
				return err
			}
		}
		return nil
	}
	g, err := dev.Record(chain)
	require.NoError(b, err)
	timed(b, "live", 0, func() error {
		if err := chain(dev); err != nil {
			return err
		}
		return dev.Sync()
	})
	timed(b, "replayed", 0, func() error {
		if err := g.Run(dev); err != nil {
			return err
		}
		return dev.Sync()
	})
}

// BenchmarkSmallThings times what a service may do for each request.
func BenchmarkSmallThings(b *testing.B) {
	dev := rig.GPU(b, force.Paths{})
	v, other := rig.Zeros[int](b, dev, 1), rig.Stream(b, dev)
	timed(b, "NewStream", 0, func() error {
		s, err := dev.NewStream()
		if err != nil {
			return err
		}
		return s.Close()
	})
	timed(b, "New", 0, func() error {
		v, err := device.NewUninitialized[int](dev, 1000)
		if err != nil {
			return err
		}
		return v.Close()
	})
	timed(b, "Get", 0, func() error { return errorOf(v.Get(0)) })
	for name, second := range map[string]device.Executor{"two calls/1 stream": dev, "two calls/2 streams": other} {
		timed(b, name, 0, func() error {
			if err := algo.Transform(dev, v, v, increment); err != nil {
				return err
			}
			if err := algo.Transform(second, v, v, increment); err != nil {
				return err
			}
			return second.Sync()
		})
	}
}

// BenchmarkContendedAtomics updates one address from every thread, in ways that the GPU has no instruction for.
func BenchmarkContendedAtomics(b *testing.B) {
	dev := rig.GPU(b, force.Paths{})
	total := rig.Zeros[float32](b, dev, 1)
	span := total.Span()
	for _, n := range []int{1 << 14, 1 << 18, 1 << 20, 1 << 22} {
		update := func(name string, body func(int)) {
			timed(b, fmt.Sprint(name, "/", n), 0, func() error {
				if err := algo.Fill(dev, total, 0); err != nil {
					return err
				}
				if err := algo.ForEach(dev, iter.Counting(0, n), body); err != nil {
					return err
				}
				return dev.Sync()
			})
		}
		update("tiny AtomicAdd", func(int) { device.AtomicAdd(span, 0, 0x1p-130) })
		update("rising AtomicMax", func(i int) { device.AtomicMax(span, 0, float32(i)) })
	}
}
