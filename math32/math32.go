// Package math32 is package math for float32. An operator that calls it stays in single precision on a GPU, where
// float32(math.Exp(float64(x))) takes a few times as long, and on cards for graphics dozens of times.
//
// Each function has the special cases of its namesake in math. Those whose comments say that they are exact give the
// same bits on every device. For the others the CPU rounds the float64 result, and a GPU may differ from that by a few
// units in the last place. The page docs/operators.md has the table.
package math32

import (
	"embed"
	"math"

	"github.com/warpvec/warpvec/internal/translate/source"
)

//go:embed *.go
var ownSource embed.FS

func init() { source.RegisterCaller(ownSource, 0) }

// NaN returns a value that is not a number.
func NaN() float32 { return math.Float32frombits(0x7fc00000) }

// Inf returns positive infinity if sign >= 0, and otherwise negative infinity.
func Inf(sign int) float32 { return float32(math.Inf(sign)) }

// IsNaN reports whether x is not a number.
func IsNaN(x float32) bool { return x != x }

// IsInf reports whether x is an infinity of the given sign, or of either if sign is 0.
func IsInf(x float32, sign int) bool {
	return sign >= 0 && x > math.MaxFloat32 || sign <= 0 && x < -math.MaxFloat32
}

// Signbit reports whether x is negative or is negative zero.
func Signbit(x float32) bool { return int32(math.Float32bits(x)) < 0 }

// Abs returns the absolute value of x. It is exact.
func Abs(x float32) float32 { return float32(math.Abs(float64(x))) }

// Copysign returns a value with the magnitude of x and the sign of sign. It is exact.
func Copysign(x, sign float32) float32 { return float32(math.Copysign(float64(x), float64(sign))) }

// Floor returns the greatest whole number that is at most x. It is exact.
func Floor(x float32) float32 { return float32(math.Floor(float64(x))) }

// Ceil returns the least whole number that is at least x. It is exact.
func Ceil(x float32) float32 { return float32(math.Ceil(float64(x))) }

// Trunc returns x without its fraction. It is exact.
func Trunc(x float32) float32 { return float32(math.Trunc(float64(x))) }

// Round returns the nearest whole number, and rounds halves away from zero. It is exact.
func Round(x float32) float32 { return float32(math.Round(float64(x))) }

// RoundToEven returns the nearest whole number, and rounds halves to the even one. It is exact.
func RoundToEven(x float32) float32 { return float32(math.RoundToEven(float64(x))) }

// Mod returns the remainder of x/y, which has the sign of x. It is exact.
func Mod(x, y float32) float32 { return float32(math.Mod(float64(x), float64(y))) }

// Sqrt returns the square root of x. It is exact, in that it is correctly rounded.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// FMA returns x*y + z. It is exact, in that it rounds only once. On a GPU it is one instruction, where the product and
// the sum are two.
func FMA(x, y, z float32) float32 {
	product, addend := float64(x)*float64(y), float64(z) // A float64 holds the product exactly.
	sum := product + addend
	if !mayRoundTwice(sum) {
		return float32(sum)
	}
	// Knuth's two-sum finds what the sum has lost. If it has lost anything, the last bit is made odd by a step towards the
	// true value, which keeps the sum off every midpoint between two float32s.
	part := sum - product
	lost := (product - (sum - part)) + (addend - part)
	if (lost < 0 || lost > 0) && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return float32(sum)
}

// mayRoundTwice reports whether x may lie midway between two float32s. Subnormal ones have their midpoints elsewhere.
func mayRoundTwice(x float64) bool {
	const dropped = 52 - 23 // The bits of the fraction that a float32 lacks.
	return math.Float64bits(x)%(1<<dropped) == 1<<(dropped-1) || math.Abs(x) < 0x1p-126
}

// Rsqrt returns 1/Sqrt(x). On a GPU it costs a quarter as much as that expression.
func Rsqrt(x float32) float32 { return float32(1 / math.Sqrt(float64(x))) }

// Cbrt returns the cube root of x.
func Cbrt(x float32) float32 { return float32(math.Cbrt(float64(x))) }

// Hypot returns Sqrt(x*x + y*y), without needless overflow or underflow.
func Hypot(x, y float32) float32 { return float32(math.Hypot(float64(x), float64(y))) }

// Pow returns x to the power y.
func Pow(x, y float32) float32 { return float32(math.Pow(float64(x), float64(y))) }

// Exp returns e to the power x.
func Exp(x float32) float32 { return float32(math.Exp(float64(x))) }

// Exp2 returns 2 to the power x.
func Exp2(x float32) float32 { return float32(math.Exp2(float64(x))) }

// Expm1 returns Exp(x) - 1, and is more accurate than that near zero.
func Expm1(x float32) float32 { return float32(math.Expm1(float64(x))) }

// Log returns the natural logarithm of x.
func Log(x float32) float32 { return float32(math.Log(float64(x))) }

// Log2 returns the binary logarithm of x.
func Log2(x float32) float32 { return float32(math.Log2(float64(x))) }

// Log10 returns the decimal logarithm of x.
func Log10(x float32) float32 { return float32(math.Log10(float64(x))) }

// Log1p returns Log(1 + x), and is more accurate than that near zero.
func Log1p(x float32) float32 { return float32(math.Log1p(float64(x))) }

// Sin returns the sine of x radians.
func Sin(x float32) float32 { return float32(math.Sin(float64(x))) }

// Cos returns the cosine of x radians.
func Cos(x float32) float32 { return float32(math.Cos(float64(x))) }

// Sincos returns Sin(x) and Cos(x).
func Sincos(x float32) (sin, cos float32) { return Sin(x), Cos(x) }

// Tan returns the tangent of x radians.
func Tan(x float32) float32 { return float32(math.Tan(float64(x))) }

// Asin returns the arcsine of x, in radians.
func Asin(x float32) float32 { return float32(math.Asin(float64(x))) }

// Acos returns the arccosine of x, in radians.
func Acos(x float32) float32 { return float32(math.Acos(float64(x))) }

// Atan returns the arctangent of x, in radians.
func Atan(x float32) float32 { return float32(math.Atan(float64(x))) }

// Atan2 returns the angle of the point (x, y), in radians from -π to π.
func Atan2(y, x float32) float32 { return float32(math.Atan2(float64(y), float64(x))) }

// Sinh returns the hyperbolic sine of x.
func Sinh(x float32) float32 { return float32(math.Sinh(float64(x))) }

// Cosh returns the hyperbolic cosine of x.
func Cosh(x float32) float32 { return float32(math.Cosh(float64(x))) }

// Tanh returns the hyperbolic tangent of x.
func Tanh(x float32) float32 { return float32(math.Tanh(float64(x))) }

// Erf returns the error function of x.
func Erf(x float32) float32 { return float32(math.Erf(float64(x))) }

// Erfc returns 1 - Erf(x), and is more accurate than that for large x.
func Erfc(x float32) float32 { return float32(math.Erfc(float64(x))) }
