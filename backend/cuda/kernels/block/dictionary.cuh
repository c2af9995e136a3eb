// A block's hash table in shared memory, which numbers keys as they come.
#pragma once

#include "block/shared_totals.cuh"

namespace warpvec {

struct DictionaryLayout {
  Index capacity, pair_mask;   // There are several times as many entries as keys, so that few searches take a second probe.
  Index keys, entries, end;    // Offsets in shared memory. Two keys before the first may be read, and ignored.
};

// It uses linear probing. An entry holds no key, but a key's place in a list.
template <class K, class Equal>
class Dictionary {
 public:
  // The whole block calls this, and a barrier must follow.
  DEVICE Dictionary(const DictionaryLayout& layout, const Equal& equal) : layout_(layout), equal_(equal) {
    clear_shared((void*)entries(), layout.end - layout.entries);
    if (threadIdx.x == 0) taken() = 0;
  }

  // Returns a key's number if that is quickly found, and otherwise kNoGroup. Reading two entries at once spares most warps a
  // second round, in which all lanes would wait for one.
  DEVICE unsigned number_near(const K& key, unsigned hash) const {
    const unsigned pair = ((const volatile unsigned*)entries())[hash & unsigned(layout_.pair_mask)];
    const unsigned first = pair & 0xffff, second = pair >> 16;
    auto holds = [&](unsigned entry) { return are_equal(key_at(entry - kFirstNumber), key) & entry >= kFirstNumber; };
    const bool in_first = holds(first), in_second = holds(second);
    return in_first ? first - kFirstNumber : in_second ? second - kFirstNumber : kNoGroup;
  }

  // Returns a key's number, which is new if the key is. A key that holds a NaN always is. If there is no room it returns
  // kNoGroup, and will ever after for that key.
  DEVICE unsigned number_of(const K& key, unsigned hash) const {
    const bool can_be_found = are_equal(key, key);
#pragma unroll 1
    for (unsigned i = 2 * hash; can_be_found;) {
      volatile unsigned short& entry = entries()[i & 2 * unsigned(layout_.pair_mask) + 1];
      const int number = entry - kFirstNumber;
      if (number >= 0) {
        if (are_equal(key_at(number), key)) return number;
        ++i;
      } else if (number == kEmpty - kFirstNumber) {
        // The entry is read again after the count, since another thread may just have taken the last number for this key.
        if (*(volatile unsigned*)&taken() >= unsigned(layout_.capacity) && entry == kEmpty) return kNoGroup;
        if (atomicCAS((unsigned short*)&entry, kEmpty, kClaimed) == kEmpty) return append_at(entry, key);
      }
    }
    return append(key);
  }

  // These two come after a barrier, or for a number that number_of has returned.
  DEVICE int size() const { return min(taken(), unsigned(layout_.capacity)); }
  DEVICE decltype(auto) key_at(int number) const { return Dense<K>::read(keys()[number]); }

 private:
  static constexpr unsigned short kEmpty = 0, kClaimed = 1, kFirstNumber = 2;

  DEVICE Cell<K>* keys() const { return (Cell<K>*)(dynamic_shared() + unsigned(layout_.keys)); }
  DEVICE volatile unsigned short* entries() const { return (unsigned short*)(dynamic_shared() + unsigned(layout_.entries)); }
  static DEVICE unsigned& taken() {
    __shared__ unsigned count;
    return count;
  }

  DEVICE bool are_equal(const K& a, const K& b) const {
    go::Fault none;
    return equal_(none, a, b);
  }

  DEVICE unsigned append(const K& key) const {
    const unsigned capacity = layout_.capacity;
    if (*(volatile unsigned*)&taken() >= capacity) return kNoGroup;  // This keeps the count from wrapping around.
    const unsigned number = atomicAdd(&taken(), 1u);
    if (number >= capacity) return kNoGroup;
    keys()[number].set(key);
    return number;
  }

  DEVICE unsigned append_at(volatile unsigned short& entry, const K& key) const {
    const unsigned number = append(key);
    __threadfence_block();
    entry = number == kNoGroup ? kEmpty : number + kFirstNumber;
    return number;
  }

  const DictionaryLayout& layout_;
  const Equal& equal_;
};

}  // namespace warpvec
