// A block's stable split of a tile by one digit of its keys. Keys and values are raw bits here, so all types of a
// size share their kernels.
#pragma once

#include "unordered.cuh"

namespace warpvec {

constexpr int kDigitBits = 8, kRadix = 1 << kDigitBits;

// radix.Order, which explains it.
template <int bytes, bool floating>
struct RadixOrder {
  using Key = Choose<bytes == 8, Address, Unit<bytes>>;
  static constexpr int kDigits = bytes;
  static constexpr Key kSign = Key(1) << (8 * bytes - 1);
  static constexpr Key kInfinity = Key(bytes == 4 ? 0x7f800000ull : 0x7ffull << 52);
  Address flip;

  static DEVICE Key unflipped(Key key) {
    if constexpr (floating) return Key(key & ~kSign) > kInfinity ? 0 : key & kSign ? -key : key | kSign;
    else return key;
  }
  DEVICE Key rank(Key key) const { return unflipped(key) ^ Key(flip); }

  // A digit is taken without the flip, which is cheaper to apply once to each of its values.
  static DEVICE unsigned digit(Key key, int place) {
    if constexpr (bytes == 8) return unsigned(unflipped(key) >> kDigitBits * place) % kRadix;
    else return __byte_perm(unflipped(key), 0, 0x4440 + place);
  }
  DEVICE unsigned nth_digit(int n, int place) const { return n ^ unsigned(flip >> kDigitBits * place) % kRadix; }

  // A key whose digit at `place` comes last.
  DEVICE Key last_key(int place) const {
    if constexpr (floating) return flip ? Key(~kSign) : Key(kRadix - 1) << kDigitBits * place & ~kSign;
    else return Key(~flip);
  }
};

template <int bytes>
struct RawValue {
  char byte[bytes];
};

// Keys and their values, which are never touched if they have no bytes.
template <class Key, int value_bytes>
struct Entries {
  static constexpr bool kHasValues = value_bytes > 0;
  using Value = Cell<RawValue<kHasValues ? value_bytes : 1>>;
  Key* keys;
  Value* values;

  DEVICE Entries operator+(Index i) const { return {keys + i, values + i}; }

  // For the whole block.
  template <int kThreads>
  DEVICE void copy_from(Entries from, int count) const {
    auto copy = [&](auto* to, auto* source, auto item) {
      visit_in_batches<decltype(item), kThreads, 8>(
          count, threadIdx.x, [&](auto& held, int i) { held = source[i]; },
          [&](const auto& held, int i) { to[i] = held; });
    };
    copy(keys, from.keys, Key{});
    if constexpr (kHasValues) copy(values, from.values, Value{});
  }
};

// The lanes that agree with this one on a bit. Ranking is bound by these instructions, of which the compiler makes
// three times as many from C++. The complement is x * -1 - 1, with a -1 that it cannot see, to use the idle multiplier.
DEVICE unsigned lanes_agreeing(unsigned digit, int bit) {
  unsigned lanes;
  asm volatile(
      "{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
      "vote.sync.ballot.b32 %0, p, 0xffffffff; @!p mad.lo.u32 %0, %0, %3, %3; }"
      : "=r"(lanes)
      : "r"(digit), "r"(1 << bit), "r"(-gridDim.y));
  return lanes;
}

// a & b & c, in one instruction.
DEVICE unsigned in_all(unsigned a, unsigned b, unsigned c) {
  asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(a) : "r"(b), "r"(c));
  return a;
}

DEVICE unsigned lanes_with_digit(unsigned digit) {
  unsigned lanes = kAllLanes;
#pragma unroll
  for (int bit = 0; bit < kDigitBits; bit += 2) {
    unsigned low = lanes_agreeing(digit, bit);
    lanes = in_all(lanes, low, lanes_agreeing(digit, bit + 1));
  }
  return lanes;
}

// One thread's part in a split. The whole block calls each step, in this order:
//
//   load     takes a tile into registers, and counts each warp's digits
//   total    returns how many keys have the digit that comes nth, to thread n
//   arrange  returns where in the sorted tile those start, to thread n
//   scatter  writes the sorted tile, which a barrier must then publish
template <class Order, int value_bytes, int threads, int items>
class DigitSplit {
 public:
  using Key = typename Order::Key;
  using Tile = Entries<Key, value_bytes>;
  static constexpr int kThreads = threads, kSlots = threads * items;
  static constexpr int kSharedBytes = kSlots * (sizeof(Key) + value_bytes);
  static_assert(threads >= kRadix, "each digit needs a thread");

