// Access to a Span. Callers check the bounds.
namespace go {

// A vector's elements lie at multiples of their size, so they may be more aligned than their type, and move in wider
// accesses. A hint tells the compiler that for a copy of the whole element, but only a mask does for loads of its parts.
// NVRTC before 12.2 can crash on the hint.
template <class T> GO_INLINE T& element(const Span<T>& s, int64 i) {
#ifdef __CUDACC__
  constexpr uint64 kAlignment = sizeof(T) % 16 == 0 ? 16 : sizeof(T) & -sizeof(T);
  if constexpr (sizeof(T) > 64 && kAlignment > alignof(T)) return *(T*)(uint64(s.at + i) & -kAlignment);
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1202
  if constexpr (kAlignment > alignof(T)) return *static_cast<T*>(__builtin_assume_aligned(s.at + i, kAlignment));
#endif
#endif
  return s.at[i];
}

template <class T> GO_INLINE Span<T> part(const Span<T>& s, int64 lo, int64 hi) { return {s.at + lo, hi - lo, {0, 0}}; }

}  // namespace go
