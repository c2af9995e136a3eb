// ReduceByIndex. The operator has no identity, and its operands may be too large for any atomic.
//
//   few groups    Each warp adds its rows to a table of its own in shared memory (ReduceInTables). Those of all blocks are
//                 then combined (CombineTables).
//   many groups   The rows are sorted by index and reduced by key, and CombineRuns adds the results to the destination.
#pragma once

#include "block/async_copy.cuh"
#include "range/vectorized.cuh"
#include "warp/scan.cuh"

namespace warpvec {

// The total of some values, if there are any.
template <class T>
struct Total {
  Cell<T> sum;
  unsigned present;

  template <class Op>
  DEVICE void add(const Total& other, Op op) {
    if (!other.present) return;
    if (present) op(sum, sum, other.sum);
    else *this = other;
  }

  // Lane 0 gets the total of all lanes.
  template <class Op>
  DEVICE void add_lanes(Op op) {
#pragma unroll 1
    for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
      Total other;
      from_lane(other, *this, distance);
      if (lane_id() < distance) add(other, op);
    }
  }
};

// One warp's table, in shared memory. The same word of adjacent slots lies in adjacent banks.
template <class T, int slots>
struct WarpTable {
  using Parts = Words<Cell<T>>;
  unsigned words[Parts::kCount][slots];
  bool present[slots];

  DEVICE Total<T> get(unsigned slot) const {
    Total<T> total;
    total.present = present[slot];
    Parts::each([&](int i) { Parts::set(total.sum, i, words[i][slot]); });
    return total;
  }

  template <class Op>
  DEVICE void add(unsigned slot, Cell<T> value, Op op) {
    const Total<T> old = get(slot);
    if (old.present) op(value, old.sum, value);
    else present[slot] = true;
    Parts::each([&](int i) { words[i][slot] = Parts::get(value, i); });
  }
};

// Returns those of `lanes` whose key is this lane's, by a vote on each of its kBits. Where there are many keys, that is
// faster than __match_any_sync.
//
// Each bit in turn is doubled into the sign, by a factor that the compiler cannot see. Given plain tests of bits, the
// assembler of CUDA 13.0 extracts them all at once, and fails for lack of predicate registers.
template <int kBits>
DEVICE unsigned lanes_with_key(unsigned key, unsigned lanes) {
  const unsigned two = gridDim.y + 1;
  key <<= 32 - kBits;
#pragma unroll
  for (int bit = 0; bit < kBits; ++bit, key *= two) lanes &= ~(__ballot_sync(kAllLanes, int(key) < 0) ^ int(key) >> 31);
  return lanes;
}

// Of the lanes that have a value for the same key, the first gets the sum of them all, and returns true.
template <int kBits, class T, class Op>
DEVICE bool reduce_peers(Cell<T>& value, unsigned key, bool has_value, Op op) {
  const unsigned peers = lanes_with_key<kBits>(key, __ballot_sync(kAllLanes, has_value));
  unsigned later = has_value ? peers & ~1u << lane_id() : 0;
  unsigned rank = __popc(peers & ~(kAllLanes << lane_id()));
  const bool is_first = has_value && rank == 0;

  // In each round a peer of even rank takes the value of the next, which then drops out.
#pragma unroll 1
  for (; __any_sync(kAllLanes, later); rank /= 2) {
    Cell<T> next;
    broadcast(next, value, lowest_bit(later));
    if (rank % 2 == 1) later = 0;
    if (later) op(value, value, next);
    later &= __ballot_sync(kAllLanes, rank % 2 == 0);
  }
  return is_first;
}

// A table has 2^slot_bits slots. With `per_lane`, each lane has a slot of its own for each group, and lanes never meet. In
// each round a lane takes `items` adjacent rows, and it has the loads of `rounds` rounds in flight.
template <int warps, int slot_bits, bool per_lane, int items, int rounds>
struct TableShape {
  static constexpr int kWarps = warps, kSlotBits = slot_bits, kItems = items, kRounds = rounds;
  static constexpr bool kPerLane = per_lane;
};

// A row is a pair of an index and a value. With `skips`, a row whose index is negative is left out.
template <class Rows, class Inputs, class F, class T, class Shape, bool skips>
struct ReduceInTables;

template <class Rows, class... In, class F, class T, class Shape, bool skips>
struct ReduceInTables<Rows, LeafList<In...>, F, T, Shape, skips> {
  static constexpr int kItems = Shape::kItems, kRounds = Shape::kRounds, kWarps = Shape::kWarps;
  using Table = WarpTable<T, 1 << Shape::kSlotBits>;
  using AllGroups = Groups<kItems, In...>;
  static constexpr int kSharedBytes = kWarps * sizeof(Table);

  Rows rows;
  const char* leaf_data[sizeof...(In) + 1];  // The first element of each vectorized leaf, and then a null.
  F f;
  Faults* faults;
  Index n, groups;
  Total<T>* totals;  // For each group, one for each block.

  static DEVICE Table& table(int warp) { return ((Table*)dynamic_shared())[warp]; }

