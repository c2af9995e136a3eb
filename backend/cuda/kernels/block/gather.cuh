// Gathers large elements into contiguous memory. If each thread stored an element, a warp's stores would scatter over many
// sectors. So adjacent threads store adjacent words of the output, whichever elements those belong to.
#pragma once

#include "base/core.cuh"

namespace warpvec {

// The whole block sets to[j] = *source(j) for each j below `count`. An element has at least four bytes.
template <int kThreads, class T, class Source>
DEVICE void gather_cells(Cell<T>* to, int count, Source source) {
  constexpr unsigned kSize = sizeof(T);
  constexpr bool kStraddles = kSize % 4 != 0;  // Whether a word can hold bytes of two elements.
  using Word = Raw<kStraddles ? 4 : alignment_for(kSize)>;
  auto byte_at = [&](unsigned at) { return (const unsigned char*)source(at / kSize) + at % kSize; };
  auto word_at = [&](unsigned at) {
    const unsigned char* first = byte_at(at);
    if constexpr (kStraddles) {
      const unsigned own = kSize - at % kSize;
      const unsigned char* rest = own < 4 ? byte_at(at + own) - own : first;
      unsigned word = first[0];
#pragma unroll
      for (int i = 1; i < 4; ++i) append_bytes(word, i, (i < own ? first : rest)[i]);
      return word;
    } else {
      return *(const Word*)first;
    }
  };

  // The bytes before the first aligned word, and after the last, go one at a time.
  const unsigned bytes = count * kSize;
  const unsigned head = kStraddles ? min(bytes, unsigned(-Address(to) % 4)) : 0;
  const unsigned words = (bytes - head) / sizeof(Word);
  if constexpr (kStraddles)
    if (unsigned at = threadIdx.x + (threadIdx.x < head ? 0 : 4 * words); at < bytes)
      ((unsigned char*)to)[at] = *byte_at(at);

  constexpr int kBatch = kStraddles || sizeof(Word) > 4 ? 4 : 8;  // So many words are in flight at once.
#pragma unroll 1
  for (unsigned first = threadIdx.x; first < words; first += kBatch * kThreads) {
    Word held[kBatch];
#pragma unroll
    for (int i = 0; i < kBatch; ++i)
      if (unsigned j = first + i * kThreads; j < words) held[i] = word_at(head + j * sizeof(Word));
#pragma unroll
    for (int i = 0; i < kBatch; ++i)
      if (unsigned j = first + i * kThreads; j < words) ((Word*)((char*)to + head))[j] = held[i];
  }
}

}  // namespace warpvec
