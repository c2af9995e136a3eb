// One step of a radix sort by one block: a stable split of a tile by one digit of its keys. A digit is a byte, and its
// place is its number from the least significant one. Keys and values are raw bits here, so all types of a size share
// their kernels.
#pragma once

#include "block/async_copy.cuh"
#include "warp/lanes.cuh"

namespace warpvec {

constexpr int kDigitBits = 8, kRadix = 1 << kDigitBits;

// Maps a key to its rank, an unsigned integer that sorts in the wanted order. radix.Order in Go explains how.
template <int bytes, bool floating>
struct RadixOrder {
  using Key = Unsigned<bytes>;
  static constexpr int kDigits = bytes;
  static constexpr Key kSign = Key(1) << (8 * bytes - 1);
  Address flip;

  static DEVICE Key unflipped(Key key) {
    if constexpr (floating) {
      auto number = same_bits<Choose<bytes == 4, float, double>>(key);
      Key negative = Choose<bytes == 4, int, Index>(key) >> (8 * bytes - 1);
      Key rank = (key ^ (negative | kSign)) - negative;
      return number == number ? rank : 0;
    } else {
      return key;
    }
  }
  DEVICE Key rank(Key key) const { return unflipped(key) ^ Key(flip); }

  // Returns a digit without the flip. It is cheaper to flip each of the 256 digit values once, as nth_digit does.
  static DEVICE unsigned digit(Key key, int place) {
    if constexpr (bytes == 8) return unsigned(unflipped(key) >> kDigitBits * place) % kRadix;
    else return __byte_perm(unflipped(key), 0, 0x4440 + place);
  }
  DEVICE unsigned nth_digit(int n, int place) const { return n ^ unsigned(flip >> kDigitBits * place) % kRadix; }

  // Returns the bits of an integer that differ from its sign bit.
  static DEVICE Key beyond_sign(Key key) { return floating ? ~Key(0) : key & kSign ? ~key : key; }

  // Returns a key whose digit at `place` sorts last.
  DEVICE Key last_key(int place) const {
    if constexpr (floating) return flip ? Key(~kSign) : Key(kRadix - 1) << kDigitBits * place & ~kSign;
    else return Key(~flip);
  }
};

template <int bytes>
struct RawValue {
  char byte[bytes];
};

// An array of keys and one of their values. Values of no bytes are never touched.
template <class Key, int value_bytes>
struct Entries {
  static constexpr bool kHasValues = value_bytes > 0;
  using Value = Cell<RawValue<kHasValues ? value_bytes : 1>>;
  Key* keys;
  Value* values;

  DEVICE Entries operator+(Index i) const { return {keys + i, values + i}; }
  template <class Int>
  DEVICE void load(Int i, Key& key, Value& value) const {
    key = keys[i];
    if constexpr (kHasValues) value = values[i];
  }
  template <class Int>
  DEVICE void store(Int i, Key key, const Value& value) const {
    keys[i] = key;
    if constexpr (kHasValues) values[i] = value;
  }
  DEVICE unsigned misalignment() const { return Address(keys) / sizeof(Key); }  // In entries, modulo any power of two.
};

// Entries of two words, each key beside its value. A digit's entries then fill twice as long a run of memory.
struct Interleaved {
  using Value = Entries<unsigned, 4>::Value;
  uint2* pairs;

  DEVICE Interleaved operator+(Index i) const { return {pairs + i}; }
  template <class Int>
  DEVICE void load(Int i, unsigned& key, Value& value) const {
    uint2 pair = pairs[i];
    key = pair.x;
    value.word[0] = pair.y;
  }
  template <class Int>
  DEVICE void store(Int i, unsigned key, const Value& value) const { pairs[i] = uint2{key, value.word[0]}; }
  DEVICE unsigned misalignment() const { return Address(pairs) / sizeof(uint2); }
};

// Returns the lanes whose digit agrees with this lane's in one bit. These instructions limit the speed of ranking, and
// from C++ the compiler makes three times as many. The complement is computed as x * -1 - 1, with a -1 that the
// compiler cannot see, so that it runs on the otherwise idle multiplier.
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

// Where a digit's keys lie in a sorted tile.
struct DigitSpan {
  int first, count;
};

// One thread's part in splitting tiles. The whole block calls these steps, with a barrier after each line:
//
//   load, count  take a tile into registers, and count each warp's digits
//   total        tells thread n how many keys have the nth digit in sorted order
//   arrange      tells thread n where those keys will start in the sorted tile
//   scatter      writes the sorted tile to shared memory
template <class Order, int value_bytes, int threads, int items>
class DigitSplit {
 public:
  using Key = typename Order::Key;
  using Tile = Entries<Key, value_bytes>;
  static constexpr int kThreads = threads, kTileLength = threads * items;
  static constexpr int kSharedBytes = kTileLength * (sizeof(Key) + value_bytes);
  static_assert(threads >= kRadix, "each digit needs a thread");

