// RadixSort, which is stable, in the manner of Adinets and Merrill's Onesweep.
//
//   CountDigits  reads the keys once, finds where each digit's keys will start, and chooses the passes
//   SweepDigits  makes all those passes, least significant digit first, each with one read and one write
//   SortTies     completes a sort that took the shortcut
//
// A digit gets no pass if all keys share it, or if in all of them it only extends the sign. The shortcut is for long
// keys: if their leading digits are likely to tell almost all of them apart, only those get passes, and SortTies
// orders the few keys that they leave tied. Should it meet a long run of ties that is out of order, a second
// SweepDigits, otherwise idle, sorts by every digit.
//
// A range that fits in one tile needs only SortOneTile. Bytes with no values need no pass: WriteRuns makes them
// anew from their counts.
#pragma once

#include "block/radix_split.cuh"
#include "block/unordered.cuh"

namespace warpvec {

// The work of one launch of SweepDigits.
struct Sweep {
  unsigned places;  // A bit for the place of each digit that gets a pass.
  unsigned passes;  // One for each place, and one more if the keys must be copied back from the spare buffer.
  unsigned earlier_passes;
  unsigned tickets, finished;  // How many tiles have been begun and finished, over all passes.
};

// What the kernels of one sort share. It starts at zero.
struct RadixState {
  // Where each digit's keys start, by place and digit in sorted order. Until CountDigits ends, these are counts.
  Address starts[8][kRadix];
  Address beyond_sign;  // The bits that in some key differ from its sign.
  unsigned blocks_counted;
  unsigned varying;  // The places that a sort without the shortcut needs.
  Sweep sweeps[2];

  DEVICE void schedule(int sweep, unsigned places, bool copies_back) {
    unsigned passes = __popc(places);
    sweeps[sweep].earlier_passes = sweep == 0 ? 0 : __popc(sweeps[0].places);
    sweeps[sweep].places = places;
    sweeps[sweep].passes = passes + (copies_back ? passes % 2 : 0);
  }
};

DEVICE Address in_any_lane(Address bits) {
#pragma unroll
  for (int half = 1; half < kWarpSize; half *= 2) bits |= shuffle_xor(bits, half);
  return bits;
}

// How n keys spread over one place's digits.
struct Spread {
  bool varies;
  // The squared deviations from an even spread, over n. It is about 1 for random digits, and about m if each
  // comes m times over. Two keys share the digit with a chance of 1 / kRadix + clumping / n.
  float clumping;
};

// The digits that get passes, with a bit for the place of each.
struct Places {
  unsigned varying, first_sweep;
  DEVICE bool takes_shortcut() const { return first_sweep != varying; }
};

// Takes the shortcut if the leading digits are likely to leave few ties, and that saves at least two passes.
template <class Order>
DEVICE Places places_for(const Spread* spreads, Address beyond_sign, float n, bool may_take_shortcut) {
  constexpr float kMaxTies = 1.5f, kMaxClumping = 4;
  unsigned varying = 0, leading = 0;
  float ties = n;  // How many keys each one is expected to tie with, if the digits are independent.
  Address significant = beyond_sign | Order::kSign;
  for (int place = Order::kDigits - 1; place >= 0; --place) {
    if (!spreads[place].varies || (significant >> kDigitBits * place) % kRadix == 0) continue;
    varying |= 1 << place;
    ties *= 1.f / kRadix + spreads[place].clumping / n;
    if (!leading && ties <= kMaxTies && spreads[place].clumping <= kMaxClumping) leading = varying;
  }
  bool pays = may_take_shortcut && leading && __popc(varying) - __popc(leading) >= 2;
  return {varying, pays ? leading : varying};
}

// Each block counts the digits of its share of the keys. The last block to end sums the counts and chooses the passes.
template <class Order, int threads, int copies, bool shortcut>
struct CountDigits {
  using Key = typename Order::Key;
  static constexpr int kCounters = Order::kDigits * kRadix;
  static constexpr int kSharedBytes = kCounters * copies * sizeof(unsigned);
  Order order;
  Dense<Key> keys;
  BlockShares shares;
  RadixState* state;

