// A stable radix sort in the manner of Adinets and Merrill's Onesweep.
//
//   CountDigits  reads the keys once, finds where each digit's keys will start, and chooses the passes
//   SweepDigits  makes all those passes, least significant digit first, each with one read and one write
//   SortTies     ends a shortcut
//
// A digit gets no pass if all keys share it, or if in all of them it only extends the sign. The shortcut is for long
// keys: if their leading digits are likely to tell almost all of them apart, only those get passes, and SortTies
// orders the few keys that they leave tied. Should it meet a long run of ties that is out of order, a second
// SweepDigits, otherwise idle, sorts by every digit.
//
// A range that fits in one tile needs only SortOneTile. Bytes with no values need no pass: WriteRuns makes them
// anew from their counts.
#pragma once

#include "block_radix.cuh"

namespace warpvec {

// One SweepDigits' work. Sets of digits are masks of their places.
struct Sweep {
  unsigned places;
  unsigned passes;  // One more than the places, if that is needed to copy the keys back from the spare side.
  unsigned earlier_passes;
  unsigned tickets, finished;  // Tiles begun and ended, over all passes.
};

// Zero at first. radixStateSize in radixsort.go has room for it.
struct RadixState {
  Address starts[8][kRadix];  // By place and by digit, in sorted order. They are counts until CountDigits ends.
  Address beyond_sign;        // The bits that in some key differ from its sign.
  unsigned blocks_counted;
  unsigned varying;  // The places that a whole sort needs.
  Sweep sweeps[2];

  DEVICE void schedule(int sweep, unsigned places, bool copies_back) {
    unsigned passes = __popc(places);
    sweeps[sweep].earlier_passes = sweep == 0 ? 0 : __popc(sweeps[0].places);
    sweeps[sweep].places = places;
    sweeps[sweep].passes = passes + (copies_back ? passes % 2 : 0);
  }
};

template <class Order, int threads, int copies, bool shortcut>
struct CountDigits {
  using Key = typename Order::Key;
  static constexpr int kCounters = Order::kDigits * kRadix, kSharedBytes = kCounters * copies * sizeof(unsigned);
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
    if (Address bits = in_any_lane(own_beyond_sign); lane_id() == 0) beyond_sign[threadIdx.x / kWarpSize] = bits;
    counters.drain([&](int i, Address count) { atomicAdd(&state->starts[i / kRadix][i % kRadix], count); });
    if (threadIdx.x < kWarpSize)
      if (Address bits = in_any_lane(beyond_sign[lane_id() % (threads / kWarpSize)]); lane_id() == 0)
        atomicOr(&state->beyond_sign, bits);

    __threadfence();
    __syncthreads();
    if (!__syncthreads_or(threadIdx.x == 0 && atomicAdd(&state->blocks_counted, 1u) == gridDim.x - 1)) return;
    __threadfence();
    __shared__ Spread spreads[Order::kDigits];
    if (int place = threadIdx.x / kWarpSize; place < Order::kDigits) {
      Spread spread = sum_counts(state->starts[place]);
      if (lane_id() == 0) spreads[place] = spread;
    }
    __syncthreads();
    if (threadIdx.x == 0) choose_passes(spreads);
  }

  static DEVICE Address in_any_lane(Address bits) {
#pragma unroll
    for (int half = 1; half < kWarpSize; half *= 2) bits |= shuffle_xor(bits, half);
    return bits;
  }

  // How the keys spread over one place's digits.
  struct Spread {
    bool varies;
    // The squared deviations from an even spread, over n. It is about 1 for random digits, and about m if each
    // comes m times over. Two keys share the digit with a chance of 1 / kRadix + clumping / n.
    float clumping;
  };

