// Splits each bucket of rows into up to kMaxFan smaller ones, by the next bits of the keys' codes. Unlike a pass of
// RadixSort it keeps no order, reads any range, and needs no look-back.
//
//   CountBuckets  counts the rows of each new bucket, and a scan then finds where those start
//   FillBuckets   sorts each tile by bucket in shared memory, and writes it in runs
#pragma once

#include "block/async_copy.cuh"
#include "grid/buckets.cuh"

namespace warpvec {

constexpr int kMaxFan = 512;

// Each of these gives the 32-bit code of the key of row i.

template <class = void>
struct IndexCode {
  Index unused;

  DEVICE unsigned operator()(unsigned index, Index) const { return index; }
};

// The keys that hold a NaN are all different, and so must not share a bucket.
template <class Hash, class Equal>
struct HashCode {
  Hash hash;
  Equal equal;

  template <class K>
  DEVICE unsigned operator()(const K& key, Index i) const {
    go::Fault none;
    const unsigned spread = unsigned(i) * 0x9e3779b1u;
    return equal(none, key, key) ? unsigned(hash(none, key) >> 32) : (spread ^ spread >> 16) * 0x85ebca6bu;
  }
};

template <class Code>
struct Fan {
  Code code;
  Index shift, width;  // The width is a power of two.

  // Returns which of its bucket's new buckets a row goes to.
  template <class K>
  DEVICE unsigned digit(const K& key, Index i) const { return code(key, i) >> shift & unsigned(width) - 1; }
};

// The reader may give the rows' keys alone.
template <class Fan, class Reader, bool has_values>
struct CountBuckets {
  static constexpr int kSharedBytes = 0;
  Fan fan;
  Reader reader;
  Buckets buckets;
  Faults* faults;
  Address* counts;

  DEVICE void run() const {
    __shared__ unsigned counters[kMaxFan + 1];  // The last is for rows that do not exist.
    buckets.each_own_part([&](const Part& part) {
      for (int digit = threadIdx.x; digit < kMaxFan; digit += blockDim.x) counters[digit] = 0;
      __syncthreads();
      reader.each_batch(part, [&](Index begin) {
        unsigned digits[Reader::kEach];
        reader.load(begin, part.end, faults, [&](int i, const typename Reader::Row& row, bool exists) {
          digits[i] = exists ? digit_of(row, begin + Reader::position_of(i)) : kMaxFan;
        });
#pragma unroll
        for (unsigned digit : digits) atomicAdd(counters + digit, 1u);
      });
      __syncthreads();
      for (int digit = threadIdx.x; digit < kMaxFan; digit += blockDim.x)
        if (counters[digit]) atomicAdd(counts + part.bucket * fan.width + digit, Address(counters[digit]));
    });
  }

  DEVICE unsigned digit_of(const typename Reader::Row& item, Index i) const {
    if constexpr (has_values) return fan.digit(item.First, i);
    else return fan.digit(item, i);
  }
};

// It counts the buckets' rows down again, to hand out their places.
template <class Fan, class Reader, int threads>
struct FillBuckets {
  using Row = Cell<typename Reader::Row>;
  static constexpr int kItems = Reader::kEach, kTileLength = threads * kItems;
  static constexpr int kSharedBytes = kTileLength * (sizeof(Row) + sizeof(short));
  static_assert(threads >= kMaxFan, "each digit needs a thread");
  Fan fan;
  Reader reader;
  Buckets buckets;
  Faults* faults;
  Address* counts;
  const Index* new_starts;
  Row* out;

  struct Shared {
    Index shifts[kMaxFan];  // For each digit, a row's index in the output minus its position in the sorted tile.
    unsigned counters[kMaxFan];
    int warp_totals[kMaxFan / kWarpSize];
    int length;
  };

  DEVICE void run() const {
    __shared__ Shared shared;
    if (threadIdx.x < kMaxFan) shared.counters[threadIdx.x] = 0;
    __syncthreads();
    buckets.each_own_part([&](const Part& part) {
#pragma unroll 1
      for (Index begin = part.begin; begin < part.end; begin += kTileLength)
        split_tile(shared, part, begin);
    });
  }

  DEVICE void split_tile(Shared& shared, const Part& part, Index begin) const {
    Row* const sorted = (Row*)dynamic_shared();
    unsigned short* const sorted_digits = (unsigned short*)(sorted + kTileLength);
    const Index own_begin = begin + warp_id() * Reader::kBatchLength;
    Row own[kItems];
    unsigned existing = 0, digits[(kItems + 1) / 2] = {};  // Two digits share a register.
    reader.load(own_begin, part.end, faults, [&](int i, const typename Reader::Row& row, bool exists) {
      own[i].set(row);
      existing |= unsigned(exists) << i;
    });
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const unsigned digit = fan.digit(own[i].get().First, own_begin + Reader::position_of(i));
      if (existing >> i & 1) atomicAdd(shared.counters + digit, 1u);
      digits[i / 2] |= digit << i % 2 * 16;
    }
    __syncthreads();
    const Index shift = place_digit(shared, part.bucket * fan.width);
#pragma unroll
    for (int i = 0; i < kItems; ++i)
      if (existing >> i & 1) {
        const unsigned digit = digits[i / 2] >> i % 2 * 16 & 0xffff;
        const unsigned position = atomicAdd(shared.counters + digit, 1u);
        sorted[position] = own[i];
        sorted_digits[position] = digit;
      }
    if (threadIdx.x < kMaxFan) shared.shifts[threadIdx.x] = shift;
    __syncthreads();

    if (threadIdx.x < kMaxFan) shared.counters[threadIdx.x] = 0;
    const int length = shared.length;
#pragma unroll 4
    for (int position = threadIdx.x; position < length; position += threads) {
      // A row may have no place if its key has changed since it was counted, as after a fault.
      const Address at = shared.shifts[sorted_digits[position]] + position;
      if (at < Address(buckets.n)) out[at] = sorted[position];
    }
    __syncthreads();
  }

  // Turns the count of this thread's digit into the position of its first row, and returns its shift.
  DEVICE Index place_digit(Shared& shared, Index first_bucket) const {
    const bool has_digit = threadIdx.x < kMaxFan;
    const int count = has_digit ? shared.counters[threadIdx.x] : 0;
    const Index bucket = first_bucket + threadIdx.x;
    const Index end = count ? new_starts[bucket] + atomicAdd(counts + bucket, -Address(count)) : 0;
    int first = sum_of_earlier_lanes(count, kWarpSize);
    if (has_digit && lane_id() == kWarpSize - 1) shared.warp_totals[warp_id()] = first + count;
    __syncthreads();
    first += sum_of_lanes(has_digit && lane_id() < warp_id() ? shared.warp_totals[lane_id()] : 0);
    if (has_digit) shared.counters[threadIdx.x] = first;
    if (threadIdx.x == kMaxFan - 1) shared.length = first + count;
    __syncthreads();
    return end - count - first;
  }
};

}  // namespace warpvec
