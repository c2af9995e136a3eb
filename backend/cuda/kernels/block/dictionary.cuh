// A block's hash table in shared memory, which numbers keys as they come.
#pragma once

#include "block/shared_totals.cuh"

namespace warpvec {

struct DictionaryLayout {
  Index capacity, pair_mask;   // There are several times as many entries as keys, so that few searches take a second probe.
  Index keys, entries, end;    // Offsets in shared memory. The key before the first may be read, and ignored.
};

// It uses linear probing. An entry has 16 bits, and holds no key, but a key's place in a list.
template <class K, class Equal>
class Dictionary {
 public:
  // The whole block calls this, and a barrier must follow.
  DEVICE Dictionary(const DictionaryLayout& layout, const Equal& equal) : layout_(layout), equal_(equal) {
    clear_shared((void*)pairs(), layout.end - layout.entries);
    if (threadIdx.x == 0) taken() = 0;
  }

  // Returns a key's number if that is in one of its first two entries, and otherwise kNoGroup. It has no branch.
  DEVICE unsigned number_near(const Cell<K>& key, unsigned hash) const {
    const unsigned pair = pairs()[hash & unsigned(layout_.pair_mask)];
    const int first = number_in(pair & 0xffff), second = number_in(pair >> 16);
    const bool in_first = are_equal(key_at(first), key) & first >= 0, in_second = are_equal(key_at(second), key);
    return in_first ? first : in_second ? second : kNoGroup;
  }

  // Returns a key's number, which is new if the key is. A key that holds a NaN always is. If there is no room it returns
  // kNoGroup, and will ever after for that key. All lanes call this, and those that are `seeking` have a key.
  DEVICE unsigned number_of(const Cell<K>& key, unsigned hash, bool seeking) const {
    const bool can_be_found = are_equal(key, key);
    unsigned number = kNoGroup, i = 2 * hash;
#pragma unroll 1
    do {
      // This is read before the entry, which has the key by then if the last number went to that.
      const bool is_full = *(volatile unsigned*)&taken() >= unsigned(layout_.capacity);
      const unsigned entry = seeking && can_be_found ? search(key, i, !is_full) : kEmpty;
      __syncwarp();
      if (seeking && entry != kClaimed) {
        seeking = false;
        if (entry != kEmpty) number = number_in(entry);
        else if (!is_full) number = append(key, can_be_found, i);
      }
    } while (__any_sync(kAllLanes, seeking));
    return number;
  }

  // These two come after a barrier.
  DEVICE int size() const { return min(taken(), unsigned(layout_.capacity)); }
  DEVICE const Cell<K>& key_at(int number) const { return keys()[number]; }

 private:
  // Any other entry has the lowest bit set too, and then one more than its number.
  static constexpr unsigned kEmpty = 0, kClaimed = 1;
  static DEVICE int number_in(unsigned entry) { return int(entry / 2) - 1; }

  DEVICE Cell<K>* keys() const { return (Cell<K>*)(dynamic_shared() + unsigned(layout_.keys)); }
  DEVICE volatile unsigned* pairs() const { return (unsigned*)(dynamic_shared() + unsigned(layout_.entries)); }
  DEVICE volatile unsigned* pair_of(unsigned i) const { return pairs() + (i / 2 & unsigned(layout_.pair_mask)); }
  static DEVICE unsigned& taken() {
    __shared__ unsigned count;
    return count;
  }

  DEVICE bool are_equal(const Cell<K>& a, const Cell<K>& b) const {
    go::Fault none;
    return equal_(none, Dense<K>::read(a), Dense<K>::read(b));
  }

  // Moves i to the first entry that has the key or has none, and returns what that was. It may claim an empty one.
  DEVICE unsigned search(const Cell<K>& key, unsigned& i, bool claims) const {
#pragma unroll 1
    for (;; ++i) {
      const unsigned shift = i % 2 * 16;
      const unsigned entry = atomicOr((unsigned*)pair_of(i), unsigned(claims) << shift) >> shift & 0xffff;
      if (entry <= kClaimed || are_equal(key_at(number_in(entry)), key)) return entry;
    }
  }

  // Gives a key the next number, if there is one, and puts that in the entry that it has claimed.
  DEVICE unsigned append(const Cell<K>& key, bool has_entry, unsigned i) const {
    const unsigned number = atomicAdd(&taken(), 1u);
    const bool has_room = number < unsigned(layout_.capacity);
    if (has_room) keys()[number] = key;
    __threadfence_block();
    if (has_entry) ((volatile unsigned short*)pair_of(i))[i % 2] = has_room ? 2 * number + 3 : kEmpty;
    return has_room ? number : kNoGroup;
  }

  const DictionaryLayout& layout_;
  const Equal& equal_;
};

}  // namespace warpvec
