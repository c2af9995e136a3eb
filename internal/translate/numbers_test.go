package translate_test

import (
	"cmp"
	"math"
	"math/bits"
	"math/cmplx"
	"reflect"
	"slices"
	"testing"
	"time"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/ops"
)

func wrapping[T constraints.Integer](a, b T) [20]T {
	c, far := a, 70
	c++
	d := b
	d--
	return [...]T{
		a + b, a - b, a * b, -a, ^a, +a, a & b, a | b, a ^ b, a &^ b, c, d, min(a, b), max(a, b, 3),
		a / 7, a % 7, a << 3, a >> 3, a << far, a >> far,
	}
}

func dividing[T constraints.Integer](a, b T) [2]T { return [2]T{a / b, a % b} }

func shifting[T constraints.Integer](a T, n int16) [4]T {
	return [4]T{a << n, a >> n, a << uint64(a), 1 << uint8(n) >> 1}
}

func ordering[T ops.Number](a, b T) (r struct {
	Is      [9]bool
	Compare int
	Or      T
}) {
	r.Is = [...]bool{a < b, a <= b, a > b, a >= b, a == b, a != b, ops.Less(a, b), ops.Greater(a, b), ops.Equal(a, b)}
	r.Compare, r.Or = cmp.Compare(a, b), cmp.Or(a, b, 5)
	return
}

func widening[T constraints.Integer](a, _ T) (r struct {
	I8  int8
	U16 uint16
	I32 int32
	U64 uint64
	F32 float32
	F64 float64
}) {
	r.I8, r.U16, r.I32, r.U64, r.F32, r.F64 = int8(a), uint16(a), int32(a), uint64(a), float32(a), float64(a)
	return
}

func integerCases[T constraints.Integer]() []trial.Case {
	name := reflect.TypeFor[T]().Name()
	return []trial.Case{
		trial.Of("wrapping "+name, wrapping[T]),
		trial.Of("dividing "+name, dividing[T]),
		trial.Of("shifting "+name, shifting[T]),
		trial.Of("ordering "+name, ordering[T]),
		trial.Of("widening "+name, widening[T]),
	}
}

func TestIntegers(t *testing.T) {
	agree(t, slices.Concat(
		integerCases[int8](), integerCases[uint8](), integerCases[int16](), integerCases[uint16](), integerCases[int32](),
		integerCases[uint32](), integerCases[int](), integerCases[uintptr](),
		[]trial.Case{trial.Of("extreme constants", func(a int32, b int64) [4]int64 {
			return [4]int64{int64(a + math.MinInt32), b / math.MinInt64, b / -1, int64(uint64(b) % math.MaxUint64)}
		})},
	)...)
}

func floating[T constraints.Float](a, b T) [12]T {
	return [...]T{a + b, a - b, a * b, a / b, a*b + a, -a, min(a, b), max(a, b), a * 0.1, T(float32(b)), a + 1e-45, a / 3e38}
}

func truncating[T constraints.Float](a, _ T) (r [5]int64) {
	if -128 <= a && a < 128 {
		r[0] = int64(int8(a))
	}
	if 0 <= a && a < 1<<32 {
		r[1] = int64(uint32(a))
	}
	if -1<<31 <= a && a < 1<<31 {
		r[2] = int64(int32(a))
	}
	if -1<<63 <= a && a < 1<<63 {
		r[3] = int64(a)
	}
	if 0 <= a && a < 1<<64 {
		r[4] = int64(uint64(a))
	}
	return
}

func complexes[T constraints.Complex](a, b T) (r struct {
	Values [8]T
	Equal  bool
}) {
	r.Values, r.Equal = [...]T{a + b, a - b, a * b, a / b, -a, a * 2i, T(complex64(a)), T(2) / a}, a == b
	return
}

func TestFloatsAndComplexNumbers(t *testing.T) {
	agree(t,
		trial.Of("float32", floating[float32]), trial.Of("float64", floating[float64]),
		trial.Of("order of float32", ordering[float32]), trial.Of("order of float64", ordering[float64]),
		trial.Of("float32 to integers", truncating[float32]), trial.Of("float64 to integers", truncating[float64]),
		trial.Of("complex64", complexes[complex64]), trial.Of("complex128", complexes[complex128]),
		trial.Of("parts", func(z complex64, x float32) complex64 { z++; return complex(imag(z)+x, real(z)) + complex(1, x) }),
		trial.Of("constants", func(x float32, y float64) [8]float64 {
			return [...]float64{
				float64(x * 7.038531e-26), float64(x + 1234567.9), float64(x * math.MaxFloat32), float64(x * math.SmallestNonzeroFloat32),
				y * math.MaxFloat64, y * math.SmallestNonzeroFloat64, y * (math.E + math.Phi/math.SqrtPi), y * -1e-400,
			}
		}),
	)
}

