// The functions of package math32 whose Go source would compute in double precision.
namespace go::math32 {

#ifdef __CUDACC__
GO_INLINE float32 Rsqrt(float32 x) { return rsqrtf(x); }
#else
GO_INLINE float32 Rsqrt(float32 x) { return 1 / sqrtf(x); }
#endif

GO_INLINE float32 FMA(float32 x, float32 y, float32 z) { return fmaf(x, y, z); }
GO_INLINE float32 Atan2(float32 y, float32 x) { return atan2f(y, x); }
GO_INLINE float32 Hypot(float32 x, float32 y) { return hypotf(x, y); }
GO_INLINE float32 Mod(float32 x, float32 y) { return fmodf(x, y); }
GO_INLINE float32 Pow(float32 x, float32 y) { return powf(x, y); }
GO_INLINE float32 Acos(float32 x) { return acosf(x); }
GO_INLINE float32 Asin(float32 x) { return asinf(x); }
GO_INLINE float32 Atan(float32 x) { return atanf(x); }
GO_INLINE float32 Cbrt(float32 x) { return cbrtf(x); }
GO_INLINE float32 Cos(float32 x) { return cosf(x); }
GO_INLINE float32 Cosh(float32 x) { return coshf(x); }
GO_INLINE float32 Erf(float32 x) { return erff(x); }
GO_INLINE float32 Erfc(float32 x) { return erfcf(x); }
GO_INLINE float32 Exp(float32 x) { return expf(x); }
GO_INLINE float32 Exp2(float32 x) { return exp2f(x); }
GO_INLINE float32 Expm1(float32 x) { return expm1f(x); }
GO_INLINE float32 Log(float32 x) { return logf(x); }
GO_INLINE float32 Log10(float32 x) { return log10f(x); }
GO_INLINE float32 Log1p(float32 x) { return log1pf(x); }
GO_INLINE float32 Log2(float32 x) { return log2f(x); }
GO_INLINE float32 Sin(float32 x) { return sinf(x); }
GO_INLINE float32 Sinh(float32 x) { return sinhf(x); }
GO_INLINE float32 Tan(float32 x) { return tanf(x); }
GO_INLINE float32 Tanh(float32 x) { return tanhf(x); }

}  // namespace go::math32
