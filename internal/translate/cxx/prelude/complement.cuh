// Before sm_100, NVRTC's optimiser can rewrite nested mins and maxes back and forth for ever if one operand is a
// bitwise complement, as in max(~c, max(-a, -b)). It also derives complements from sums and products, and a max from an
// if.
//
// A kernel includes this file if any of its operators might compute a complement. These overloads then hide every
// ordering of integers in its operators from the optimiser. The assembler still sees them, and makes the same
// instructions.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 1000
namespace go {

#define GO_EXTREME(name, T, suffix, kind)                                \
  GO_INLINE T opaque_##name(T a, T b) {                                  \
    T result;                                                            \
    asm(#name suffix " %0, %1, %2;" : "=" kind(result) : kind(a), kind(b)); \
    return result;                                                       \
  }
#define GO_OPAQUE(T, suffix, kind) \
  GO_EXTREME(min, T, suffix, kind) \
  GO_EXTREME(max, T, suffix, kind) \
  GO_INLINE T opaque(T x) {        \
    asm("" : "+" kind(x));         \
    return x;                      \
  }

GO_OPAQUE(int32, ".s32", "r")
GO_OPAQUE(uint32, ".u32", "r")
GO_OPAQUE(int64, ".s64", "l")
GO_OPAQUE(uint64, ".u64", "l")

}  // namespace go
#endif