  DEVICE DigitSplit(const Order& order, int place) : order_(order), place_(place) {}

  static constexpr bool kInterleaves = sizeof(Key) == 4 && value_bytes == 4;

  static DEVICE auto sorted() {
    if constexpr (kInterleaves) return Interleaved{(uint2*)dynamic_shared()};
    else return Tile{(Key*)dynamic_shared(), (typename Tile::Value*)(dynamic_shared() + kTileLength * sizeof(Key))};
  }
  static DEVICE bool has_digit() { return threads == kRadix || threadIdx.x < kRadix; }
  DEVICE unsigned own_digit() const { return order_.nth_digit(threadIdx.x, place_); }

  template <class From>
  DEVICE void load(From from, int length) {
#pragma unroll
    for (int item = 0; item < items; ++item) load_item(item, from + first_position(), length - first_position());
  }

  // A short tile is padded with keys that sort last, and so stay at its end.
  DEVICE void count(int length) {
    unsigned* counters = shared().counters[warp_id()];
#pragma unroll
    for (int i = 0; i < kRadix; i += kWarpSize) counters[i + lane_id()] = 0;
    __syncwarp();
    if (length < kTileLength)
#pragma unroll
      for (int item = 0; item < items; ++item)
        if (item * kWarpSize >= length - first_position()) keys_[item] = order_.last_key(place_);
#pragma unroll
    for (int item = 0; item < items; ++item) atomicAdd(counters + digit_of(item), 1u);
  }

  // Only threads that have a digit call total and arrange. Until arrange, `first` counts only the digits of this warp.
  DEVICE DigitSpan total() const {
    int count = 0;
#pragma unroll
    for (auto& counters : shared().counters) count += counters[own_digit()];
    int first = sum_of_earlier_lanes(count, kWarpSize);
    if (lane_id() == kWarpSize - 1) shared().warp_totals[warp_id()] = first + count;
    return {first, count};
  }

  DEVICE void arrange(DigitSpan& span) const {
#pragma unroll
    for (int i = 0; i < kRadix / kWarpSize - 1; ++i) span.first += i < warp_id() ? shared().warp_totals[i] : 0;
    unsigned next = span.first;
#pragma unroll
    for (auto& counters : shared().counters) {
      unsigned count = counters[own_digit()];
      counters[own_digit()] = next;
      next += count;
    }
  }

  // This also loads the next tile, which may be empty, into the registers as they come free. Those loads are then
  // spread over the time that ranking takes, and have mostly arrived when it ends.
  template <class From>
  DEVICE void scatter(From next, int next_length) {
    unsigned* counters = shared().counters[warp_id()];
    unsigned earlier_lanes = (1u << lane_id()) - 1;
#pragma unroll
    for (int item = 0; item < items; ++item) {
      unsigned digit = digit_of(item);
      unsigned peers = lanes_with_digit(digit);
      unsigned position = counters[digit] + __popc(peers & earlier_lanes);
      __syncwarp();
      if ((peers & ~earlier_lanes << 1) == 0) counters[digit] = position + 1;  // Only the last peer writes.
      __syncwarp();
      sorted().store(position, keys_[item], values_[item]);
      load_item(item, next + first_position(), next_length - first_position());
    }
  }

 private:
  // Without the alignment, a wide read of warp_totals would take in a counter, which looks like a race.
  struct alignas(16) Shared {
    // For each warp and digit: first the number of keys, and after arrange the position of the next one.
    unsigned counters[threads / kWarpSize][kRadix];
    int warp_totals[kRadix / kWarpSize];
  };
  static DEVICE Shared& shared() {
    __shared__ Shared memory;
    return memory;
  }
  static DEVICE int first_position() { return warp_id() * kWarpSize * items + lane_id(); }

  DEVICE unsigned digit_of(int item) const {
    Address key = keys_[item];
    // Without this the compiler computes all the digits early, and runs out of registers.
    asm volatile("" : "+l"(key));
    return Order::digit(Key(key), place_);
  }

  // `from` and `length` count from this thread's first position.
  template <class From>
  DEVICE void load_item(int item, From from, int length) {
    if (item * kWarpSize < length) from.load(item * kWarpSize, keys_[item], values_[item]);
  }

  const Order& order_;
  int place_;
  // Loads are conditional, so without a first value these would keep their registers for the whole kernel.
  Key keys_[items] = {};
  typename Tile::Value values_[items] = {};
};

}  // namespace warpvec