  DEVICE DigitSplit(const Order& order, int place) : order_(order), place_(place) {}

  static DEVICE Tile sorted() {
    return {(Key*)dynamic_shared(), (typename Tile::Value*)(dynamic_shared() + kSlots * sizeof(Key))};
  }
  static DEVICE bool has_digit() { return threads == kRadix || threadIdx.x < kRadix; }

  // Calls f(item, i) for each of this thread's items whose slot, first + i, is filled. Full tiles skip the test.
  template <int kStride, class F>
  static DEVICE void each_filled(int first, int count, F f) {
    if (count == kSlots) {
#pragma unroll
      for (int item = 0; item < items; ++item) f(item, item * kStride);
    } else {
#pragma unroll
      for (int item = 0; item < items; ++item)
        if (first + item * kStride < count) f(item, item * kStride);
    }
  }

  // A short tile is padded with keys that stay at its end.
  DEVICE void load(Tile from, int count) {
    int first = warp() * kWarpSize * items + lane_id();
    from = from + first;
    if (count < kSlots)
#pragma unroll
      for (Key& key : keys_) key = order_.last_key(place_);
    each_filled<kWarpSize>(first, count, [&](int item, int i) { keys_[item] = from.keys[i]; });
    if constexpr (Tile::kHasValues)
      each_filled<kWarpSize>(first, count, [&](int item, int i) { values_[item] = from.values[i]; });

    unsigned* counters = shared().counters[warp()];
#pragma unroll
    for (int i = 0; i < kRadix; i += kWarpSize) counters[i + lane_id()] = 0;
    __syncwarp();
#pragma unroll
    for (Key key : keys_) atomicAdd(counters + Order::digit(key, place_), 1u);
    __syncthreads();
  }

  DEVICE int total() const {
    int sum = 0;
    if (has_digit())
#pragma unroll
      for (auto& counters : shared().counters) sum += counters[own_digit()];
    return sum;
  }

  DEVICE int arrange(int total) const {
    int start = 0;
    if (has_digit()) {
      start = sum_of_earlier_lanes(total, kWarpSize);
      if (lane_id() == kWarpSize - 1) shared().warp_totals[warp()] = start + total;
    }
    __syncthreads();
    if (has_digit()) {
#pragma unroll
      for (int i = 0; i < kRadix / kWarpSize - 1; ++i) start += i < warp() ? shared().warp_totals[i] : 0;
      unsigned next = start;
#pragma unroll
      for (auto& counters : shared().counters) {
        unsigned count = counters[own_digit()];
        counters[own_digit()] = next;
        next += count;
      }
    }
    __syncthreads();
    return start;
  }

  DEVICE void scatter() const {
    unsigned* counters = shared().counters[warp()];
    unsigned earlier_lanes = (1u << lane_id()) - 1;
    int place = place_;
    asm volatile("" : "+r"(place));  // Or the compiler keeps each digit from `load` in a register.
#pragma unroll
    for (int item = 0; item < items; ++item) {
      unsigned digit = Order::digit(keys_[item], place), peers = lanes_with_digit(digit);
      unsigned slot = counters[digit] + __popc(peers & earlier_lanes);
      __syncwarp();
      if ((peers & ~earlier_lanes << 1) == 0) counters[digit] = slot + 1;
      __syncwarp();
      sorted().keys[slot] = keys_[item];
      if constexpr (Tile::kHasValues) sorted().values[slot] = values_[item];
    }
  }

  DEVICE unsigned own_digit() const { return order_.nth_digit(threadIdx.x, place_); }

 private:
  struct Shared {
    unsigned counters[threads / kWarpSize][kRadix];  // A warp's keys with a digit, and later the next one's slot.
    int warp_totals[kRadix / kWarpSize];
  };
  static DEVICE Shared& shared() {
    __shared__ Shared memory;
    return memory;
  }
  static DEVICE int warp() { return threadIdx.x / kWarpSize; }

  const Order& order_;
  int place_;
  Key keys_[items];
  typename Tile::Value values_[items];
};

}  // namespace warpvec
