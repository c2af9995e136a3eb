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

  DEVICE void put(Index i, const K& key, const Cell<T>& value) const {
    if (i >= room) return;
    keys[i].set(key);
    values[i] = value;
  }
};

template <class Hash, class Equal, class F, class Reader, int shared_bytes>
struct GroupParts {
  using K = typename Reader::Key;
  using T = typename Reader::Value;
  static constexpr int kSharedBytes = shared_bytes;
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
      reader.visit_part(part, faults, [&](const typename Reader::Row& row, bool exists) {
        go::Fault none;
        Cell<T> value;
        value.set(row.Second);
        const unsigned start = unsigned(hash(none, row.First));
        unsigned number = exists ? dictionary.number_near(row.First, start) : kNoGroup;
        if (__builtin_expect(__any_sync(kAllLanes, exists && number == kNoGroup), false)) {
          if (exists && number == kNoGroup) number = dictionary.number_of(row.First, start);
          const unsigned lanes = __ballot_sync(kAllLanes, exists && number == kNoGroup);
          if (lanes && !has_failed) has_failed = !leave(lanes, row.First, value);
        }
        totals.add(number, value);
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

  // Leaves the rows of some lanes for the next round, and returns whether there was room.
  DEVICE bool leave(unsigned lanes, const K& key, const Cell<T>& value) const {
    const Index first = shuffle(lane_id() == 0 ? left.take(__popc(lanes)) : 0, 0);
    if (lanes >> lane_id() & 1) left.put(first + __popc(lanes & ~(kAllLanes << lane_id())), key, value);
    return first <= left.room;
  }
};

}  // namespace warpvec
