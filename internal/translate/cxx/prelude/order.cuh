// Go's min and max. For floats, a NaN operand gives NaN, and -0 is less than +0.
namespace go {

template <class T> GO_INLINE T min(T a, T b) { return b < a ? b : a; }
template <class T> GO_INLINE T max(T a, T b) { return a < b ? b : a; }

// For integers these are min and max too, unless complement.cuh overloads them.
template <class T> GO_INLINE T opaque_min(T a, T b) { return go::min(a, b); }
template <class T> GO_INLINE T opaque_max(T a, T b) { return go::max(a, b); }

template <class Bits, class T> GO_INLINE T float_min(T a, T b) {
  return choose(a == b, bit_cast<T>(bit_cast<Bits>(a) | bit_cast<Bits>(b)), choose(either(a < b, a != a), a, b));
}
template <class Bits, class T> GO_INLINE T float_max(T a, T b) {
  return choose(a == b, bit_cast<T>(bit_cast<Bits>(a) & bit_cast<Bits>(b)), choose(either(a > b, a != a), a, b));
}
#if __CUDA_ARCH__ >= 800
template <> GO_INLINE float32 min(float32 a, float32 b) {
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
template <> GO_INLINE float32 max(float32 a, float32 b) {
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
#else
template <> GO_INLINE float32 min(float32 a, float32 b) { return float_min<uint32>(a, b); }
template <> GO_INLINE float32 max(float32 a, float32 b) { return float_max<uint32>(a, b); }
#endif
template <> GO_INLINE float64 min(float64 a, float64 b) { return float_min<uint64>(a, b); }
template <> GO_INLINE float64 max(float64 a, float64 b) { return float_max<uint64>(a, b); }

}  // namespace go
