// A block's totals of some groups, in shared memory. The operator has no identity, and its operands may be too large for any
// atomic, so each total lies in a slot with a lock.
//
// Threads that meet at a lock take turns, and three things keep that rare however the rows are spread:
//
//   - A group has as many copies of its slot as there is room for, among which the threads spread.
//   - A thread adds up a run of rows of one group in its registers, and lanes that wait for one group combine their values.
//   - A group that still makes a thread wait becomes hot, and gets a further kHotCopies slots.
#pragma once

#include "block/async_copy.cuh"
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
};

// Of the lanes that have a value for the same group, the first gets the sum of them all, and returns true.
template <class T, class Op>
DEVICE bool reduce_peers(Cell<T>& value, unsigned group, bool has_value, Op op) {
  const unsigned peers = __match_any_sync(kAllLanes, has_value ? group : ~0u);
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

// Returns the item that the lowest bit of a mask names, or the last. An index would move the items out of registers.
template <class Item, int kItems>
DEVICE Item pick(const Item (&items)[kItems], unsigned mask) {
  Item picked = items[kItems - 1];
#pragma unroll
  for (int i = kItems - 2; i >= 0; --i)
    if (mask >> i & 1) picked = items[i];
  return picked;
}

// Bytes in shared memory, which has atomics only on words.
struct SharedBytes {
  unsigned char* bytes;

  DEVICE volatile unsigned char& operator[](unsigned i) const { return bytes[i]; }
  // Returns the lowest bit of byte i, as a mask of its word.
  static DEVICE unsigned lowest_bit_of(unsigned i) { return __funnelshift_l(0, 1, 8 * i); }
  // Sets that bit, and returns the word as it was.
  DEVICE unsigned set_lowest_bit(unsigned i) const { return atomicOr((unsigned*)(bytes + (i & ~3u)), lowest_bit_of(i)); }
};

// The whole block calls this. Both arguments are whole chunks.
DEVICE void clear_shared(void* memory, int bytes) {
  for (int i = threadIdx.x; i < bytes / kChunk; i += blockDim.x) ((uint4*)memory)[i] = uint4{0, 0, 0, 0};
}

constexpr unsigned kNoGroup = ~0u;
constexpr int kHotCopyBits = 7, kHotCopies = 1 << kHotCopyBits;

// The host works out where things lie, which a kernel would do again for each row, for lack of registers.
struct TotalsLayout {
  Index groups, copy_bits;
  Index hot_groups;        // The most that can become hot.
  Index first_hot;         // The first slot of the hot groups. It is a multiple of 32.
  Index states, hot_numbers, end;  // Offsets in shared memory. The totals come first.
};

// The whole block calls the constructor, then whole warps call add, and then the whole block calls flush and fold.
template <class T, class Op>
class SharedTotals {
  using Parts = Words<Cell<T>>;
  static constexpr bool kKeepsRuns = Parts::kCount <= 4;  // A wider run would cost every row too many registers and moves.

 public:
  DEVICE SharedTotals(const TotalsLayout& layout, Op op) : layout_(layout), op_(op) {
    clear_shared(states().bytes, layout.end - layout.states);
    if (threadIdx.x == 0) hot_count() = 0;
    __syncthreads();
  }

  // Takes some rows from each lane, whose group is kNoGroup if there is no row. The kernels' speed is that at which these
  // instructions issue, so all that deals with waiting is kept out of the first try.
  template <int kRows>
  DEVICE void add(unsigned (&groups)[kRows], Cell<T> (&values)[kRows]) {
    unsigned slots[kRows], waiting = 0;
    if (crowded_for_ > 0) {
      --crowded_for_;
#pragma unroll
      for (int i = 0; i < kRows; ++i) {
        if constexpr (kKeepsRuns) extend_run(groups[i], values[i]);
        slots[i] = groups[i] == kNoGroup ? 0 : own_slot(groups[i]);
      }
    } else {
#pragma unroll
      for (int i = 0; i < kRows; ++i) slots[i] = cold_slot(groups[i]);
    }
#pragma unroll
    for (int i = 0; i < kRows; ++i)
      if (groups[i] != kNoGroup && !try_to_add(slots[i], values[i])) waiting |= 1 << i;
#pragma unroll 1
    for (; __any_sync(kAllLanes, waiting); waiting &= waiting - 1)
      add_patiently(pick(groups, waiting), pick(values, waiting), waiting);
  }

  DEVICE void flush() {
    if constexpr (kKeepsRuns) add_patiently(run_group_, run_, run_group_ != kNoGroup);
    __syncthreads();
  }

  // Gets so many of the first groups ready to be read.
  DEVICE void fold(int groups) const {
    fold_copies(0, groups, layout_.copy_bits);
    fold_copies(layout_.first_hot, min(hot_count(), unsigned(layout_.hot_groups)), kHotCopyBits);
  }

  DEVICE Total<T> of(unsigned group) const {
    Total<T> total = at(group << layout_.copy_bits);
    if (const unsigned number = hot_numbers()[group]; number > 1) total.add(at(first_slot_of_hot(number)), op_);
    return total;
  }

 private:
  enum : unsigned char { kLocked = 1, kPresent = 2 };  // The bits of a slot's state.

  DEVICE SharedBytes states() const { return {(unsigned char*)(dynamic_shared() + unsigned(layout_.states))}; }
  // A group's byte is 1 once a thread has set about making it hot, and then 3, 5 and so on for the first hot groups.
  DEVICE SharedBytes hot_numbers() const { return {(unsigned char*)(dynamic_shared() + unsigned(layout_.hot_numbers))}; }
  // Returns a slot's first word. The words of 32 slots are interleaved, so that adjacent slots lie in adjacent banks.
  static DEVICE volatile unsigned* words_of(unsigned slot) {
    return (unsigned*)dynamic_shared() + slot + (slot & -kWarpSize) * (Parts::kCount - 1);
  }
  static DEVICE unsigned& hot_count() {
    __shared__ unsigned count;
    return count;
  }
  DEVICE unsigned first_slot_of_hot(unsigned number) const { return unsigned(layout_.first_hot) + (number - 3) * (kHotCopies / 2); }

  DEVICE Cell<T> load(unsigned slot) const {
    Cell<T> sum{};
    Parts::each([&](int i) { Parts::set(sum, i, words_of(slot)[i * kWarpSize]); });
    return sum;
  }
  DEVICE void store(unsigned slot, const Cell<T>& sum) const {
    Parts::each([&](int i) { words_of(slot)[i * kWarpSize] = Parts::get(sum, i); });
  }
  DEVICE Total<T> at(unsigned slot) const { return {load(slot), states()[slot]}; }

  // Makes a row part of the thread's run. If the row starts a new one, the old run takes its place.
  DEVICE void extend_run(unsigned& group, Cell<T>& value) {
    const Cell<T> ended = run_;
    const bool goes_on = group == run_group_;
    if (goes_on && group != kNoGroup) op_(value, run_, value);
    run_ = value;
    value = ended;
    const unsigned ended_group = goes_on ? kNoGroup : run_group_;
    run_group_ = group;
    group = ended_group;
  }

  DEVICE unsigned cold_slot(unsigned group) const { return group * (1u << layout_.copy_bits) + own_copy_; }

  DEVICE unsigned own_slot(unsigned group) const {
    const unsigned number = hot_numbers()[group];
    return number > 1 ? first_slot_of_hot(number) + copy_ % kHotCopies : cold_slot(group);
  }

  DEVICE bool try_to_add(unsigned slot, Cell<T> value) const {
    const unsigned state = states().set_lowest_bit(slot), bit = SharedBytes::lowest_bit_of(slot);
    if (state & kLocked * bit) return false;
    if (state & kPresent * bit) op_(value, load(slot), value);
    store(slot, value);
    __threadfence_block();
    states()[slot] = kPresent;
    return true;
  }

  DEVICE void add_patiently(unsigned group, Cell<T> value, bool waits) {
    constexpr int kCrowd = 4, kPatience = 2, kCrowdedBatches = 64;
    waits = waits && !try_to_add(own_slot(group), value);
    const unsigned waiting = __ballot_sync(kAllLanes, waits);
    if (!waiting) return;
    bool is_crowded = __popc(waiting) >= kCrowd;
    if (is_crowded) waits = reduce_peers(value, group, waits, op_);
#pragma unroll 1
    for (int tries = 0; waits && !try_to_add(own_slot(group), value); ++tries)
      if (tries == kPatience) {
        make_hot(group);
        is_crowded = true;
      }
    if (__any_sync(kAllLanes, is_crowded)) crowded_for_ = kCrowdedBatches;
  }

  DEVICE void make_hot(unsigned group) const {
    if (hot_numbers()[group] || hot_numbers().set_lowest_bit(group) & SharedBytes::lowest_bit_of(group)) return;
    const unsigned number = atomicAdd(&hot_count(), 1u) + 1;
    if (number <= unsigned(layout_.hot_groups)) hot_numbers()[group] = 2 * number + 1;
  }

  // Adds each group's copies into its first.
  DEVICE void fold_copies(unsigned first, unsigned groups, int copy_bits) const {
#pragma unroll 1
    for (int bits = groups ? copy_bits - 1 : -1; bits >= 0; --bits) {
#pragma unroll 1
      for (unsigned i = threadIdx.x; i < groups << bits; i += blockDim.x) {
        const unsigned slot = first + (i >> bits << copy_bits) + (i & ~(~0u << bits));
        Total<T> total = at(slot);
        total.add(at(slot + (1 << bits)), op_);
        store(slot, total.sum);
        states()[slot] = total.present;
      }
      __syncthreads();
    }
  }

  const TotalsLayout& layout_;
  Op op_;
  // The lanes are rotated, so that the first lanes of all warps, which speak for their peers, do not share a copy.
  const unsigned copy_ = warp_id() * kWarpSize + (threadIdx.x + warp_id()) % kWarpSize;
  const unsigned own_copy_ = copy_ & ~(~0u << layout_.copy_bits);
  int crowded_for_ = 0;  // For so many more calls of add, the warp looks for runs and for hot groups.
  unsigned run_group_ = kNoGroup;
  Cell<T> run_{};
};

}  // namespace warpvec