  DEVICE void run() const {
    __shared__ Address beyond_sign[threads / kWarpSize];
    SharedCounters counters(kCounters, copies);
    Key own_beyond_sign = 0;
    shares.visit_own<threads>(keys, nullptr, [&](const Cell<Key>& key) {
      own_beyond_sign |= Order::beyond_sign(key.get());
      Address rank = order.rank(key.get());
#pragma unroll
      for (int place = 0; place < Order::kDigits; ++place)
        counters.count(place * kRadix + __byte_perm(unsigned(rank >> place / 4 * 32), 0, 0x4440 + place % 4));
    });

    // Add the block's results to the state.
    Address warp_bits = in_any_lane(own_beyond_sign);
    if (lane_id() == 0) beyond_sign[threadIdx.x / kWarpSize] = warp_bits;
    counters.drain([&](int i, Address count) { atomicAdd(&state->starts[i / kRadix][i % kRadix], count); });
    if (threadIdx.x < kWarpSize) {
      Address block_bits = in_any_lane(beyond_sign[lane_id() % (threads / kWarpSize)]);
      if (lane_id() == 0) atomicOr(&state->beyond_sign, block_bits);
    }

    // Only the last block goes on.
    __threadfence();
    __syncthreads();
    const bool ends_last = threadIdx.x == 0 && atomicAdd(&state->blocks_counted, 1u) == gridDim.x - 1;
    if (!__syncthreads_or(ends_last)) return;
    __threadfence();
    __shared__ Spread spreads[Order::kDigits];
    if (int place = threadIdx.x / kWarpSize; place < Order::kDigits) {
      Spread spread = sum_counts(state->starts[place]);
      if (lane_id() == 0) spreads[place] = spread;
    }
    __syncthreads();
    if (threadIdx.x == 0) choose_passes(spreads);
  }

  // A warp turns one place's counts into starts.
  DEVICE Spread sum_counts(volatile Address* counts) const {
    constexpr int kOwn = kRadix / kWarpSize;
    Index own[kOwn];
    Index sum = 0, start = 0;
    float squares = 0;
    bool constant = false;
#pragma unroll
    for (int i = 0; i < kOwn; ++i) {
      own[i] = counts[lane_id() * kOwn + i];
      sum += own[i];
      float deviation = float(own[i] * kRadix - shares.n) / kRadix;
      squares += deviation * deviation;
      constant |= own[i] == shares.n;
    }
#pragma unroll
    for (int half = 1; half < kWarpSize; half *= 2) {
      Index other = shuffle_xor(sum, half);
      if (lane_id() & half) start += other;
      sum += other;
      squares += shuffle_xor(squares, half);
    }
#pragma unroll
    for (int i = 0; i < kOwn; ++i) {
      counts[lane_id() * kOwn + i] = start;
      start += own[i];
    }
    return {!__any_sync(kAllLanes, constant), squares / float(shares.n)};
  }

  DEVICE void choose_passes(const Spread* spreads) const {
    Places places = places_for<Order>(spreads, *(volatile Address*)&state->beyond_sign, float(shares.n), shortcut);
    state->varying = places.varying;
    state->schedule(0, places.first_sweep, !places.takes_shortcut());
  }
};

// Tells each tile of a pass where its keys with each digit go, by decoupled look-back: a tile posts its counts, adds
// up those of the tiles before it until it meets one that has posted its ends, and posts its own ends. The digits'
// starts are the ends of tile -1. Each thread follows one digit.
//
// A word's top bit says whether it was posted in this pass. Its meaning alternates from pass to pass, so the table
// needs clearing only once. The next bit tells an end from a count.
template <class Offset, int window>
class DigitChain {
 public:
  // The table begins with `window` rows before tile 0's.
  DEVICE DigitChain(Offset* table, unsigned pass)
      : column_(table + window * kRadix + threadIdx.x), fresh_(pass % 2 ? 0 : kFresh) {}

  DEVICE void post_count(int tile, Offset count) const { column_[Index(tile) * kRadix] = fresh_ | count; }
  DEVICE void post_end(int tile, Offset end) const { column_[Index(tile) * kRadix] = fresh_ | kEnd | end; }

