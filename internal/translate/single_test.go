package translate_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/math32"
	"github.com/warpvec/warpvec/ops"
)

// These test what computes in single precision or less: package math32, the 16-bit floats, and normal numbers.

func singles(values []float64) []float32 {
	converted := make([]float32, len(values))
	for i, x := range values {
		converted[i] = float32(x)
	}
	return converted
}

func approximateSingles(n int) []approximate {
	binary := func(name string, f func(x, y float32) float32, lo, hi, limit float64) approximate {
		xs, ys := pairs(singles(specialFloats))
		name = "math32." + name
		return approximate{name, fmt.Sprintf("%g to %g", lo, hi), limit,
			trial.With(name, f, singles(sample(1, n, lo, hi)), singles(sample(2, n, lo, hi))), trial.With(name, f, xs, ys)}
	}
	unary := func(name string, f func(float32) float32, lo, hi, limit float64) approximate {
		return binary(name, func(x, _ float32) float32 { return f(x) }, lo, hi, limit)
	}
	return []approximate{
		unary("Rsqrt", math32.Rsqrt, 0, 1e6, 2),
		unary("Cbrt", math32.Cbrt, -1e6, 1e6, 1),
		binary("Hypot", math32.Hypot, -1e6, 1e6, 3),
		binary("Pow", math32.Pow, 0, 30, 4),
		unary("Exp", math32.Exp, -87, 88, 2),
		unary("Exp2", math32.Exp2, -126, 127, 2),
		unary("Expm1", math32.Expm1, -87, 88, 1),
		unary("Log", math32.Log, 0, 1e6, 1),
		unary("Log2", math32.Log2, 0, 1e6, 1),
		unary("Log10", math32.Log10, 0, 1e6, 2),
		unary("Log1p", math32.Log1p, -1, 1e3, 1),
		unary("Sin", math32.Sin, -1e6, 1e6, 2),
		unary("Cos", math32.Cos, -1e6, 1e6, 2),
		unary("Tan", math32.Tan, -1e6, 1e6, 4),
		unary("Asin", math32.Asin, -1, 1, 2),
		unary("Acos", math32.Acos, -1, 1, 2),
		unary("Atan", math32.Atan, -1e3, 1e3, 2),
		binary("Atan2", math32.Atan2, -1e3, 1e3, 3),
		unary("Sinh", math32.Sinh, -88, 88, 3),
		unary("Cosh", math32.Cosh, -88, 88, 2),
		unary("Tanh", math32.Tanh, -10, 10, 2),
		unary("Erf", math32.Erf, -4, 4, 2),
		unary("Erfc", math32.Erfc, -4, 9, 4),
	}
}

func exactSingles(x, y float32) [10]float32 {
	return [...]float32{
		math32.Abs(x), math32.Copysign(x, math32.Abs(y)), math32.Floor(x), math32.Ceil(x), math32.Trunc(x), math32.Round(x),
		math32.RoundToEven(x), math32.Mod(x, y), math32.Sqrt(x), math32.Inf(int(int8(math.Float32bits(y)))),
	}
}

func fused(x [2]float32, z float32) float32 { return math32.FMA(x[0], x[1], z) }

func fromHalves(bits uint16, _ bool) [2]float32 {
	return [...]float32{ops.Float16FromBits(bits).Float32(), ops.BFloat16FromBits(bits).Float32()}
}

func toHalves(x float32, _ bool) [2]uint16 {
	return [...]uint16{ops.Float16From(x).Bits(), ops.BFloat16From(x).Bits()}
}

type normals struct {
	Single [4]float32
	Double [2]float64
}

func drawNormals(r ops.Random, i int) normals { return normals{r.Normal32x4(i), r.Normal64x2(i)} }

func TestExactSinglesAgree(t *testing.T) {
	everyHalf, nearHalves := make([]uint16, 1<<16), make([]float32, 1<<16)
	for bits := range everyHalf {
		everyHalf[bits] = uint16(bits)
		value := math.Float32bits(ops.Float16FromBits(uint16(bits)).Float32())
		nearHalves[bits] = math.Float32frombits(value + 0xfff + uint32(bits%3)) // At a midpoint, or next to one.
	}
	unused := make([]bool, 1<<16)
	agree(t,
		trial.Of("math32", exactSingles), trial.Of("FMA", fused), trial.Of("to halves", toHalves),
		trial.With("from halves", fromHalves, everyHalf, unused), trial.With("near halves", toHalves, nearHalves, unused),
		trial.Of("min and max", func(x, y float32) [2]float32 { return [...]float32{min(x, y), max(x, y)} }),
	)
}

// Go may fuse a multiply-add elsewhere, but not here, so this allows for no difference on any processor.
func TestNormalsHaveTheSameBitsEverywhere(t *testing.T) {
	c := trial.Of("normals", drawNormals)
	everywhere(t, []trial.Case{c}, func(t *testing.T, outcomes [][]trial.Outcome) {
		for i, want := range c.InGo() {
			assert.Equal(t, want.Value, outcomes[0][i].Value, c.Call(i))
		}
	})
}

func TestMath32StaysInSinglePrecision(t *testing.T) {
	ptx := compile(t, exactSingles, fused, fromHalves, toHalves, ops.Random{}.Normal32x4, math32.Exp, math32.Pow, math32.Rsqrt)
	assert.Zero(t, count(ptx, `\S*\.f64`), ptx)
	assert.NotContains(t, ptx, ".local")
}
