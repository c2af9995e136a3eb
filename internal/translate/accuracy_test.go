package translate_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/math32"
	"github.com/warpvec/warpvec/ops"
)

// approximate is a function whose translation may differ from Go's by some units in the last place.
type approximate struct {
	name, domain string
	limit        float64
	ordinary     trial.Case // The function on samples from its domain.
	special      trial.Case // The function on zeros, infinities and the like, where the results must be of the same kind.
}

// sample returns numbers between lo and hi, half of them spread evenly and half over many magnitudes.
func sample(seed uint64, n int, lo, hi float64) []float64 {
	random := rand.New(rand.NewPCG(seed, 0))
	values := make([]float64, n)
	for i := range values {
		x := lo + (hi-lo)*random.Float64()
		if small := math.Ldexp(x, -random.IntN(40)); i%2 == 0 && lo <= small && small <= hi {
			x = small
		}
		values[i] = x
	}
	return values
}

// pairs returns every combination of two values.
func pairs[T any](values []T) (as, bs []T) {
	for _, a := range values {
		as = append(as, slices.Repeat([]T{a}, len(values))...)
		bs = append(bs, values...)
	}
	return as, bs
}

var specialFloats = []float64{0, math.Copysign(0, -1), 1, -1, 0.5, -0.5, -1.5, 2, -3, 1e300, -1e300, math.Inf(1), math.Inf(-1), math.NaN()}

func approximateFunctions(n int) []approximate {
	real2 := func(name string, f func(x, y float64) float64, lo, hi, limit float64) approximate {
		xs, ys := pairs(specialFloats)
		return approximate{name, fmt.Sprintf("%g to %g", lo, hi), limit,
			trial.With(name, f, sample(1, n, lo, hi), sample(2, n, lo, hi)), trial.With(name, f, xs, ys)}
	}
	real1 := func(name string, f func(float64) float64, lo, hi, limit float64) approximate {
		return real2(name, func(x, _ float64) float64 { return f(x) }, lo, hi, limit)
	}
	complex2 := func(name string, f func(z, w complex128) complex128, size, limit float64) approximate {
		random := func(seed uint64) []complex128 {
			return zipComplex(sample(seed, n, -size, size), sample(seed+1, n, -size, size))
		}
		zs := zipComplex(pairs([]float64{0, math.Copysign(0, -1), 1, -2, math.Inf(1), math.Inf(-1), math.NaN()}))
		ws := slices.Repeat([]complex128{0, 0.25, -0.25, 0.25i, -0.25 + 0.25i}, len(zs))
		return approximate{name, fmt.Sprintf("parts %g to %g", -size, size), limit,
			trial.With(name, f, random(1), random(3)), trial.With(name, f, slices.Repeat(zs, 5), ws)}
	}
	complex1 := func(name string, f func(complex128) complex128, size, limit float64) approximate {
		return complex2(name, func(z, _ complex128) complex128 { return f(z) }, size, limit)
	}
	return append(approximateSingles(n), []approximate{
		real1("Exp", math.Exp, -700, 700, 4),
		real1("Exp2", math.Exp2, -1000, 1000, 4),
		real1("Expm1", math.Expm1, -700, 700, 4),
		real1("Log", math.Log, 0, 1e6, 4),
		real1("Log2", math.Log2, 2, 1e6, 4),
		real1("Log10", math.Log10, 2, 1e6, 4),
		real1("Log1p", math.Log1p, -1, 1e3, 4),
		real2("Pow", math.Pow, 0, 10, 32),
		real1("Pow10", func(n float64) float64 { return math.Pow10(int(min(max(nanToZero(n), -400), 400))) }, -330, 330, 4),
		real1("Cbrt", math.Cbrt, -1e6, 1e6, 4),
		real2("Hypot", math.Hypot, -1e6, 1e6, 4),
		real1("Sin", math.Sin, -100, 100, 4),
		real1("Cos", math.Cos, -100, 100, 4),
		real1("Sincos", func(x float64) float64 { sin, cos := math.Sincos(x); return sin / cos }, -100, 100, 8),
		real1("Tan", math.Tan, -1.5, 1.5, 32),
		real1("Asin", math.Asin, -0.9, 0.9, 8),
		real1("Acos", math.Acos, -0.9, 0.9, 8),
		real1("Atan", math.Atan, -1e3, 1e3, 4),
		real2("Atan2", math.Atan2, -1e3, 1e3, 4),
		real1("Sinh", math.Sinh, -700, 700, 4),
		real1("Cosh", math.Cosh, -700, 700, 4),
		real1("Tanh", math.Tanh, -20, 20, 4),
		real1("Asinh", math.Asinh, -1e6, 1e6, 4),
		real1("Acosh", math.Acosh, 1, 1e3, 4),
		real1("Atanh", math.Atanh, -1, 1, 4),
		real1("Erf", math.Erf, -6, 6, 4),
		real1("Erfc", math.Erfc, -6, 26, 8),
		real1("Gamma", math.Gamma, -20, 30, 16),
		real1("Lgamma", func(x float64) float64 { y, sign := math.Lgamma(x); return y * float64(sign) }, 3, 1e3, 8),
		complex1("cmplx.Exp", cmplx.Exp, 100, 8),
		complex1("cmplx.Log", cmplx.Log, 0.5, 8),
		complex1("cmplx.Log10", cmplx.Log10, 0.5, 8),
		complex1("cmplx.Sqrt", cmplx.Sqrt, 1e6, 4),
		complex2("cmplx.Pow", cmplx.Pow, 3, 128),
		complex1("cmplx.Polar", func(z complex128) complex128 { r, theta := cmplx.Polar(z); return complex(r, theta) }, 10, 4),
		complex1("cmplx.Rect", func(z complex128) complex128 { return cmplx.Rect(real(z), imag(z)) }, 100, 4),
		// The host's C library lacks these.
		real1("Erfinv", math.Erfinv, -1, 1, 16),
		real1("Erfcinv", math.Erfcinv, 0, 2, 16),
	}...)
}

