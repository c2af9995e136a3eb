package proptest

import (
	"testing"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func triad[T ops.Number](b, c T) T { return b + 3*c }

func stamp[R any](a, b record[R]) record[R] { return record[R]{a.Key ^ b.Key, b.Rest} }

func stampAligned[R any](a, b aligned[R]) aligned[R] { return aligned[R]{a.Key ^ b.Key, b.Rest} }

func TestTransformElements(t *testing.T) {
	t.Parallel()
	all := []Option{on(loadMethods...), upTo(40, 20_000), around(1, 16, 256, 512, 1024, 2048, 4096, 8192)}
	old := []Option{all[1], all[2], on(tuned, loads, async, bulk, turing, ampere)} // With older architectures too.
	few := []Option{on(loadMethods...), upTo(6, 600)}

	parallel(t, "int8", func(t *testing.T) { Transform2(t, triad[int8], old...) })
	parallel(t, "long int8", func(t *testing.T) { Transform2(t, triad[int8], upTo(20, 400_000), on(tuned, turing, ampere)) })
	parallel(t, "int16", func(t *testing.T) { Transform2(t, triad[int16], all...) })
	parallel(t, "float32", func(t *testing.T) { Transform2(t, triad[float32], old...) })
	parallel(t, "float64", func(t *testing.T) { Transform2(t, triad[float64], all...) })
	parallel(t, "complex64", func(t *testing.T) { Transform2(t, ops.Minus[complex64], all...) })
	parallel(t, "Int128", func(t *testing.T) { Transform2(t, ops.Int128.Mul, all...) })
	parallel(t, "bool", func(t *testing.T) { Transform2(t, ops.And, all...) })
	parallel(t, "3 bytes", func(t *testing.T) { Transform2(t, stamp[[2]uint8], all...) })
	parallel(t, "6 bytes", func(t *testing.T) { Transform2(t, stamp[[2]uint16], all...) })
	parallel(t, "7 bytes", func(t *testing.T) { Transform2(t, stamp[[6]uint8], all...) })
	parallel(t, "12 bytes", func(t *testing.T) { Transform2(t, stamp[[2]float32], all...) })
	parallel(t, "13 bytes", func(t *testing.T) { Transform2(t, stamp[[12]uint8], all...) })
	parallel(t, "24 bytes", func(t *testing.T) { Transform2(t, stampAligned[[2]uint64], all...) })
	parallel(t, "33 bytes", func(t *testing.T) { Transform2(t, stamp[[32]uint8], all...) })
	parallel(t, "88 bytes", func(t *testing.T) { Transform2(t, stampAligned[[10]uint64], all...) })
	parallel(t, "1 KiB", func(t *testing.T) { Transform2(t, stampAligned[[127]uint64], few...) })
	parallel(t, "16 KiB", func(t *testing.T) { Transform2(t, stampAligned[[2047]uint64], few...) })
	parallel(t, "32 KiB to 8", func(t *testing.T) {
		Transform(t, func(x largest) uint64 { return x.Key + x.Rest[x.Key%4095] }, few...)
	})
	parallel(t, "padded", func(t *testing.T) {
		Transform(t, func(p padded) padded { return padded{int8(p.Rest), int64(p.Key)} }, all...)
	})
	parallel(t, "widening", func(t *testing.T) { Transform(t, func(x int8) float64 { return float64(x) / 3 }, all...) })
	parallel(t, "narrowing", func(t *testing.T) { Transform(t, func(x int64) uint8 { return uint8(x >> 9) }, all...) })
	parallel(t, "mixed", func(t *testing.T) {
		Transform3(t, func(a uint8, b bytes3, c int32) int16 { return int16(a) - int16(b.Rest[1]) + int16(c>>7) }, all...)
	})
	parallel(t, "panicking", func(t *testing.T) { Transform2(t, ops.Divides[int32], all...) })
}

func everyOffset[T ops.Number](t *testing.T) {
	s := newSuite(t, triad[T], []Option{on(loadMethods...), upTo(1, 1)})
	holds := transform2Property(s, triad[T])
	s.run(t, func(dev *device.Device, c trial) error {
		for i := range (maxOffset + 1) * (maxOffset + 1) {
			dst, src := i/(maxOffset+1), i%(maxOffset+1)
			if testing.Short() && dst != 5 {
				continue
			}
			if err := holds(dev, trial{4200 + i, [4]int{dst, src, maxOffset - src}, independent, c.Seed}); err != nil {
				return err
			}
		}
		return nil
	})
}

func TestTransformAtEveryOffset(t *testing.T) {
	t.Parallel()
	parallel(t, "int8", everyOffset[int8])
	parallel(t, "int16", everyOffset[int16])
	parallel(t, "float32", everyOffset[float32])
}

func inPlace[T ops.Number](t *testing.T) {
	nstream := func(a, b, c T) T { return a + b + 3*c }
	s := newSuite(t, nstream, []Option{on(loadMethods...), upTo(30, 20_000)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		x, xs := vector[T](b, nil)
		y, ys := vector[T](b, nil)
		return b.compare(algo.Transform3(b.dev, x, x, y, x, nstream), func() {
			for i := range xs {
				xs[i] = nstream(xs[i], ys[i], xs[i])
			}
		})
	}))
}

func TestTransformInPlace(t *testing.T) {
	t.Parallel()
	parallel(t, "int8", inPlace[int8])
	parallel(t, "float64", inPlace[float64])

	// The outputs differ in size and offset, so only the first can be aligned.
	parallel(t, "zipped", func(t *testing.T) {
		rotate := func(x iter.Triple[int8, int16, int32]) iter.Triple[int8, int16, int32] {
			return iter.Triple[int8, int16, int32]{First: int8(x.Third), Second: int16(x.First), Third: int32(x.Second)}
		}
		s := newSuite(t, rotate, []Option{on(loadMethods...), upTo(40, 20_000)})
		s.run(t, onTestbed(s, func(b *testbed) error {
			x, xs := vector[int8](b, nil)
			y, ys := vector[int16](b, nil)
			z, zs := vector[int32](b, nil)
			all := iter.Zip3(x, y, z)
			return b.compare(algo.Transform(b.dev, all, all, rotate), func() {
				for i := range xs {
					xs[i], ys[i], zs[i] = int8(zs[i]), int16(xs[i]), int32(ys[i])
				}
			})
		}))
	})
}
