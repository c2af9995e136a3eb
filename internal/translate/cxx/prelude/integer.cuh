// Integer arithmetic that wraps at every width, where that of C++ would widen or be undefined.
namespace go {

template <int Size> struct WordOf { using type = uint32; };
template <> struct WordOf<8> { using type = uint64; };
template <class T> using Word = typename WordOf<sizeof(T)>::type;
template <class T> constexpr bool is_signed = T(-1) < T(1);

template <class T> GO_INLINE T add(T a, T b) { return T(Word<T>(a) + Word<T>(b)); }
template <class T> GO_INLINE T sub(T a, T b) { return T(Word<T>(a) - Word<T>(b)); }
template <class T> GO_INLINE T neg(T a) { return T(0 - Word<T>(a)); }
template <class T> GO_INLINE T mul(T a, T b) {
  // Without these casts, a product of bytes takes the GPU one instruction more.
  if constexpr (sizeof(T) == 1) return T(uint32(uint16(a)) * uint32(uint16(b)));
  else return T(Word<T>(a) * Word<T>(b));
}

template <class T> struct Division { T quotient, remainder; };

template <class T> GO_INLINE Division<T> divide_exactly(T a, T b) {
  if (is_signed<T> && b == T(-1)) return {neg(a), T(0)};
  return {T(a / b), T(a % b)};
}
template <class T> GO_OUTLINE Division<T> divide_rarely(T a, T b) { return divide_exactly(a, b); }

// A GPU divides in software, and several times as fast in 32 bits as in 64, where most ints fit. That path has no branch,
// so that a / b and a % b share it, and divisions by one b share its reciprocal.
template <class T> GO_INLINE Division<T> divide(T a, T b) {
  if constexpr (sizeof(T) < 8) {
    return divide_exactly(a, b);
  } else {
    const uint32 quotient = uint32(a) / (uint32(b) + (uint32(b) == 0));
    if (uint64(a | b) >> 32) return divide_rarely(a, b);
    return {T(quotient), T(uint32(a) - quotient * uint32(b))};
  }
}

// Callers rule out a zero divisor and a negative count.
template <class T> GO_INLINE T quo(T a, T b) { return divide(a, b).quotient; }
template <class T> GO_INLINE T rem(T a, T b) { return divide(a, b).remainder; }
template <class T, class N> GO_INLINE T shl(T a, N n) { return Word<N>(n) < 8 * sizeof(T) ? T(Word<T>(a) << n) : T(0); }
template <class T, class N> GO_INLINE T shr(T a, N n) {
  return Word<N>(n) < 8 * sizeof(T) ? T(a >> n) : is_signed<T> ? T(a >> (8 * sizeof(T) - 1)) : T(0);
}

}  // namespace go