  // Tiles finish faster than a word can be fetched, so this reads a window of them at once.
  DEVICE void fetch_before(int tile) {
#pragma unroll
    for (int i = 0; i < window; ++i) words_[i] = column_[(Index(tile) - 1 - i) * kRadix];
  }

  // Returns where the tile's keys start. fetch_before(tile) must have been called.
  DEVICE Offset look_back(int tile) {
    for (Offset start = 0;; fetch_before(tile)) {
#pragma unroll
      for (Offset word : words_) {
        word ^= fresh_;
        if (word & kFresh) {  // It is not posted yet.
          __nanosleep(20);
          break;
        }
        start += word & ~kEnd;
        if (word & kEnd) return start;
        --tile;
      }
    }
  }

 private:
  static constexpr Offset kFresh = Offset(1) << (8 * sizeof(Offset) - 1);
  static constexpr Offset kEnd = kFresh / 2;
  volatile Offset* column_;
  Offset fresh_;
  Offset words_[window];
};

// Hands out the tiles of all a sweep's passes in order, by an atomic counter. A tile waits only for earlier tickets,
// whose blocks are already running, so the blocks need not all be resident. The whole block calls every method.
class TileTickets {
 public:
  DEVICE TileTickets(Sweep& sweep, int tiles) : sweep_(sweep), tiles_(tiles) {
    draw();
    share();
  }

  DEVICE int tile() const { return tile_; }  // It counts from the start of this pass, and may lie in a later one.
  DEVICE bool in_pass() const { return tile_ < tiles_; }

  // draw asks for the next ticket, and share gives it to the block. Work between the two hides the atomic's latency.
  // share is a barrier, and another barrier must come before it is called again.
  DEVICE void draw() {
    if (threadIdx.x == 0) drawn_ = atomicAdd(&sweep_.tickets, 1u);
  }
  DEVICE void share() {
    __shared__ unsigned ticket;
    if (threadIdx.x == 0) ticket = drawn_;
    __syncthreads();
    tile_ = ticket - earlier_tiles_;
  }

  // Publishes the writes of the `finished` tiles that this block took, and waits for all other tiles of the pass.
  DEVICE void end_pass(unsigned finished) {
    earlier_tiles_ += tiles_;
    tile_ -= tiles_;
    __syncthreads();
    if (threadIdx.x == 0) {
      __threadfence();
      atomicAdd(&sweep_.finished, finished);
      while (*(volatile unsigned*)&sweep_.finished < earlier_tiles_) __nanosleep(20);
      __threadfence();
    }
    __syncthreads();
  }

 private:
  Sweep& sweep_;
  int tiles_;
  int tile_;
  unsigned drawn_ = 0;
  unsigned earlier_tiles_ = 0;
};

// Makes all the passes of one Sweep. Each block takes tiles by ticket until none is left.
template <class Split, class Order, int offset_bytes, int window, int grain>
struct SweepDigits {
  using Offset = Unsigned<offset_bytes>;
  using Chain = DigitChain<Offset, window>;
  using Tile = typename Split::Tile;
  static constexpr int kTileLength = Split::kTileLength;
  static constexpr int kSharedBytes = Split::kSharedBytes;
  static constexpr int kThreads = Split::kThreads;
  Order order;
  Tile buffers[2];  // The ping-pong buffers: the range, and a spare one.
  Index n, tiles;
  RadixState* state;
  Index sweep_number;
  Offset* chain_table;

  DEVICE void run() const {
    Sweep& sweep = state->sweeps[sweep_number];
    unsigned places = sweep.places;
    unsigned passes = sweep.passes;
    unsigned earlier_passes = sweep.earlier_passes;
    TileTickets tickets(sweep, tiles);
    for (unsigned pass = 0; pass < passes; ++pass, places &= places - 1) {
      Tile from = buffers[pass % 2], to = buffers[1 - pass % 2];
      if (!places) return copy_tiles(tickets, to, from);
      auto split = [&](auto to, auto from) {
        return split_tiles(tickets, to, from, lowest_bit(places), Chain(chain_table, earlier_passes + pass));
      };
      unsigned finished = 0;
      if (tickets.in_pass()) {
        if constexpr (Split::kInterleaves) finished = pass % 2 ? split(buffers[0], spare_pairs()) : split(spare_pairs(), buffers[0]);
        else finished = split(to, from);
      }
      if (pass + 1 < passes) tickets.end_pass(finished);
    }
  }

