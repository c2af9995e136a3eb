// Go's copy and clear.
namespace go {

template <class T> GO_INLINE int64 copy(Slice<T> to, Slice<T> from) {
  const int64 n = to.len < from.len ? to.len : from.len;
  if (uint64(to.at) <= uint64(from.at)) {
    for (int64 i = 0; i < n; i++) to.at[i] = from.at[i];
  } else {
    for (int64 i = n; i-- > 0;) to.at[i] = from.at[i];
  }
  return n;
}

template <class T> GO_INLINE void clear(Slice<T> s) {
  for (int64 i = 0; i < s.len; i++) s.at[i] = T{};
}

}  // namespace go