  // A warp turns one place's counts into starts.
  DEVICE Spread sum_counts(volatile Address* counts) const {
    constexpr int kOwn = kRadix / kWarpSize;
    Index own[kOwn], sum = 0, start = 0;
    float squares = 0;
    bool constant = false;
#pragma unroll
    for (int i = 0; i < kOwn; ++i) {
      sum += own[i] = counts[lane_id() * kOwn + i];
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
    for (int i = 0; i < kOwn; start += own[i++]) counts[lane_id() * kOwn + i] = start;
    return {!__any_sync(kAllLanes, constant), squares / float(shares.n)};
  }

  DEVICE void choose_passes(const Spread* spreads) const {
    constexpr float kMaxTies = 1.5f, kMaxClumping = 4;
    unsigned varying = 0, leading = 0;
    float n = float(shares.n), ties = n;  // The keys that one is expected to tie with, if digits are independent.
    Address telling = *(volatile Address*)&state->beyond_sign | Order::kSign;
    for (int place = Order::kDigits - 1; place >= 0; --place) {
      if (!spreads[place].varies || (telling >> kDigitBits * place) % kRadix == 0) continue;
      varying |= 1 << place;
      ties *= 1.f / kRadix + spreads[place].clumping / n;
      if (!leading && ties <= kMaxTies && spreads[place].clumping <= kMaxClumping) leading = varying;
    }
    bool pays = shortcut && leading && __popc(varying) - __popc(leading) >= 2;
    state->varying = varying;
    state->schedule(0, pays ? leading : varying, !pays);
  }
};

// Tells each tile of a pass where its keys with each digit go, by decoupled look-back: a tile posts its counts, adds
// up those of the tiles before it until it meets one that has posted its ends, and posts its own ends. The digits'
// starts are the ends of tile -1. Each thread follows one digit.
//
// A word's top bit alternates from pass to pass, so the table needs clearing only once.
template <class Position, int window>
class DigitChain {
 public:
  // The table begins with `window` rows before tile 0's.
  DEVICE DigitChain(Position* table, unsigned pass)
      : column_(table + window * kRadix + threadIdx.x), fresh_(pass % 2 ? 0 : kFresh) {}

  DEVICE void post_count(int tile, Position count) const { column_[Index(tile) * kRadix] = fresh_ | count; }
  DEVICE void post_end(int tile, Position end) const { column_[Index(tile) * kRadix] = fresh_ | kEnd | end; }

  // Tiles finish faster than a word can be fetched, so it reads a window of them at once.
  DEVICE void fetch_before(int tile) {
#pragma unroll
    for (int i = 0; i < window; ++i) words_[i] = column_[(Index(tile) - 1 - i) * kRadix];
  }