  // Entries that can be interleaved are so in the spare buffer, whose keys then have room for the values too.
  DEVICE Interleaved spare_pairs() const { return {(uint2*)buffers[1].keys}; }

  static DEVICE Index begin_of(int tile) { return Index(tile) * kTileLength; }
  DEVICE int length_of(int tile) const { return int(max(Index(0), min(Index(kTileLength), n - begin_of(tile)))); }

  DEVICE void copy_tiles(TileTickets& tickets, Tile to, Tile from) const {
    for (; tickets.in_pass(); tickets.share()) {
      Index begin = begin_of(tickets.tile());
      tickets.draw();
      int length = length_of(tickets.tile());
      if constexpr (Split::kInterleaves) {
        visit_in_batches<uint2, kThreads, 16>(
            length, threadIdx.x, [&](uint2& pair, int i) { pair = spare_pairs().pairs[begin + i]; },
            [&](uint2 pair, int i) {
              to.keys[begin + i] = pair.x;
              to.values[begin + i].word[0] = pair.y;
            });
      } else {
        copy_alike(to.keys + begin, from.keys + begin, length);
        if constexpr (Tile::kHasValues) copy_alike(to.values + begin, from.values + begin, length);
      }
      __syncthreads();
    }
  }

  // `to` and `from` must have the same offset within a chunk.
  template <class T>
  static DEVICE void copy_alike(T* to, const T* from, int length) {
    int bytes = length * sizeof(T);
    int head = min(bytes, int(-Address(to) % kChunk));
    int body = (bytes - head) & -kChunk;
    if (int i = threadIdx.x < head ? threadIdx.x : threadIdx.x + body; i < bytes) ((char*)to)[i] = ((char*)from)[i];
    visit_in_batches<uint4, kThreads, 8>(
        body / kChunk, threadIdx.x, [&](uint4& chunk, int i) { chunk = ((uint4*)((char*)from + head))[i]; },
        [&](const uint4& chunk, int i) { ((uint4*)((char*)to + head))[i] = chunk; });
  }

  // For each digit, a key's offset in the output minus its position in the sorted tile.
  static DEVICE Offset* shifts() {
    __shared__ Offset memory[kRadix];
    return memory;
  }

  // Makes the block's part of one pass, and returns how many tiles it took. A sorted tile waits in shared memory while
  // the next is loaded and counted. By then the tiles before it have posted their counts, however slow their loads
  // were.
  template <class To, class From>
  DEVICE unsigned split_tiles(TileTickets& tickets, To to, From from, int place, Chain chain) const {
    constexpr bool kFetchesEarly = !Tile::kHasValues;  // It saves 3% on keys alone, and costs as much with values.
    Split split(order, place);
    DigitSpan span, waiting_span;
    int waiting = -1;
    auto locate_waiting = [&] {
      Offset start = chain.look_back(waiting);
      chain.post_end(waiting, start + waiting_span.count);
      shifts()[split.own_digit()] = start - waiting_span.first;
    };

    if (tickets.tile() == 0 && Split::has_digit()) chain.post_end(-1, state->starts[place][threadIdx.x]);
    split.load(from + begin_of(tickets.tile()), length_of(tickets.tile()));
    unsigned taken = 0;
    for (; tickets.in_pass(); ++taken) {
      int tile = tickets.tile();
      if (kFetchesEarly && taken > 0 && Split::has_digit()) chain.fetch_before(waiting);
      split.count(length_of(tile));
      __syncthreads();
      if (Split::has_digit()) {
        if (!kFetchesEarly && taken > 0) chain.fetch_before(waiting);
        span = split.total();
        chain.post_count(tile, span.count);
        if (taken > 0) locate_waiting();
      }
      __syncthreads();
      tickets.draw();
      if (Split::has_digit()) split.arrange(span);
      if (taken > 0) store_sorted(to, length_of(waiting), place);
      tickets.share();
      split.scatter(from + begin_of(tickets.tile()), length_of(tickets.tile()));
      waiting = tile;
      waiting_span = span;
    }

    if (Split::has_digit()) {
      chain.fetch_before(waiting);
      locate_waiting();
    }
    __syncthreads();
    store_sorted(to, length_of(waiting), place);
    return taken;
  }

