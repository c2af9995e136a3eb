// Package device's atomic functions. Each returns the value from before. They need order.cuh.
namespace go {

#ifdef __CUDACC__
template <class Bits> GO_INLINE Bits swap_bits(Bits* p, Bits expected, Bits x) { return atomicCAS(p, expected, x); }
#else
template <class Bits> GO_INLINE Bits swap_bits(Bits* p, Bits expected, Bits x) { return __sync_val_compare_and_swap(p, expected, x); }
#endif

template <class T> GO_INLINE auto bits_of(T x) {
  if constexpr (sizeof(T) == 4) return bit_cast<uint32>(x);
  else return bit_cast<uint64>(x);
}

template <class T> GO_INLINE T AtomicCompareAndSwap(T* p, T expected, T x) {
  return bit_cast<T>(swap_bits(reinterpret_cast<decltype(bits_of(x))*>(p), bits_of(expected), bits_of(x)));
}

template <class T, class Next> GO_INLINE T atomic_update(T* p, Next next) {
  for (T old = *static_cast<volatile T*>(p);;) {
    const T x = next(old);
    if (bits_of(x) == bits_of(old)) return old;
    const T seen = AtomicCompareAndSwap(p, old, x);
    if (bits_of(seen) == bits_of(old)) return old;
    old = seen;
  }
}

template <class T> constexpr bool is_float = T(1) / T(2) != T(0);

template <class T> GO_INLINE T AtomicAdd(T* p, T x) {
#ifdef __CUDACC__
  if constexpr (!is_float<T>) return T(atomicAdd(reinterpret_cast<decltype(bits_of(x))*>(p), bits_of(x)));
  // The float32 instruction flushes subnormals, which cannot change a sum with a term this large.
  else if (sizeof(T) == 8 || fabsf(float32(x)) >= 0x1p-100f) return atomicAdd(p, x);
#endif
  return atomic_update(p, [=](T old) {
    if constexpr (is_float<T>) return old + x;
    else return T(bits_of(old) + bits_of(x));
  });
}

template <class T> GO_INLINE T AtomicMin(T* p, T x) {
#ifdef __CUDACC__
  if constexpr (!is_float<T>) return atomicMin(p, x);
  else
#endif
    return atomic_update(p, [=](T old) { return go::min(old, x); });
}

template <class T> GO_INLINE T AtomicMax(T* p, T x) {
#ifdef __CUDACC__
  if constexpr (!is_float<T>) return atomicMax(p, x);
  else
#endif
    return atomic_update(p, [=](T old) { return go::max(old, x); });
}

}  // namespace go
