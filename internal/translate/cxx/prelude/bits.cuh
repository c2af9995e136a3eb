// The functions that the translator's math/bits declares without a body.
namespace go::bits {

#ifdef __CUDACC__
GO_INLINE int64 LeadingZeros32(uint32 x) { return __clz(x); }
GO_INLINE int64 LeadingZeros64(uint64 x) { return __clzll(x); }
GO_INLINE int64 OnesCount32(uint32 x) { return __popc(x); }
GO_INLINE int64 OnesCount64(uint64 x) { return __popcll(x); }
GO_INLINE uint32 Reverse32(uint32 x) { return __brev(x); }
GO_INLINE uint32 ReverseBytes32(uint32 x) { return __byte_perm(x, 0, 0x0123); }
GO_INLINE uint64 highProduct(uint64 x, uint64 y) { return __umul64hi(x, y); }
#else
GO_INLINE int64 LeadingZeros32(uint32 x) { return x ? __builtin_clz(x) : 32; }
GO_INLINE int64 LeadingZeros64(uint64 x) { return x ? __builtin_clzll(x) : 64; }
GO_INLINE int64 OnesCount32(uint32 x) { return __builtin_popcount(x); }
GO_INLINE int64 OnesCount64(uint64 x) { return __builtin_popcountll(x); }
GO_INLINE uint32 Reverse32(uint32 x) {
  uint32 reversed = 0;
  for (int i = 0; i < 32; i++) reversed = reversed << 1 | (x >> i & 1);
  return reversed;
}
GO_INLINE uint32 ReverseBytes32(uint32 x) { return __builtin_bswap32(x); }
GO_INLINE uint64 highProduct(uint64 x, uint64 y) { return uint64((unsigned __int128)x * y >> 64); }
#endif

}  // namespace go::bits
