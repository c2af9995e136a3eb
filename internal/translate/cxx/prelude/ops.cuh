// The functions of package ops for which a GPU has an instruction.
namespace go::ops {

#ifdef __CUDACC__
GO_INLINE uint16 halfFromSingle(float32 x) {
  uint16 bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}
GO_INLINE float32 singleFromHalf(uint16 bits) {
  float32 x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
  return x;
}
#else
GO_INLINE uint16 halfFromSingle(float32 x) { return x != x ? 0x7fff : bit_cast<uint16>(_Float16(x)); }
GO_INLINE float32 singleFromHalf(uint16 bits) { return bit_cast<_Float16>(bits); }
#endif

}  // namespace go::ops
