// Reading memory as another type, which C++ allows only by copying its bytes.
namespace go {

template <class T> GO_INLINE T load_as(const void* from) {
  T result;
#ifdef __CUDACC__
  memcpy(&result, from, sizeof result);
#else
  __builtin_memcpy(&result, from, sizeof result);
#endif
  return result;
}

// A value of at most eight bytes as the word of an interface, and back.
template <class T> GO_INLINE void* to_word(const T& x) {
  uint64 word = 0;
  *reinterpret_cast<Array<uint8, sizeof x>*>(&word) = load_as<Array<uint8, sizeof x>>(&x);
  return reinterpret_cast<void*>(word);
}
template <class T> GO_INLINE T from_word(void* word) {
  const uint64 bits = reinterpret_cast<uint64>(word);
  return load_as<T>(&bits);
}

}  // namespace go
