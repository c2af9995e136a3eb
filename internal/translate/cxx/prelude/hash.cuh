// Hashing, for the tables of GroupBy, Join and package hashmap. Each function adds a value to a hash.
namespace go {

// These are the factors of SplitMix64's output function. Shifts by half a word cost a GPU nothing.
GO_INLINE uint64 hash_word(uint64 hash, uint64 word) {
  uint64 x = hash + word;
  x = (x ^ x >> 32) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 32) * 0x94d049bb133111eb;
  return x ^ x >> 32;
}

template <class Integer> GO_INLINE uint64 hash_of(uint64 hash, Integer x) { return hash_word(hash, uint64(x)); }

// The two zeros are equal.
GO_INLINE uint64 hash_of(uint64 hash, float32 x) { return hash_word(hash, x == 0 ? 0 : bit_cast<uint32>(x)); }
GO_INLINE uint64 hash_of(uint64 hash, float64 x) { return hash_word(hash, x == 0 ? 0 : bit_cast<uint64>(x)); }

template <class T> GO_INLINE uint64 hash_of(uint64 hash, Complex<T> x) { return hash_of(hash_of(hash, x.re), x.im); }

GO_INLINE uint64 hash_of(uint64 hash, String s) {
  uint64 word = 0;
  for (int64 i = 0; i < s.len; i++) {
    word = word << 8 | s.at[i];
    if (i % 8 == 7) hash = hash_word(hash, word);
  }
  return hash_word(hash_word(hash, word), s.len);
}

}  // namespace go
