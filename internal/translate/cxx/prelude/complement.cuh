// Before sm_100, NVRTC's optimiser can rewrite nested mins and maxes back and forth for ever if one operand is a
// complement, as in max(~c, max(-a, -b)). It finds complements in sums and products too, and a max in an if.
//
// A kernel has this file if any of its operators might compute a complement. These overloads then hide from the
// optimiser how all its operators order integers. The assembler still sees that, and makes the same instructions.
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