  // It goes on from fetch_before(tile).
  DEVICE Position look_back(int tile) {
    for (Position start = 0;; fetch_before(tile)) {
#pragma unroll
      for (Position word : words_) {
        if ((word ^= fresh_) & kFresh) {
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
  static constexpr Position kFresh = Position(1) << (8 * sizeof(Position) - 1), kEnd = kFresh / 2;
  volatile Position* column_;
  Position fresh_, words_[window];
};

// A block's place in the queue of a sweep's tiles, which runs through all its passes. A tile waits only for earlier
// tickets, whose blocks are running, so the blocks need not all be resident. Every method is for the whole block.
class TileTickets {
 public:
  DEVICE TileTickets(Sweep& sweep, int tiles) : sweep_(sweep), tiles_(tiles) { draw(), share(); }

  DEVICE int tile() const { return tile_; }  // Counted from the start of this pass, and perhaps in a later one.
  DEVICE bool in_pass() const { return tile_ < tiles_; }

  // These two move on to another tile, with the time between them for the ticket to arrive. share is a barrier, and
  // another must come before it is called again.
  DEVICE void draw() {
    if (threadIdx.x == 0) drawn_ = atomicAdd(&sweep_.tickets, 1u);
  }
  DEVICE void share() {
    __shared__ unsigned ticket;
    if (threadIdx.x == 0) ticket = drawn_;
    __syncthreads();
    tile_ = ticket - earlier_tiles_;
  }

  // Publishes what this block wrote for so many tiles, and waits for all the others.
  DEVICE void end_pass(unsigned finished) {
    earlier_tiles_ += tiles_, tile_ -= tiles_;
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
  int tiles_, tile_;
  unsigned drawn_ = 0, earlier_tiles_ = 0;
};

template <class Split, class Order, int position_bytes, int window, int grain>
struct SweepDigits {
  using Position = Choose<position_bytes == 4, unsigned, Address>;
  using Chain = DigitChain<Position, window>;
  using Tile = typename Split::Tile;
  static constexpr int kSlots = Split::kSlots, kSharedBytes = Split::kSharedBytes, kThreads = Split::kThreads;
  Order order;
  Tile sides[2];  // The range, and a spare one.
  Index n, tiles;
  RadixState* state;
  Index sweep_number;
  Position* chain_table;

  DEVICE void run() const {
    Sweep& sweep = state->sweeps[sweep_number];
    unsigned places = sweep.places, passes = sweep.passes, earlier_passes = sweep.earlier_passes;
    TileTickets tickets(sweep, tiles);
    for (unsigned pass = 0; pass < passes; ++pass, places &= places - 1) {
      Tile from = sides[pass % 2], to = sides[1 - pass % 2];
      if (!places) return copy_tiles(tickets, to, from);
      unsigned finished = 0;
      if (tickets.in_pass())
        finished = split_tiles(tickets, to, from, lowest_bit(places), Chain(chain_table, earlier_passes + pass));
      if (pass + 1 < passes) tickets.end_pass(finished);
    }
  }

  static DEVICE Index begin_of(int tile) { return Index(tile) * kSlots; }
  DEVICE int length_of(int tile) const { return int(max(Index(0), min(Index(kSlots), n - begin_of(tile)))); }

  DEVICE void copy_tiles(TileTickets& tickets, Tile to, Tile from) const {
    for (; tickets.in_pass(); tickets.share()) {
      Index begin = begin_of(tickets.tile());
      tickets.draw();
      copy_alike(to.keys + begin, from.keys + begin, length_of(tickets.tile()));
      if constexpr (Tile::kHasValues) copy_alike(to.values + begin, from.values + begin, length_of(tickets.tile()));
      __syncthreads();
    }
  }

  // The two sides lie alike within their chunks.
  template <class T>
  static DEVICE void copy_alike(T* to, const T* from, int length) {
    int bytes = length * sizeof(T), head = min(bytes, int(-Address(to) % kChunk)), body = (bytes - head) & -kChunk;
    if (int i = threadIdx.x < head ? threadIdx.x : threadIdx.x + body; i < bytes) ((char*)to)[i] = ((char*)from)[i];
    visit_in_batches<uint4, kThreads, 8>(
        body / kChunk, threadIdx.x, [&](uint4& chunk, int i) { chunk = ((uint4*)((char*)from + head))[i]; },
        [&](const uint4& chunk, int i) { ((uint4*)((char*)to + head))[i] = chunk; });
  }

  // By digit: a key's position in the output, less its slot in the sorted tile.
  static DEVICE Position* shifts() {
    __shared__ Position memory[kRadix];
    return memory;
  }

  // Returns how many tiles the block took. A sorted tile waits in shared memory while the next is loaded and counted,
  // by when the tiles before it have posted their counts, however slow their loads were.
  DEVICE unsigned split_tiles(TileTickets& tickets, Tile to, Tile from, int place, Chain chain) const {
    constexpr bool kFetchesEarly = !Tile::kHasValues;  // It saves 3% on keys alone, and costs as much with values.
    Split split(order, place);
    DigitSlots slots, waiting_slots;
    int waiting = -1;
    auto locate_waiting = [&] {
      Position start = chain.look_back(waiting);
      chain.post_end(waiting, start + waiting_slots.count);
      shifts()[split.own_digit()] = start - waiting_slots.first;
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
        slots = split.total();
        chain.post_count(tile, slots.count);
        if (taken > 0) locate_waiting();
      }
      __syncthreads();
      tickets.draw();
      if (Split::has_digit()) split.arrange(slots);
      if (taken > 0) store_sorted(to, length_of(waiting), place);
      tickets.share();
      split.scatter(from + begin_of(tickets.tile()), length_of(tickets.tile()));
      waiting = tile, waiting_slots = slots;
    }

    if (Split::has_digit()) chain.fetch_before(waiting), locate_waiting();
    __syncthreads();
    store_sorted(to, length_of(waiting), place);
    return taken;
  }

  // Writes that fill part of a 32-byte sector are what slows the cache most. So the warps' steps overlap, and each
  // aligned `grain` of positions is written whole, in the step where it starts.
  static DEVICE void store_sorted(Tile to, int length, int place) {
    constexpr int kStep = kWarpSize - (grain - 1), kStride = kThreads / kWarpSize * kStep;
    constexpr int kBatch = kSharedBytes / kSlots <= 4 ? 8 : 4;
    const unsigned lead = Address(to.keys) / sizeof(*to.keys);
#pragma unroll 1
    for (int step = threadIdx.x / kWarpSize * kStep - (grain - 1); step < length; step += kBatch * kStride) {
      typename Split::Key keys[kBatch];
      typename Tile::Value values[kBatch];
      Position positions[kBatch];
#pragma unroll
      for (int i = 0, slot = step + lane_id(); i < kBatch; ++i, slot += kStride) {
        unsigned within = min(unsigned(slot), kSlots - 1u);
        keys[i] = Split::sorted().keys[within];
        if constexpr (Tile::kHasValues) values[i] = Split::sorted().values[within];
        positions[i] = shifts()[Order::digit(keys[i], place)] + slot;
      }
#pragma unroll
      for (int i = 0, slot = step + lane_id(); i < kBatch; ++i, slot += kStride)
        if (unsigned(slot) < length && lane_id() - (lead + unsigned(positions[i])) % grain < kStep) {
          to.keys[positions[i]] = keys[i];
          if constexpr (Tile::kHasValues) to.values[positions[i]] = values[i];
        }
    }
  }
};

// Sorts each short run of keys whose leading digits are equal, and leaves the result on the first side.
//
// A block moves the runs that start in its tile. It may read keys that a neighbour is moving, but uses only their
// leading digits, which are the same throughout a run.
template <class Order, int value_bytes, int threads, int items, int max_run>
struct SortTies {
  using Key = typename Order::Key;
  using Tile = Entries<Key, value_bytes>;
  static constexpr int kSharedBytes = 0, kSlots = threads * items, kTile = kSlots - max_run;
  Order order;
  Tile sides[2];
  Index n;
  RadixState* state;

  DEVICE void run() const {
    unsigned leading = state->sweeps[0].places;
    if (leading == state->varying) return;
    for (Index begin = Index(blockIdx.x) * kTile; begin < n; begin += Index(gridDim.x) * kTile)
      sort_tile(begin, __popc(leading) % 2, ~Key(0) << kDigitBits * lowest_bit(leading));
  }

  DEVICE void sort_tile(Index begin, int side, Key leading_bits) const {
    __shared__ Key memory[max_run + kSlots + max_run];
    Key* ranks = memory + max_run;
    Tile from = sides[side] + begin, to = sides[0] + begin;
    int lo = -int(min(Index(max_run), begin)), hi = int(min(Index(kSlots + max_run), n - begin));

    Key keys[items];
    typename Tile::Value values[items];
    int targets[items];
#pragma unroll
    for (int item = 0, i = threadIdx.x; item < items; ++item, i += threads)
      if (i < hi) keys[item] = from.keys[i];
    if (int i = threadIdx.x - max_run + (threadIdx.x < max_run ? 0 : kSlots); i >= lo && i < hi)
      ranks[i] = order.rank(from.keys[i]);
#pragma unroll
    for (int item = 0, i = threadIdx.x; item < items; ++item, i += threads)
      if (i < hi) ranks[i] = order.rank(keys[item]);
    __syncthreads();

#pragma unroll
    for (int item = 0, i = threadIdx.x; item < items; ++item, i += threads) {
      targets[item] = i < min(hi, kSlots) ? target_of(i, ranks, lo, hi, leading_bits) : kElsewhere;
      if (side == 0 && targets[item] == i) targets[item] = kElsewhere;
      if constexpr (Tile::kHasValues)
        if (targets[item] != kElsewhere) values[item] = from.values[i];
    }
    __syncthreads();
#pragma unroll
    for (int item = 0; item < items; ++item)
      if (targets[item] != kElsewhere) {
        to.keys[targets[item]] = keys[item];
        if constexpr (Tile::kHasValues) to.values[targets[item]] = values[item];
      }
  }

  static constexpr int kElsewhere = -1;  // For a key that this block need not write.

  DEVICE int target_of(int i, const Key* ranks, int lo, int hi, Key leading_bits) const {
    Key rank = ranks[i];
    auto tied = [&](int j) { return ((ranks[j] ^ rank) & leading_bits) == 0; };
    int first = i, last = i, target = i;
#pragma unroll 1
    for (int limit = max(lo, i - max_run); first > limit && tied(first - 1);) target -= ranks[--first] > rank;
#pragma unroll 1
    for (int limit = min(hi - 1, first + max_run); last < limit && tied(last + 1);) target += ranks[++last] < rank;
    if (last - first < max_run) return first >= 0 && first < kTile ? target : kElsewhere;

    if (first < i && ranks[i - 1] > rank && !*(volatile unsigned*)&state->sweeps[1].passes)
      state->schedule(1, state->varying, true);
    return i < kTile ? i : kElsewhere;
  }
};

// Each thread writes `chunks` aligned chunks, or as much of them as lies in the range.
template <int threads, int chunks>
struct WriteRuns {
  static constexpr int kSharedBytes = 0;
  Address flip;
  unsigned char* keys;
  Index n;
  const RadixState* state;

  DEVICE void run() const {
    static_assert(threads == kRadix, "");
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

// Makes every pass in shared memory.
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
      split.load(place == 0 ? entries : Split::sorted(), int(n));
      split.count(int(n));
      __syncthreads();
      DigitSlots slots;
      if (Split::has_digit()) slots = split.total();
      __syncthreads();
      if (Split::has_digit()) split.arrange(slots);
      __syncthreads();
      split.scatter(entries, 0);
      __syncthreads();
    }
    for (int i = threadIdx.x; i < n; i += Split::kThreads) {
      entries.keys[i] = Split::sorted().keys[i];
      if constexpr (Split::Tile::kHasValues) entries.values[i] = Split::sorted().values[i];
    }
  }
};

}  // namespace warpvec
