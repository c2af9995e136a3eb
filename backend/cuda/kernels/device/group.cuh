// One round of GroupBy. If there may be more keys than shared memory holds, the rows have first been split into buckets by
// the leading bits of their hashes.
//
// A block numbers the keys of each of its parts, and reduces their values by those numbers. The groups of a whole bucket
// are done. Those of other parts are left for the next round, and so are the rows whose keys found no room.
#pragma once

#include "block/dictionary.cuh"
#include "grid/buckets.cuh"

namespace warpvec {

// Rows that any thread may append to. The count goes on past the room, which tells the host that the round has failed.
template <class K, class T>
struct RowList {
  Cell<K>* keys;
  Cell<T>* values;
  Index room;
  Address* count;

  DEVICE Index take(int rows) const { return atomicAdd(count, Address(rows)); }

  DEVICE void put(Index i, const Cell<K>& key, const Cell<T>& value) const {
    if (i >= room) return;
    keys[i] = key;
    values[i] = value;
  }
};

template <class Hash, class Equal, class F, class Reader, int shared_bytes>
struct GroupParts {
  using K = decltype(Reader::Row::First);
  using T = decltype(Reader::Row::Second);
  static constexpr int kSharedBytes = shared_bytes, kRows = Reader::kEach;
  Hash hash;
  Equal equal;
  F f;
  Reader reader;
  Faults* faults;
  Buckets buckets;
  TotalsLayout layout;
  DictionaryLayout dictionary_layout;
  RowList<K, T> done, left;

  DEVICE void run() const {
    __shared__ Index first;
    bool has_failed = false;
    buckets.each_own_part([&](const Part& part) {
      const Dictionary<K, Equal> dictionary(dictionary_layout, equal);
      SharedTotals<T, Combiner<F>> totals(layout, {f, faults});
      reader.each_batch(part, [&](Index begin) {
        Cell<K> keys[kRows];
        Cell<T> values[kRows];
        unsigned numbers[kRows], existing = 0;
        reader.load(begin, part.end, faults, [&](int i, const typename Reader::Row& row, bool exists) {
          keys[i].set(row.First);
          values[i].set(row.Second);
          existing |= exists << i;
        });
        number_keys(numbers, keys, values, existing, dictionary, has_failed);
        totals.add(numbers, values);
      });
      totals.flush();
      totals.fold(dictionary.size());

      const RowList<K, T> list = part.is_whole() ? done : left;
      if (threadIdx.x == 0) first = list.take(dictionary.size());
      __syncthreads();
#pragma unroll 1
      for (int number = threadIdx.x; number < dictionary.size(); number += blockDim.x)
        list.put(first + number, dictionary.key_at(number), totals.of(number).sum);
      __syncthreads();
    });
  }

  DEVICE unsigned hash_of(const Cell<K>& key) const {
    go::Fault none;
    return unsigned(hash(none, Dense<K>::read(key)));
  }

  // Most keys are found at once. The others take turns in a loop, which is compiled only once.
  DEVICE void number_keys(unsigned (&numbers)[kRows], const Cell<K> (&keys)[kRows], const Cell<T> (&values)[kRows],
                          unsigned existing, const Dictionary<K, Equal>& dictionary, bool& has_failed) const {
    unsigned missing = 0;
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      const unsigned number = dictionary.number_near(keys[i], hash_of(keys[i]));
      numbers[i] = existing >> i & 1 ? number : kNoGroup;
      if (number == kNoGroup) missing |= 1 << i;
    }
    missing &= existing;
#pragma unroll 1
    for (; __any_sync(kAllLanes, missing); missing &= missing - 1) {
      const Cell<K> key = pick(keys, missing);
      const unsigned number = dictionary.number_of(key, hash_of(key), missing);
#pragma unroll
      for (int i = 0; i < kRows; ++i)
        if (missing & -missing & 1 << i) numbers[i] = number;
      const unsigned without_room = __ballot_sync(kAllLanes, missing && number == kNoGroup);
      if (without_room && !has_failed) has_failed = !leave(without_room, key, pick(values, missing));
    }
  }

  // Leaves the rows of some lanes for the next round, and returns whether there was room.
  DEVICE bool leave(unsigned lanes, const Cell<K>& key, const Cell<T>& value) const {
    const Index first = shuffle(lane_id() == 0 ? left.take(__popc(lanes)) : 0, 0);
    if (lanes >> lane_id() & 1) left.put(first + __popc(lanes & ~(kAllLanes << lane_id())), key, value);
    return first <= left.room;
  }
};

}  // namespace warpvec
