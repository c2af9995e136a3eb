// Go's copy and clear.
namespace go {

// A slice of a recursive type has void elements, except while it is being used.
template <class T> GO_INLINE Slice<void> erased(Slice<T> s) { return {s.at, s.len, s.cap}; }
template <class T> GO_INLINE Slice<T> typed(Slice<void> s) { return {static_cast<T*>(s.at), s.len, s.cap}; }

template <class T> GO_INLINE Slice<T> tail(Slice<T> s, int64 i) { return {s.at + i, s.len - i, s.cap - i}; }

template <class T> GO_INLINE int64 copy_forward(Slice<T> to, Slice<T> from) {
  const int64 n = to.len < from.len ? to.len : from.len;
  for (int64 i = 0; i < n; i++) to.at[i] = from.at[i];
  return n;
}

template <class T> GO_INLINE int64 copy(Slice<T> to, Slice<T> from) {
  if (uint64(to.at) <= uint64(from.at)) return copy_forward(to, from);
  const int64 n = to.len < from.len ? to.len : from.len;
  for (int64 i = n; i-- > 0;) to.at[i] = from.at[i];
  return n;
}

template <class T> GO_INLINE void clear(Slice<T> s) {
  for (int64 i = 0; i < s.len; i++) s.at[i] = T{};
}

}  // namespace go