func genericConstants[U constraints.Unsigned, F constraints.Float](u U, f F) (r struct {
	U [3]U
	F [5]F
}) {
	r.U = [...]U{u + U(255.0), u * 2.0, ^U(0) >> 1}
	// Rounding the first of these twice would give another float32.
	r.F = [...]F{F(1 + 0x1p-24 + 0x1p-60), f * (1 + 0x1p-24 + 0x1p-60), F(1<<62 + 1<<38 + 1), F(1) / 3, F(float32(0.1))}
	return
}

func largeGenericConstant[U ~uint64](a, b U) U { return a&(1<<63) | b&(1<<64-1) }

func TestConstants(t *testing.T) {
	agree(t,
		trial.Of("generic float32", genericConstants[uint8, float32]), trial.Of("generic float64", genericConstants[uint64, float64]),
		trial.Of("past int", largeGenericConstant[uint64]),
		trial.Of("package math", func(_, _ bool) (r struct {
			Floats   [11]float64
			Signed   [11]int64
			Unsigned [5]uint64
		}) {
			r.Floats = [...]float64{math.E, math.Pi, math.Phi, math.Sqrt2, math.SqrtE, math.SqrtPi, math.SqrtPhi, math.Ln2, math.Log2E, math.Ln10, math.Log10E}
			r.Signed = [...]int64{
				math.MaxInt, math.MaxInt8, math.MaxInt16, math.MaxInt32, math.MaxInt64,
				math.MinInt, math.MinInt8, math.MinInt16, math.MinInt32, math.MinInt64, bits.UintSize,
			}
			r.Unsigned = [...]uint64{math.MaxUint, math.MaxUint8, math.MaxUint16, math.MaxUint32, math.MaxUint64}
			return
		}),
	)
}

func TestExactMathFunctions(t *testing.T) {
	agree(t,
		trial.Of("rounding", func(x, y float64) [12]float64 {
			return [...]float64{
				math.Abs(x), math.Ceil(x), math.Floor(x), math.Round(x), math.RoundToEven(x), math.Trunc(x), math.Sqrt(x),
				math.Max(x, y), math.Min(x, y), math.Dim(x, y), math.FMA(x, y, 1), math.Nextafter(x, y),
			}
		}),
		trial.Of("single precision", func(x, y float32) [6]float32 {
			return [...]float32{
				float32(math.Sqrt(float64(x))), float32(math.Sqrt(math.Abs(float64(x)))), float32(math.Floor(math.Sqrt(float64(x)))),
				float32(math.Round(float64(x))), float32(math.Copysign(float64(x), float64(min(1, float32(math.Float32bits(y)&2)-1)))), math.Nextafter32(x, y),
			}
		}),
		trial.Of("remainders", func(x, y float64) [2]float64 { return [2]float64{math.Mod(x, y), math.Remainder(x, y)} }),
		trial.Of("exponents", func(x float64, n int) [7]float64 {
			whole, fraction := math.Modf(x)
			mantissa, exponent := math.Frexp(x)
			return [...]float64{whole, fraction, mantissa, float64(exponent), math.Logb(x), float64(math.Ilogb(x)), math.Ldexp(x, n>>1)}
		}),
		trial.Of("classes", func(x float64, sign int) [5]bool {
			return [...]bool{math.IsNaN(x), math.IsInf(x, sign), x == x+0 && math.Signbit(x), x == math.Inf(sign), math.IsNaN(math.NaN())}
		}),
		trial.Of("bits", func(x uint32, y uint64) [2]float64 {
			return [2]float64{float64(math.Float32frombits(x)), math.Float64frombits(y)}
		}),
		trial.Of("cmplx", func(z complex128, _ bool) (r struct {
			Is        [4]bool
			Conjugate complex128
		}) {
			r.Is, r.Conjugate = [...]bool{cmplx.IsNaN(z), cmplx.IsInf(z), cmplx.IsNaN(cmplx.NaN()), z == cmplx.Inf()}, cmplx.Conj(z)
			return
		}),
		trial.Of("as an operator", math.Max),
	)
}

