// Ways to read an array where a plain load would be slow.
namespace go {

// Hides where a table lies, so that it is read through the first-level cache even if it is in the kernel's parameter.
template <class T> GO_INLINE T* cached(T* p) {
#ifdef __CUDACC__
  asm("" : "+l"(p));
#endif
  return p;
}
template <class T, int64 N> GO_INLINE const Array<T, N>& cached(const Array<T, N>& a) { return *cached(&a); }
template <class T> GO_INLINE Slice<T> cached(Slice<T> s) { return {cached(s.at), s.len, s.cap}; }
GO_INLINE String cached(String s) { return {cached(s.at), s.len}; }

// Returns an element of one or two bytes, by loading the word that holds it. Where the array is known to start on a word,
// the loads of an unrolled loop then merge.
template <class T, int64 N> GO_INLINE T unpacked(const Array<T, N>& a, int64 i) {
#ifdef __CUDACC__
  if constexpr (alignof(T) == sizeof(T)) {
    const uint32 lead = uint64(a.at) & 3;
    const uint64 offset = lead + i * sizeof(T);
    const uint32 word = ((const uint32*)((const char*)a.at - lead))[offset >> 2] >> 8 * (offset & 3);
    T element;
    memcpy(&element, &word, sizeof element);
    return element;
  }
#endif
  return a.at[i];
}

}  // namespace go
