package math

func Float32bits(x float32) uint32
func Float64bits(x float64) uint64
func Float32frombits(x uint32) float32
func Float64frombits(x uint64) float64
func FMA(x, y, z float64) float64
func scale(x float64, exponent int32) float64
func Atan2(x, y float64) float64
func Copysign(x, y float64) float64
func Hypot(x, y float64) float64
func Mod(x, y float64) float64
func Pow(x, y float64) float64
func Remainder(x, y float64) float64
func Abs(x float64) float64
func Acos(x float64) float64
func Acosh(x float64) float64
func Asin(x float64) float64
func Asinh(x float64) float64
func Atan(x float64) float64
func Atanh(x float64) float64
func Cbrt(x float64) float64
func Ceil(x float64) float64
func Cos(x float64) float64
func Cosh(x float64) float64
func Erf(x float64) float64
func Erfc(x float64) float64
func Erfinv(x float64) float64
func Exp(x float64) float64
func Exp2(x float64) float64
func Expm1(x float64) float64
func Floor(x float64) float64
func Gamma(x float64) float64
func Log(x float64) float64
func Log10(x float64) float64
func Log1p(x float64) float64
func Log2(x float64) float64
func Logb(x float64) float64
func Round(x float64) float64
func RoundToEven(x float64) float64
func Sin(x float64) float64
func Sinh(x float64) float64
func Sqrt(x float64) float64
func Tan(x float64) float64
func Tanh(x float64) float64
func Trunc(x float64) float64
func logGamma(x float64) float64

func NaN() float64                        { return Float64frombits(0x7FF8000000000001) }
func IsNaN(x float64) bool                { return x != x }
func Signbit(x float64) bool              { return int64(Float64bits(x)) < 0 }
func Erfcinv(x float64) float64           { return Erfinv(1 - x) }
func Sincos(x float64) (sin, cos float64) { return Sin(x), Cos(x) }
func Ldexp(x float64, exp int) float64    { return scale(x, int32(min(max(exp, -4096), 4096))) }

func Inf(sign int) float64 {
	if sign < 0 {
		return Float64frombits(0xFFF << 52)
	}
	return Float64frombits(0x7FF << 52)
}

func IsInf(x float64, sign int) bool { return sign >= 0 && x == Inf(1) || sign <= 0 && x == Inf(-1) }

func Max(x, y float64) float64 {
	if IsInf(x, 1) || IsInf(y, 1) {
		return Inf(1)
	}
	return max(x, y)
}

func Min(x, y float64) float64 {
	if IsInf(x, -1) || IsInf(y, -1) {
		return Inf(-1)
	}
	return min(x, y)
}

func Dim(x, y float64) float64 { return max(x-y, 0) }

func Modf(x float64) (whole, fraction float64) { return Trunc(x), Copysign(x-Trunc(x), x) }

func Frexp(x float64) (fraction float64, exp int) {
	if x == 0 || x != x || IsInf(x, 0) {
		return x, 0
	}
	exp = int(Logb(x)) + 1
	return Ldexp(x, -exp), exp
}

func Ilogb(x float64) int {
	if x != x {
		return MaxInt32
	}
	return int(min(max(Logb(x), MinInt32), MaxInt32))
}

func Nextafter(x, y float64) float64 {
	switch {
	case x != x || y != y:
		return NaN()
	case x == y:
		return x
	case x == 0:
		return Copysign(SmallestNonzeroFloat64, y)
	case (x < y) == (x < 0):
		return Float64frombits(Float64bits(x) - 1)
	}
	return Float64frombits(Float64bits(x) + 1)
}

func Nextafter32(x, y float32) float32 {
	switch {
	case x != x || y != y:
		return float32(NaN())
	case x == y:
		return x
	case x == 0:
		return float32(Copysign(SmallestNonzeroFloat32, float64(y)))
	case (x < y) == (x < 0):
		return Float32frombits(Float32bits(x) - 1)
	}
	return Float32frombits(Float32bits(x) + 1)
}

func Pow10(n int) float64 { return Pow(10, float64(n)) }

func Lgamma(x float64) (lgamma float64, sign int) {
	if IsInf(x, -1) {
		return x, 1
	}
	if whole := Floor(x); x < 0 && x != whole && Mod(whole, 2) != 0 {
		return logGamma(x), -1
	}
	return logGamma(x), 1
}