  // Writes that fill only part of a 32-byte sector slow the cache most. So the warps' steps overlap, and each aligned
  // group of `grain` keys is written whole, in the step where it starts.
  template <class To>
  static DEVICE void store_sorted(To to, int length, int place) {
    constexpr int kGrain = sizeof(To) < sizeof(Tile) ? grain / 2 : grain;  // An Interleaved has one pointer, to wider entries.
    constexpr int kStep = kWarpSize - (kGrain - 1);
    constexpr int kStride = kThreads / kWarpSize * kStep;
    constexpr int kBatch = kSharedBytes / kTileLength <= 4 ? 8 : 4;
    const unsigned misalignment = to.misalignment();
#pragma unroll 1
    for (int step = threadIdx.x / kWarpSize * kStep - (kGrain - 1); step < length; step += kBatch * kStride) {
      typename Split::Key keys[kBatch];
      typename Tile::Value values[kBatch];
      Offset offsets[kBatch];
#pragma unroll
      for (int i = 0, position = step + lane_id(); i < kBatch; ++i, position += kStride) {
        unsigned within = min(unsigned(position), kTileLength - 1u);
        Split::sorted().load(within, keys[i], values[i]);
        offsets[i] = shifts()[Order::digit(keys[i], place)] + position;
      }
#pragma unroll
      for (int i = 0, position = step + lane_id(); i < kBatch; ++i, position += kStride)
        if (unsigned(position) < length && lane_id() - (misalignment + unsigned(offsets[i])) % kGrain < kStep)
          to.store(offsets[i], keys[i], values[i]);
    }
  }
};

// Sorts each short run of keys whose leading digits are equal, and leaves the result in the first buffer.
//
// A block moves the runs that start in its tile. It may read keys that a neighbour is moving, but uses only their
// leading digits, which are the same throughout a run.
template <class Order, int value_bytes, int threads, int items, int max_run>
struct SortTies {
  using Key = typename Order::Key;
  using Tile = Entries<Key, value_bytes>;
  static constexpr int kSharedBytes = 0;
  static constexpr int kTileLength = threads * items;
  static constexpr int kPitch = kTileLength - max_run;
  Order order;
  Tile buffers[2];
  Index n;
  RadixState* state;

  DEVICE void run() const {
    unsigned leading = state->sweeps[0].places;
    if (leading == state->varying) return;
    for (Index begin = Index(blockIdx.x) * kPitch; begin < n; begin += Index(gridDim.x) * kPitch)
      sort_tile(begin, __popc(leading) % 2, ~Key(0) << kDigitBits * lowest_bit(leading));
  }

  DEVICE void sort_tile(Index begin, int buffer, Key leading_bits) const {
    __shared__ Key memory[max_run + kTileLength + max_run];
    Key* ranks = memory + max_run;
    Tile from = buffers[buffer] + begin, to = buffers[0] + begin;
    int lo = -int(min(Index(max_run), begin));
    int hi = int(min(Index(kTileLength + max_run), n - begin));

    // Load the keys' ranks, with max_run more on each side of the tile.
    Key keys[items];
    typename Tile::Value values[items];
    int targets[items];
#pragma unroll
    for (int item = 0, i = threadIdx.x; item < items; ++item, i += threads)
      if (i < hi) keys[item] = from.keys[i];
    if (int i = threadIdx.x - max_run + (threadIdx.x < max_run ? 0 : kTileLength); i >= lo && i < hi)
      ranks[i] = order.rank(from.keys[i]);
#pragma unroll
    for (int item = 0, i = threadIdx.x; item < items; ++item, i += threads)
      if (i < hi) ranks[i] = order.rank(keys[item]);
    __syncthreads();

    // Find where each key belongs, and load the values of those that move.
#pragma unroll
    for (int item = 0, i = threadIdx.x; item < items; ++item, i += threads) {
      targets[item] = i < min(hi, kTileLength) ? target_of(i, ranks, lo, hi, leading_bits) : kElsewhere;
      if (buffer == 0 && targets[item] == i) targets[item] = kElsewhere;
      if constexpr (Tile::kHasValues)
        if (targets[item] != kElsewhere) values[item] = from.values[i];
    }
    __syncthreads();

    // Store those.
#pragma unroll
    for (int item = 0; item < items; ++item)
      if (targets[item] != kElsewhere) {
        to.keys[targets[item]] = keys[item];
        if constexpr (Tile::kHasValues) to.values[targets[item]] = values[item];
      }
  }

