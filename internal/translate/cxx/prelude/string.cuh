// Go's operations on strings. They need heap.cuh. Those that allocate give a null result if the heap has too little left.
namespace go {

GO_INLINE Slice<uint8> bytes_in(String s) { return {const_cast<uint8*>(s.at), s.len, s.len}; }
GO_INLINE String string_in(Slice<uint8> b) { return {b.at, b.len}; }

// Returns a negative number, zero or a positive one, as a is less than, equal to or greater than b.
GO_INLINE int32 compare(String a, String b) {
  for (int64 i = 0; i < a.len && i < b.len; i++) {
    if (a.at[i] != b.at[i]) return int32(a.at[i]) - int32(b.at[i]);
  }
  return (a.len > b.len) - (a.len < b.len);
}

GO_INLINE bool same(String a, String b) { return a.len == b.len && compare(a, b) == 0; }

GO_INLINE String concatenate(Heap& heap, String a, String b) {
  uint8* const at = take<uint8>(heap, a.len + b.len);
  for (int64 i = 0; at && i < a.len; i++) at[i] = a.at[i];
  for (int64 i = 0; at && i < b.len; i++) at[a.len + i] = b.at[i];
  return {at, a.len + b.len};
}

constexpr int32 kReplacementCharacter = 0xFFFD;

GO_INLINE bool is_scalar_value(uint64 r) { return r < 0xD800 || (r > 0xDFFF && r <= 0x10FFFF); }

// The number of bytes that UTF-8 takes for a scalar value.
GO_INLINE int32 encoded_width(uint32 r) { return 1 + (r > 0x7F) + (r > 0x7FF) + (r > 0xFFFF); }

struct Decoded { int32 rune, width; };

// Decodes the rune that starts at byte i. A byte that starts no valid sequence gives the replacement character.
GO_INLINE Decoded decode(String s, int64 i) {
  constexpr Decoded invalid{kReplacementCharacter, 1};
  const uint32 first = s.at[i];
  if (first < 0x80) return {int32(first), 1};
  const int32 width = 2 + (first >= 0xE0) + (first >= 0xF0);
  if (first < 0xC0 || first >= 0xF8 || width > s.len - i) return invalid;
  uint32 r = first & 0x7F >> width;
  for (int32 k = 1; k < width; k++) {
    const uint32 next = s.at[i + k];
    if (next >> 6 != 2) return invalid;
    r = r << 6 | (next & 0x3F);
  }
  if (!is_scalar_value(r) || encoded_width(r) != width) return invalid;
  return {int32(r), width};
}

// Writes an integer as UTF-8 unless out is null, and returns the number of bytes that takes.
GO_INLINE int32 encode(uint8* out, uint64 integer) {
  uint32 r = is_scalar_value(integer) ? uint32(integer) : kReplacementCharacter;
  const int32 width = encoded_width(r);
  if (!out) return width;
  for (int32 k = width - 1; k > 0; k--) {
    out[k] = uint8(0x80 | (r & 0x3F));
    r >>= 6;
  }
  out[0] = uint8(width == 1 ? r : 0xFF00 >> width | r);
  return width;
}

GO_INLINE String string_of_rune(Heap& heap, uint64 integer) {
  uint8* const at = take<uint8>(heap, 4);
  return {at, encode(at, integer)};
}

GO_INLINE String string_of_runes(Heap& heap, Slice<int32> runes) {
  int64 len = 0;
  for (int64 i = 0; i < runes.len; i++) len += encode(nullptr, runes.at[i]);
  uint8* const at = take<uint8>(heap, len);
  for (int64 i = 0, end = 0; at && i < runes.len; i++) end += encode(at + end, runes.at[i]);
  return {at, len};
}

GO_INLINE Slice<int32> runes_of(Heap& heap, String s) {
  int64 len = 0;
  for (int64 i = 0; i < s.len; i += decode(s, i).width) len++;
  int32* const at = take<int32>(heap, len);
  for (int64 i = 0, k = 0; at && i < s.len; i += decode(s, i).width) at[k++] = decode(s, i).rune;
  return {at, len, len};
}

}  // namespace go
