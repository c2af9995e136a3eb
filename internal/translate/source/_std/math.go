package math

const (
	E   = 2.71828182845904523536028747135266249775724709369995957496696763
	Pi  = 3.14159265358979323846264338327950288419716939937510582097494459
	Phi = 1.61803398874989484820458683436563811772030917980576286213544862

	Sqrt2   = 1.41421356237309504880168872420969807856967187537694807317667974
	SqrtE   = 1.64872127070012814684865078781416357165377610071014801157507931
	SqrtPi  = 1.77245385090551602729816748334114518279754945612238712821380779
	SqrtPhi = 1.27201964951406896425242246173749149171560804184009624861664038

	Ln2    = 0.693147180559945309417232121458176568075500134360255254120680009
	Log2E  = 1 / Ln2
	Ln10   = 2.30258509299404568401799145468436420760110148862877297603332790
	Log10E = 1 / Ln10

	MaxFloat32             = 0x1.fffffep127
	SmallestNonzeroFloat32 = 0x1p-149
	MaxFloat64             = 0x1.fffffffffffffp1023
	SmallestNonzeroFloat64 = 0x1p-1074

	MaxUint   = 1<<(32<<(^uint(0)>>63)) - 1
	MaxUint8  = 1<<8 - 1
	MaxUint16 = 1<<16 - 1
	MaxUint32 = 1<<32 - 1
	MaxUint64 = 1<<64 - 1
	MaxInt    = MaxUint >> 1
	MaxInt8   = MaxUint8 >> 1
	MaxInt16  = MaxUint16 >> 1
	MaxInt32  = MaxUint32 >> 1
	MaxInt64  = MaxUint64 >> 1
	MinInt    = -MaxInt - 1
	MinInt8   = -MaxInt8 - 1
	MinInt16  = -MaxInt16 - 1
	MinInt32  = -MaxInt32 - 1
	MinInt64  = -MaxInt64 - 1
)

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
