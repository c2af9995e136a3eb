// The operations of package formula. Each is defined for all its operands, and integers wrap.
namespace go::formula {

template <class T> constexpr bool is_float() { return T(1) / 2 != 0; }

// Returns the number in a type whose arithmetic is Go's, once the result is converted back.
template <class T> GO_INLINE auto wrapping(T x) {
  if constexpr (is_float<T>()) return x;
  else if constexpr (sizeof(T) == 8) return uint64(x);
  else return uint32(x);
}

template <class T> GO_INLINE T load(const void* memory, int64 offset, bool valid) {
  return valid ? *(const T*)((const char*)memory + offset) : T(0);
}

template <class T> GO_INLINE T add(T x, T y) { return T(wrapping(x) + wrapping(y)); }
template <class T> GO_INLINE T sub(T x, T y) { return T(wrapping(x) - wrapping(y)); }
template <class T> GO_INLINE T mul(T x, T y) { return T(wrapping(x) * wrapping(y)); }
template <class T> GO_INLINE T bit_and(T x, T y) { return T(x & y); }
template <class T> GO_INLINE T bit_or(T x, T y) { return T(x | y); }
template <class T> GO_INLINE T bit_xor(T x, T y) { return T(x ^ y); }

// C++ leaves a division by 0 undefined, and one of the least integer by -1.
template <class T> GO_INLINE bool is_minus_one(T y) { return T(-1) < T(1) && y == T(-1); }
template <class T> GO_INLINE T rem(T x, T y) { return y == 0 || is_minus_one(y) ? T(0) : T(x % y); }
template <class T> GO_INLINE T div(T x, T y) {
  if constexpr (is_float<T>()) return x / y;
  else return y == 0 || is_minus_one(y) ? sub(T(0), x) : T(x / y);
}

template <class T> GO_INLINE T shift_left(T x, uint64 count) { return count < 8 * sizeof(T) ? T(wrapping(x) << count) : T(0); }
template <class T> GO_INLINE T shift_right(T x, uint64 count) {
  return count < 8 * sizeof(T) ? T(x >> count) : T(x >> (8 * sizeof(T) - 1) >> 1);
}

template <class T> GO_INLINE bool equal(T x, T y) { return x == y; }
template <class T> GO_INLINE bool before(T x, T y) { return !(x >= y) & (y == y); }

// core.cuh and complement.cuh say why the operands are hidden from the optimiser.
template <class T> GO_INLINE bool less(T x, T y) {
  if constexpr (sizeof(T) < 4) return less(wide(x), wide(y));
  else return go::opaque(x) < go::opaque(y);
}

}  // namespace go::formula
