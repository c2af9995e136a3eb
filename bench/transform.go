package main

import (
	"math"
	"reflect"
	"slices"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

var transformVariants = []variant{
	{name: "plain", forced: force.Paths{LoadMethod: force.Loads, OneElementAThread: true}},
	{name: "vector loads", forced: force.Paths{LoadMethod: force.Loads}},
	{name: "memcpy_async", forced: force.Paths{LoadMethod: force.AsyncCopy}},
	{name: "bulk copy", forced: force.Paths{LoadMethod: force.BulkCopy}},
	{name: "CUB, 64-bit offsets", peerSuffix: "/64-bit"},
}

// transformCall is a Transform of any number of sources.
type transformCall[T any] struct {
	inputs  int
	inPlace bool // It overwrites its first source.
	call    func(dev device.Executor, dst *device.Vector[T], src []*device.Vector[T]) error
}

func unary[T any](f func(T) T) transformCall[T] {
	return transformCall[T]{1, false, func(dev device.Executor, dst *device.Vector[T], src []*device.Vector[T]) error {
		return algo.Transform(dev, dst, src[0], f)
	}}
}

func binary[T any](f func(T, T) T) transformCall[T] {
	return transformCall[T]{2, false, func(dev device.Executor, dst *device.Vector[T], src []*device.Vector[T]) error {
		return algo.Transform2(dev, dst, src[0], src[1], f)
	}}
}

func ternary[T any](inPlace bool, f func(T, T, T) T) transformCall[T] {
	return transformCall[T]{3, inPlace, func(dev device.Executor, dst *device.Vector[T], src []*device.Vector[T]) error {
		return algo.Transform3(dev, dst, src[0], src[1], src[2], f)
	}}
}

// placed returns two workloads for k: one with aligned inputs, and one with inputs that start one element later.
func placed[T any](name string, element maker[T], k transformCall[T]) (workloads []workload) {
	for offset, placement := range []string{"aligned", "offset"} {
		prepare := func(w *work.Space, n int) job {
			var whole, src []*device.Vector[T]
			for i := range k.inputs {
				whole = append(whole, generate(w, n+1, uint64(1+i), element))
				src = append(src, whole[i].Slice(offset, offset+n))
			}
			dst := src[0]
			reset := func() error { return fill(w.Ex, whole[0], randomBits{1, 1}, element) }
			if !k.inPlace {
				dst = work.Allocate[T](w, n)
				reset = nil
			}
			return job{
				reset:    reset,
				call:     func() error { return k.call(w.Ex, dst, src) },
				checksum: func() (digest, error) { return checksum(w.Ex, dst) },
			}
		}
		workloads = append(workloads, workload{
			algorithm: "Transform", name: name + "/" + placement, elementSize: int(reflect.TypeFor[T]().Size()),
			variants: transformVariants, prepare: prepare,
		})
	}
	return workloads
}

// babelStream returns the workloads for the four operators of BabelStream, which CUB's own benchmark uses.
func babelStream[T any](
	name string, element maker[T], mul func(T) T, add, triad func(T, T) T, nstream func(T, T, T) T,
) []workload {
	return slices.Concat(
		placed("mul/"+name, element, unary(mul)),
		placed("add/"+name, element, binary(add)),
		placed("triad/"+name, element, binary(triad)),
		placed("nstream/"+name, element, ternary(true, nstream)))
}

func babelNumbers[T int8 | int16 | float32 | float64](name string, element maker[T]) []workload {
	s := T(-2)
	return babelStream(name, element,
		ops.Bind(s, ops.Multiplies[T]),
		ops.Plus[T],
		ops.Bind2(s, func(s, b, c T) T { return b + s*c }),
		ops.Bind3(s, func(s, a, b, c T) T { return a + b + s*c }))
}

func babelInt128() []workload {
	s := ops.Int128From(-2)
	return babelStream("Int128", same[ops.Int128],
		ops.Bind(s, ops.Int128.Mul),
		ops.Int128.Add,
		ops.Bind2(s, func(s, b, c ops.Int128) ops.Int128 { return b.Add(s.Mul(c)) }),
		ops.Bind3(s, func(s, a, b, c ops.Int128) ops.Int128 { return a.Add(b).Add(s.Mul(c)) }))
}

// threeSteps does mul's work in three steps, two of which cancel: as three Maps, and as one operator.
func threeSteps[T int8 | float32](name string, element maker[T]) []workload {
	factors := [3]T{-1, -1, -2}
	times := func(i int) func(T) T { return ops.Bind(factors[i], ops.Multiplies[T]) }
	f, g, h := times(0), times(1), times(2)
	maps := func(dev device.Executor, dst *device.Vector[T], src []*device.Vector[T]) error {
		return algo.Transform(dev, dst, iter.Map(iter.Map(iter.Map(src[0], f), g), h), same[T])
	}
	fused := ops.Bind(factors, func(s [3]T, x T) T { return s[2] * (s[1] * (s[0] * x)) })
	workloads := []workload{
		placed("three-maps/"+name, element, transformCall[T]{1, false, maps})[0],
		placed("three-steps/"+name, element, unary(fused))[0],
	}
	for i := range workloads {
		workloads[i].peerName = "three-steps/" + name + "/aligned"
	}
	return workloads
}

// floats are elements whose size is not a power of two.
type floats interface {
	[3]float32 | [6]float32 | [22]float32
}

func addFloats[T floats](name string) workload {
	element := func(x ops.Int128) (v T) {
		for i := range len(v) {
			v[i] = makeFloat[float32](x)
		}
		return v
	}
	return placed("add/"+name, element, binary(func(a, b T) T {
		for i := range len(a) {
			a[i] += b[i]
		}
		return a
	}))[0]
}

type market struct{ rate, volatility float64 }

// call prices a European call option by Black and Scholes. Its arguments lie in [0, 1).
func (m market) call(s, k, t float64) float64 {
	spot, strike, years := 50+100*s, 50+100*k, 0.25+2*t
	spread := m.volatility * math.Sqrt(years)
	d1 := (math.Log(spot/strike) + (m.rate+m.volatility*m.volatility/2)*years) / spread
	return spot*normal(d1) - strike*math.Exp(-m.rate*years)*normal(d1-spread)
}

func normal(x float64) float64 { return math.Erfc(-x*(1/math.Sqrt2)) / 2 }

func mandelbrot(u, v float32) float32 {
	cx, cy := 3*u-2, 2*v-1
	var x, y float32
	var steps int32
	for ; steps < 256 && x*x+y*y <= 4; steps++ {
		x, y = x*x-y*y+cx, 2*x*y+cy
	}
	return float32(steps)
}

func init() { workloads = append(workloads, transformWorkloads()...) }

func transformWorkloads() []workload {
	options := placed("black-scholes/float64", makeFloat[float64], ternary(false, ops.Bind3(market{0.02, 0.3}, market.call)))[0]
	options.tolerance = 1e-12
	return slices.Concat(
		babelNumbers("int8", makeInteger[int8]),
		babelNumbers("int16", makeInteger[int16]),
		babelNumbers("float32", makeFloat[float32]),
		babelNumbers("float64", makeFloat[float64]),
		babelInt128(),
		threeSteps("int8", makeInteger[int8]),
		threeSteps("float32", makeFloat[float32]),
		[]workload{
			addFloats[[3]float32]("12-byte"),
			addFloats[[6]float32]("24-byte"),
			addFloats[[22]float32]("88-byte"),
			options,
			placed("mandelbrot/float32", makeFloat[float32], binary(mandelbrot))[0],
		})
}