func TestBits(t *testing.T) {
	agree(t,
		trial.Of("counts", func(x uint64, _ int) [20]int {
			a, b, c, d := uint8(x), uint16(x), uint32(x), uint(x)
			return [...]int{
				bits.Len8(a), bits.Len16(b), bits.Len32(c), bits.Len64(x), bits.Len(d),
				bits.LeadingZeros8(a), bits.LeadingZeros16(b), bits.LeadingZeros32(c), bits.LeadingZeros64(x), bits.LeadingZeros(d),
				bits.TrailingZeros8(a), bits.TrailingZeros16(b), bits.TrailingZeros32(c), bits.TrailingZeros64(x), bits.TrailingZeros(d),
				bits.OnesCount8(a), bits.OnesCount16(b), bits.OnesCount32(c), bits.OnesCount64(x), bits.OnesCount(d),
			}
		}),
		trial.Of("permutations", func(x uint64, k int) [14]uint64 {
			a, b, c, d := uint8(x), uint16(x), uint32(x), uint(x)
			return [...]uint64{
				uint64(bits.Reverse8(a)), uint64(bits.Reverse16(b)), uint64(bits.Reverse32(c)), bits.Reverse64(x), uint64(bits.Reverse(d)),
				uint64(bits.ReverseBytes16(b)), uint64(bits.ReverseBytes32(c)), bits.ReverseBytes64(x), uint64(bits.ReverseBytes(d)),
				uint64(bits.RotateLeft8(a, k)), uint64(bits.RotateLeft16(b, k)), uint64(bits.RotateLeft32(c, k)), bits.RotateLeft64(x, k), uint64(bits.RotateLeft(d, k)),
			}
		}),
		trial.Of("carries", func(x, y uint64) (r struct {
			A [6]uint64
			B [6]uint32
			C [6]uint
		}) {
			r.A[0], r.A[1] = bits.Add64(x, y, x&1)
			r.A[2], r.A[3] = bits.Sub64(x, y, y&1)
			r.A[4], r.A[5] = bits.Mul64(x, y)
			r.B[0], r.B[1] = bits.Add32(uint32(x), uint32(y), 1)
			r.B[2], r.B[3] = bits.Sub32(uint32(x), uint32(y), 1)
			r.B[4], r.B[5] = bits.Mul32(uint32(x), uint32(y))
			r.C[0], r.C[1] = bits.Add(uint(x), uint(y), 0)
			r.C[2], r.C[3] = bits.Sub(uint(x), uint(y), 0)
			r.C[4], r.C[5] = bits.Mul(uint(x), uint(y))
			return
		}),
		trial.Of("Div64", func(n [2]uint64, y uint64) (r [2]uint64) { r[0], r[1] = bits.Div64(n[0], n[1], y); return }),
		trial.Of("Div64 near its limit", func(n [2]uint64, y uint64) (r [2]uint) {
			r[0], r[1] = bits.Div(uint(y-1-n[0]%3), uint(n[1]), uint(y))
			return
		}),
		trial.Of("Div32", func(n [2]uint32, y uint32) (r [2]uint32) { r[0], r[1] = bits.Div32(n[0], n[1], y); return }),
		trial.Of("Rem", func(n [2]uint64, y uint64) [3]uint64 {
			y |= 1
			return [3]uint64{bits.Rem64(n[0], n[1], y), uint64(bits.Rem32(uint32(n[0]), uint32(n[1]), uint32(y))), uint64(bits.Rem(uint(n[1]), uint(n[0]), uint(y)))}
		}),
	)
}

func TestDurations(t *testing.T) {
	agree(t, trial.Of("methods", func(d, m time.Duration) (r struct {
		Whole [6]int64
		Real  [3]float64
	}) {
		r.Whole = [...]int64{d.Nanoseconds(), d.Microseconds(), d.Milliseconds(), int64(d.Abs()), int64(d.Truncate(m)), int64(d + time.Hour)}
		r.Real = [...]float64{d.Seconds(), d.Minutes(), d.Hours()}
		return
	}))
}

func TestPackageOps(t *testing.T) {
	agree(t,
		trial.Of("Plus", ops.Plus[complex64]), trial.Of("Minus", ops.Minus[uint8]), trial.Of("Multiplies", ops.Multiplies[int16]),
		trial.Of("Divides", ops.Divides[int32]), trial.Of("Min", ops.Min[float32]), trial.Of("Max", ops.Max[time.Duration]),
		trial.Of("And", ops.And), trial.Of("Or", ops.Or), trial.Of("Equal", ops.Equal[[2]float32]),
		trial.Of("bitwise", func(a, b int8) [4]int8 {
			return [4]int8{ops.BitAnd(a, b), ops.BitOr(a, b), ops.BitXor(a, b), ops.Negate(a)}
		}),
		trial.Of("Int128.Less", ops.Int128.Less),
		trial.Of("Int128", func(a, b ops.Int128) [5]ops.Int128 {
			return [...]ops.Int128{a.Add(b), a.Sub(b), a.Mul(b), a.Neg(), ops.Int128From(int64(a.Cmp(b)))}
		}),
		trial.Of("Random", func(r ops.Random, i int) [3]float64 {
			return [3]float64{r.Float64(i), float64(r.Float32(i)), float64(uint32(r.Uint64(i)))}
		}),
		trial.Of("Random.IntN", ops.Random{Seed: 1, Stream: 2}.IntN),
	)
}
