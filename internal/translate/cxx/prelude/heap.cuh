// Allocation. A heap is an array in a thread's local memory, from which objects are taken in turn. They are all freed
// together, when the block that declares the heap ends.
namespace go {

struct Heap { uint64 *next, *end; };

// Returns room for n values of T, or null if the heap has too little left.
template <class T> GO_INLINE T* take(Heap& heap, int64 n) {
  if (uint64(n) > uint64(heap.end - heap.next) * 8 / sizeof(T)) return nullptr;
  uint64* const taken = heap.next;
  heap.next += (n * sizeof(T) + 7) / 8;
  return reinterpret_cast<T*>(taken);
}

// Go's make. The result is nil if the heap has too little left.
template <class T> GO_INLINE Slice<T> make(Heap& heap, int64 len, int64 cap) {
  T* const at = take<T>(heap, cap);
  for (int64 i = 0; at && i < cap; i++) at[i] = T{};
  return {at, len, cap};
}

// Lengthens s by n elements for Go's append, which then sets them. It reports whether there was room.
template <class T> GO_INLINE bool extend(Heap& heap, Slice<T>& s, int64 n) {
  const int64 len = s.len + n;
  if (len > s.cap) {
    Slice<T> grown = make<T>(heap, s.len, len > 2 * s.cap ? len : 2 * s.cap);
    if (!grown.at) grown = make<T>(heap, s.len, len);
    if (!grown.at) return false;
    for (int64 i = 0; i < s.len; i++) grown.at[i] = s.at[i];
    s = grown;
  }
  s.len = len;
  return true;
}

}  // namespace go