func nanToZero(x float64) float64 {
	if x != x {
		return 0
	}
	return x
}

func zipComplex(res, ims []float64) []complex128 {
	values := make([]complex128, len(res))
	for i := range values {
		values[i] = complex(res[i], ims[i])
	}
	return values
}

// ulps returns the difference between two floats or complex numbers, in units in the last place of the larger part.
// It is infinite if they differ in a NaN, an infinity or the sign of a zero.
func ulps(want, got any) float64 {
	parts := func(v any) []float64 {
		if z, ok := v.(complex128); ok {
			return []float64{real(z), imag(z)}
		}
		return []float64{reflect.ValueOf(v).Float()}
	}
	var size, difference float64
	for i, w := range parts(want) {
		switch g := parts(got)[i]; {
		case trial.Same(w, g):
		case w == g || math.IsNaN(w-g):
			return math.Inf(1)
		default:
			difference = max(difference, math.Abs(w-g))
		}
		if w-w == 0 {
			size = max(size, math.Abs(w))
		}
	}
	if _, isSingle := want.(float32); isSingle {
		return difference / float64(math.Nextafter32(float32(size), math32.Inf(1))-float32(size))
	}
	return difference / (math.Nextafter(size, math.Inf(1)) - size)
}

// measure checks each function against its limit, and logs the table for docs/operators.md.
func measure(t *testing.T, functions []approximate, run func([]trial.Case) ([][]trial.Outcome, error)) {
	var cases []trial.Case
	for _, f := range functions {
		cases = append(cases, f.ordinary, f.special)
	}
	outcomes, err := run(cases)
	require.NoError(t, err)
	var table strings.Builder
	for i, f := range functions {
		var worst float64
		for j, want := range f.ordinary.InGo() {
			worst = max(worst, ulps(want.Value, outcomes[2*i][j].Value))
		}
		assert.LessOrEqual(t, worst, f.limit, f.name)
		for j, want := range f.special.InGo() {
			got := outcomes[2*i+1][j]
			assert.Less(t, ulps(want.Value, got.Value), 1e3, "%s is %v in Go, but %v translated", f.special.Call(j), want, got)
		}
		fmt.Fprintf(&table, "\n| `%s` | %s | %g | %g |", f.name, f.domain, math.Ceil(worst), f.limit)
	}
	t.Logf("\n| Function | Arguments | Measured | Limit |\n|---|---|---|---|%s", &table)
}

func TestAccuracyOfMath(t *testing.T) {
	t.Run("nvrtc", func(t *testing.T) {
		var operators []any
		for _, f := range approximateFunctions(0) {
			require.NoError(t, ops.Check(f.ordinary.Func), f.name)
			operators = append(operators, f.ordinary.Func)
		}
		compile(t, operators...)
	})
	t.Run("host", func(t *testing.T) {
		trial.NeedHost(t)
		functions := approximateFunctions(1 << 12)
		measure(t, functions[:len(functions)-2], trial.OnHost)
	})
	t.Run("gpu", func(t *testing.T) {
		dev := rig.GPU(t, force.Paths{})
		measure(t, approximateFunctions(1<<17), func(cases []trial.Case) ([][]trial.Outcome, error) { return trial.OnDevice(dev, cases) })
	})
}