  DEVICE void run() const {
    unsigned* flags = (unsigned*)table(warp_id()).present;
    for (int i = lane_id(); i < sizeof(Table::present) / 4; i += kWarpSize) flags[i] = 0;
    __syncwarp();

    constexpr int kAtOnce = kRounds * kWarpSize;
    const Index warp = Index(blockIdx.x) * kWarps + warp_id(), whole = Address(n) / kItems;
    for (Index first = warp * kAtOnce; first < whole; first += Index(gridDim.x) * kWarps * kAtOnce)
      add_rows(first * kItems, int(min(whole - first, Index(kAtOnce))));
    if (const Index at = whole * kItems + lane_id(); kItems > 1 && warp == 0) add_row(at, at < n);
    __syncthreads();
    store_totals();
  }

  // The warp adds `count` times kItems rows, from `begin` on.
  DEVICE void add_rows(Index begin, int count) const {
    AllGroups held[kRounds];
    auto each_round = [&](auto step) {
#pragma unroll
      for (int round = 0; round < kRounds; ++round) {
        const int position = round * kWarpSize + lane_id();
        step(held[round], begin + position * kItems, position < count);
      }
    };
    each_round([&](AllGroups& mine, Index at, bool exists) {
      (mine.template of<In>().place(leaf_data[In::kNumber] + at * sizeof(typename In::Value)), ...);
      if (exists) (mine.template of<In>().fetch(), ...);
    });
    each_round([&](AllGroups& mine, Index at, bool exists) {
      (mine.template of<In>().align(), ...);
#pragma unroll
      for (int i = 0; i < kItems; ++i) add_row(Cursor<AllGroups>{at, i, mine}, exists);
    });
  }

  // All lanes call this.
  template <class At>
  DEVICE void add_row(At at, bool exists) const {
    Cell<T> value{};
    unsigned group = 0;
    if (exists) {
      go::Fault fault;
      const auto row = rows.load(fault, at);
      exists = !fault.site && Address(row.First) < Address(groups);
      if (!exists && !skips && !fault.site) fault.site = kBadIndexSite;
      faults->report(fault);
      group = unsigned(row.First);
      value.set(row.Second);
    }
    const Combiner<F> op{f, faults};
    if constexpr (Shape::kPerLane) {
      if (exists) table(warp_id()).add(group * kWarpSize + lane_id(), value, op);
    } else {
      if (reduce_peers<Shape::kSlotBits>(value, group, exists, op)) table(warp_id()).add(group, value, op);
      __syncwarp();
    }
  }

  DEVICE void store_totals() const {
    constexpr int kCopies = Shape::kPerLane ? kWarpSize : 1;
    const Combiner<F> op{f, faults};
    for (int slot = threadIdx.x; slot < int(groups) * kCopies; slot += kWarps * kWarpSize) {
      Total<T> total = table(0).get(slot);
#pragma unroll 1
      for (int warp = 1; warp < kWarps; ++warp) total.add(table(warp).get(slot), op);
      if constexpr (Shape::kPerLane) total.add_lanes(op);
      if (slot % kCopies == 0) totals[slot / kCopies * gridDim.x + blockIdx.x] = total;
    }
  }
};

// The destination, as it is written and as it is read. Old is Absent if a total is to replace its element.
template <class Dst, class Old, class F>
struct Accumulator {
  static constexpr int kSharedBytes = 0;
  Dst dst;
  Old old;
  F f;
  Faults* faults;

  template <class T>
  DEVICE void accumulate(Index group, Cell<T> sum) const {
    if constexpr (kPresent<Old>) {
      Cell<T> before;
      load_cell(before, old, group, faults);
      Combiner<F>{f, faults}(sum, before, sum);
    }
    store_cell(dst, group, sum, faults);
  }
};

// A warp for each group.
template <class Dst, class Old, class F, class T>
struct CombineTables : Accumulator<Dst, Old, F> {
  Index groups, blocks;
  const Total<T>* totals;

  DEVICE void run() const {
    const Index group = (Index(blockIdx.x) * blockDim.x + threadIdx.x) / kWarpSize;
    if (group >= groups) return;
    const Combiner<F> op{this->f, this->faults};
    Total<T> total{};
    for (Index block = lane_id(); block < blocks; block += kWarpSize) total.add(totals[group * blocks + block], op);
    total.add_lanes(op);
    if (lane_id() == 0 && total.present) this->accumulate(group, total.sum);
  }
};

// A thread for each run. The grid covers as many as there can be.
template <class Dst, class Old, class F, class Key, class T>
struct CombineRuns : Accumulator<Dst, Old, F> {
  const Index* runs;
  const Key* keys;
  const Cell<T>* sums;

  DEVICE void run() const {
    const Index i = Index(blockIdx.x) * blockDim.x + threadIdx.x;
    // After a bad index the keys are not to be trusted.
    if (i < *runs && !this->faults->site) this->accumulate(Index(keys[i]), sums[i]);
  }
};

}  // namespace warpvec
