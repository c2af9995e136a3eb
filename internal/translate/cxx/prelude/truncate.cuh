// Conversion of a float to an integer. For a float out of range Go gives some value, but a C++ cast would be undefined.
namespace go {

#ifdef __CUDACC__
template <class T> GO_INLINE T truncate(float32 x) {
  constexpr bool is_unsigned = T(-1) > T(0);
  if constexpr (sizeof(T) == 8) return is_unsigned ? T(__float2ull_rz(x)) : T(__float2ll_rz(x));
  else return is_unsigned && sizeof(T) == 4 ? T(__float2uint_rz(x)) : T(__float2int_rz(x));
}
template <class T> GO_INLINE T truncate(float64 x) {
  constexpr bool is_unsigned = T(-1) > T(0);
  if constexpr (sizeof(T) == 8) return is_unsigned ? T(__double2ull_rz(x)) : T(__double2ll_rz(x));
  else return is_unsigned && sizeof(T) == 4 ? T(__double2uint_rz(x)) : T(__double2int_rz(x));
}
#else
// Like a GPU, this gives 0 for a negative float as a uint32 or a uint64, so that tests on the host see who relies on more.
template <class T> GO_INLINE T truncate(float64 x) {
  if (x < 0 && T(-1) > T(0) && sizeof(T) >= 4) return 0;
  return x >= 0 && x < 0x1p64 ? T(uint64(x)) : x < 0 && x >= -0x1p63 ? T(int64(x)) : T(0);
}
#endif

}  // namespace go
