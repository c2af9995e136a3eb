// Integer arithmetic that wraps at every width, where that of C++ would widen or be undefined.
namespace go {

template <int Size> struct WordOf { using type = uint32; };
template <> struct WordOf<8> { using type = uint64; };
template <class T> using Word = typename WordOf<sizeof(T)>::type;
template <class T> constexpr bool is_signed = T(-1) < T(1);

template <class T> GO_INLINE T add(T a, T b) { return T(Word<T>(a) + Word<T>(b)); }
template <class T> GO_INLINE T sub(T a, T b) { return T(Word<T>(a) - Word<T>(b)); }
template <class T> GO_INLINE T mul(T a, T b) { return T(Word<T>(a) * Word<T>(b)); }
template <class T> GO_INLINE T neg(T a) { return T(0 - Word<T>(a)); }

// Callers rule out a zero divisor and a negative count.
template <class T> GO_INLINE T quo(T a, T b) { return is_signed<T> && b == T(-1) ? neg(a) : T(a / b); }
template <class T> GO_INLINE T rem(T a, T b) { return is_signed<T> && b == T(-1) ? T(0) : T(a % b); }
template <class T, class N> GO_INLINE T shl(T a, N n) { return Word<N>(n) < 8 * sizeof(T) ? T(Word<T>(a) << n) : T(0); }
template <class T, class N> GO_INLINE T shr(T a, N n) {
  return Word<N>(n) < 8 * sizeof(T) ? T(a >> n) : is_signed<T> ? T(a >> (8 * sizeof(T) - 1)) : T(0);
}

}  // namespace go
