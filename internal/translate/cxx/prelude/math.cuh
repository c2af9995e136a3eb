// The functions that the translator's math declares without a body.
namespace go::math {

GO_INLINE uint32 Float32bits(float32 x) { return bit_cast<uint32>(x); }
GO_INLINE uint64 Float64bits(float64 x) { return bit_cast<uint64>(x); }
GO_INLINE float32 Float32frombits(uint32 x) { return bit_cast<float32>(x); }
GO_INLINE float64 Float64frombits(uint64 x) { return bit_cast<float64>(x); }

// These give the same float32 in single precision as through float64, so they come in both.
GO_INLINE float32 Abs(float32 x) { return fabsf(x); }
GO_INLINE float64 Abs(float64 x) { return fabs(x); }
GO_INLINE float32 Ceil(float32 x) { return ceilf(x); }
GO_INLINE float64 Ceil(float64 x) { return ceil(x); }
GO_INLINE float32 Floor(float32 x) { return floorf(x); }
GO_INLINE float64 Floor(float64 x) { return floor(x); }
GO_INLINE float32 Round(float32 x) { return roundf(x); }
GO_INLINE float64 Round(float64 x) { return round(x); }
GO_INLINE float32 RoundToEven(float32 x) { return rintf(x); }
GO_INLINE float64 RoundToEven(float64 x) { return rint(x); }
GO_INLINE float32 Sqrt(float32 x) { return sqrtf(x); }
GO_INLINE float64 Sqrt(float64 x) { return sqrt(x); }
GO_INLINE float32 Trunc(float32 x) { return truncf(x); }
GO_INLINE float64 Trunc(float64 x) { return trunc(x); }
GO_INLINE float32 Copysign(float32 x, float32 y) { return copysignf(x, y); }
GO_INLINE float64 Copysign(float64 x, float64 y) { return copysign(x, y); }

GO_INLINE float64 FMA(float64 x, float64 y, float64 z) { return fma(x, y, z); }
GO_INLINE float64 scale(float64 x, int32 exponent) { return ldexp(x, exponent); }
GO_INLINE float64 Atan2(float64 x, float64 y) { return atan2(x, y); }
GO_INLINE float64 Hypot(float64 x, float64 y) { return hypot(x, y); }
GO_INLINE float64 Mod(float64 x, float64 y) { return fmod(x, y); }
GO_INLINE float64 Pow(float64 x, float64 y) { return pow(x, y); }
GO_INLINE float64 Remainder(float64 x, float64 y) { return remainder(x, y); }
GO_INLINE float64 Acos(float64 x) { return acos(x); }
GO_INLINE float64 Acosh(float64 x) { return acosh(x); }
GO_INLINE float64 Asin(float64 x) { return asin(x); }
GO_INLINE float64 Asinh(float64 x) { return asinh(x); }
GO_INLINE float64 Atan(float64 x) { return atan(x); }
GO_INLINE float64 Atanh(float64 x) { return atanh(x); }
GO_INLINE float64 Cbrt(float64 x) { return cbrt(x); }
GO_INLINE float64 Cos(float64 x) { return cos(x); }
GO_INLINE float64 Cosh(float64 x) { return cosh(x); }
GO_INLINE float64 Erf(float64 x) { return erf(x); }
GO_INLINE float64 Erfc(float64 x) { return erfc(x); }
GO_INLINE float64 Exp(float64 x) { return exp(x); }
GO_INLINE float64 Exp2(float64 x) { return exp2(x); }
GO_INLINE float64 Expm1(float64 x) { return expm1(x); }
GO_INLINE float64 Log(float64 x) { return log(x); }
GO_INLINE float64 Log10(float64 x) { return log10(x); }
GO_INLINE float64 Log1p(float64 x) { return log1p(x); }
GO_INLINE float64 Log2(float64 x) { return log2(x); }
GO_INLINE float64 Logb(float64 x) { return logb(x); }
GO_INLINE float64 Sin(float64 x) { return sin(x); }
GO_INLINE float64 Sinh(float64 x) { return sinh(x); }
GO_INLINE float64 Tan(float64 x) { return tan(x); }
GO_INLINE float64 Tanh(float64 x) { return tanh(x); }
GO_INLINE float64 Gamma(float64 x) { return tgamma(x); }
GO_INLINE float64 logGamma(float64 x) { return lgamma(x); }
GO_INLINE float64 Erfinv(float64 x) { return erfinv(x); }

}  // namespace go::math
