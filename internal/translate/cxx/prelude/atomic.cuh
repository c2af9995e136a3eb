// The atomic functions of package device. Each but AtomicStore returns the old value. They need order.cuh.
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

template <class T> GO_INLINE auto bits_at(T* p) { return reinterpret_cast<decltype(bits_of(*p))*>(p); }

template <class T> GO_INLINE T AtomicCompareAndSwap(T* p, T expected, T x) {
  return bit_cast<T>(swap_bits(bits_at(p), bits_of(expected), bits_of(x)));
}

template <class T> GO_INLINE T AtomicLoad(T* p) { return *static_cast<volatile T*>(p); }
template <class T> GO_INLINE void AtomicStore(T* p, T x) { *static_cast<volatile T*>(p) = x; }

#ifdef __CUDACC__
template <class T> GO_INLINE T AtomicSwap(T* p, T x) { return bit_cast<T>(atomicExch(bits_at(p), bits_of(x))); }
template <class T> GO_INLINE T AtomicAnd(T* p, T x) { return T(atomicAnd(bits_at(p), bits_of(x))); }
template <class T> GO_INLINE T AtomicOr(T* p, T x) { return T(atomicOr(bits_at(p), bits_of(x))); }
#else
template <class T> GO_INLINE T AtomicSwap(T* p, T x) { return bit_cast<T>(__sync_lock_test_and_set(bits_at(p), bits_of(x))); }
template <class T> GO_INLINE T AtomicAnd(T* p, T x) { return __sync_fetch_and_and(p, x); }
template <class T> GO_INLINE T AtomicOr(T* p, T x) { return __sync_fetch_and_or(p, x); }
#endif

// Replaces *p by next if it still holds old, and reports whether it did.
template <class T> GO_INLINE bool try_replace(T* p, T old, T next) {
  return bits_of(next) == bits_of(old) || bits_of(AtomicCompareAndSwap(p, old, next)) == bits_of(old);
}

#ifdef __CUDACC__
// Of all compare-and-swaps that start from the same value, only one succeeds. If every thread retried at once, each
// success would cost a failure in all the others. So the lanes of a warp that update one address combine their updates
// into one swap, and back off for a random time after a failure.
template <class T, class Op> GO_INLINE T contended_update(T* p, T x, Op op) {
  constexpr unsigned kPauseNanoseconds = 256, kMostPauses = 1024;
  unsigned waiting = __activemask(), random = blockIdx.x * blockDim.x + threadIdx.x / 32;
  const unsigned peers = __match_any_sync(waiting, uint64(p));
  const int leader = __ffs(peers) - 1, lane = threadIdx.x % 32;
  for (unsigned pauses = 4;; pauses = go::min(2 * pauses, kMostPauses)) {
    const T first = __shfl_sync(waiting, AtomicLoad(p), leader);
    T old = first, last = first;
    for (unsigned rest = peers; __any_sync(waiting, rest); rest &= rest - 1) {
      const int peer = __ffs(rest) - 1;
      const T operand = __shfl_sync(waiting, x, peer);
      if (peer == lane) old = last;
      if (rest) last = op(last, operand);
    }
    const bool done = __shfl_sync(waiting, lane == leader && try_replace(p, first, last), leader);
    waiting = __ballot_sync(waiting, !done);
    if (done) return old;

    // One long sleep would end on the same tick of the clock in every warp.
    random = random * 2654435761u + 1;
    for (unsigned i = __umulhi(random, pauses); i > 0; i--) __nanosleep(kPauseNanoseconds);
  }
}
#endif

// Replaces *p by op(*p, x), where the GPU has no instruction for that.
template <class T, class Op> GO_INLINE T atomic_update(T* p, T x, Op op) {
  for (;;) {
    const T old = AtomicLoad(p);
    if (try_replace(p, old, op(old, x))) return old;
#ifdef __CUDACC__
    return contended_update(p, x, op);
#endif
  }
}

template <class T> constexpr bool is_float = T(1) / T(2) != T(0);

template <class T> GO_INLINE T AtomicAdd(T* p, T x) {
#ifdef __CUDACC__
  if constexpr (!is_float<T>) return T(atomicAdd(bits_at(p), bits_of(x)));
  // The float32 instruction flushes subnormals, which cannot change a sum with a term this large.
  else if (sizeof(T) == 8 || fabsf(float32(x)) >= 0x1p-100f) return atomicAdd(p, x);
#endif
  return atomic_update(p, x, [](T a, T b) {
    if constexpr (is_float<T>) return a + b;
    else return T(bits_of(a) + bits_of(b));
  });
}

template <class T> GO_INLINE T AtomicMin(T* p, T x) {
#ifdef __CUDACC__
  if constexpr (!is_float<T>) return atomicMin(p, x);
  else
#endif
    return atomic_update(p, x, [](T a, T b) { return go::min(a, b); });
}

template <class T> GO_INLINE T AtomicMax(T* p, T x) {
#ifdef __CUDACC__
  if constexpr (!is_float<T>) return atomicMax(p, x);
  else
#endif
    return atomic_update(p, x, [](T a, T b) { return go::max(a, b); });
}

}  // namespace go