  static constexpr int kElsewhere = -1;  // For a key that this block need not write.

  // Returns where key i belongs within its run of ties. If the run is too long and is out of order, this schedules the
  // second sweep.
  DEVICE int target_of(int i, const Key* ranks, int lo, int hi, Key leading_bits) const {
    Key rank = ranks[i];
    auto tied = [&](int j) { return ((ranks[j] ^ rank) & leading_bits) == 0; };
    int first = i, last = i, target = i;
#pragma unroll 1
    for (int limit = max(lo, i - max_run); first > limit && tied(first - 1);) {
      --first;
      target -= ranks[first] > rank;
    }
#pragma unroll 1
    for (int limit = min(hi - 1, first + max_run); last < limit && tied(last + 1);) {
      ++last;
      target += ranks[last] < rank;
    }
    if (last - first < max_run) return first >= 0 && first < kPitch ? target : kElsewhere;

    if (first < i && ranks[i - 1] > rank && !*(volatile unsigned*)&state->sweeps[1].passes)
      state->schedule(1, state->varying, true);
    return i < kPitch ? i : kElsewhere;
  }
};

// Writes a range of sorted bytes from their counts. Each thread writes `chunks` aligned chunks, or as much of them as
// lies in the range.
template <int threads, int chunks>
struct WriteRuns {
  static constexpr int kSharedBytes = 0;
  Address flip;
  unsigned char* keys;
  Index n;
  const RadixState* state;

  DEVICE void run() const {
    static_assert(threads == kRadix, "each digit needs a thread");
    __shared__ Index starts[kRadix + 1];
    starts[threadIdx.x] = state->starts[0][threadIdx.x];
    if (threadIdx.x == 0) starts[kRadix] = n;
    __syncthreads();
    Index first = (Index(blockIdx.x) * threads * chunks + threadIdx.x) * kChunk - Index(Address(keys) % kChunk);
    for (int i = 0; i < chunks && first < n; ++i, first += threads * kChunk) {
      int rank = 0;
#pragma unroll
      for (int step = kRadix / 2; step > 0; step /= 2) rank += starts[rank + step] <= first ? step : 0;
      if (first >= 0 && first + kChunk <= starts[rank + 1]) {
        unsigned word = (rank ^ unsigned(flip)) * 0x01010101u;
        *(uint4*)(keys + first) = uint4{word, word, word, word};
      } else {
#pragma unroll 1
        for (Index at = max(first, Index(0)); at < min(first + kChunk, n); ++at) {
          while (starts[rank + 1] <= at) ++rank;
          keys[at] = rank ^ flip;
        }
      }
    }
  }
};

// Sorts a range that fits in one tile, with every pass in shared memory.
template <class Split, class Order>
struct SortOneTile {
  static constexpr int kSharedBytes = Split::kSharedBytes;
  Order order;
  typename Split::Tile entries;
  Index n;

  DEVICE void run() const {
#pragma unroll 1
    for (int place = 0; place < Order::kDigits; ++place) {
      Split split(order, place);
      if constexpr (!Split::kInterleaves) split.load(place == 0 ? entries : Split::sorted(), int(n));
      else if (place == 0) split.load(entries, int(n));
      else split.load(Split::sorted(), int(n));
      split.count(int(n));
      __syncthreads();
      DigitSpan span;
      if (Split::has_digit()) span = split.total();
      __syncthreads();
      if (Split::has_digit()) split.arrange(span);
      __syncthreads();
      split.scatter(entries, 0);
      __syncthreads();
    }
    for (int i = threadIdx.x; i < n; i += Split::kThreads) {
      typename Split::Key key;
      typename Split::Tile::Value value;
      Split::sorted().load(i, key, value);
      entries.store(i, key, value);
    }
  }
};

}  // namespace warpvec
