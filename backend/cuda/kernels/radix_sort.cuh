// A stable radix sort in the manner of Adinets and Merrill's Onesweep.
//
//   CountDigits  reads the keys once, finds where each digit's keys will start, and chooses the passes
//   SweepDigits  makes all those passes, least significant digit first, each with one read and one write
//   SortTies     ends a shortcut
//
// A digit that all keys share gets no pass. The shortcut is for long keys: if their leading digits are likely to
// tell almost all of them apart, only those get passes, and SortTies orders the few keys that they leave tied.
// Should it meet a long run of ties that is out of order, a second SweepDigits, otherwise idle, sorts by every digit.
//
// A range that fits in one tile needs only SortOneTile.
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
  unsigned blocks_counted;
  unsigned varying;  // The places where keys differ.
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
    SharedCounters counters(kCounters, copies);
    shares.visit_own<threads>(keys, nullptr, [&](const Cell<Key>& key) {
      Address rank = order.rank(key.get());
#pragma unroll
      for (int place = 0; place < Order::kDigits; ++place)
        counters.count(place * kRadix + __byte_perm(unsigned(rank >> place / 4 * 32), 0, 0x4440 + place % 4));
    });
    counters.drain([&](int i, Address count) { atomicAdd(&state->starts[i / kRadix][i % kRadix], count); });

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
    for (int place = Order::kDigits - 1; place >= 0; --place) {
      if (!spreads[place].varies) continue;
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
// up those of the tiles before it until it meets one that has posted its ends, and posts its own ends.
//
// A word's top bit alternates from pass to pass, so the table needs clearing only once.
template <class Position, int window>
class DigitChain {
 public:
  DEVICE DigitChain(Position* table, unsigned tile, unsigned pass)
      : own_(table + Index(tile) * kRadix + threadIdx.x), tile_(tile), fresh_(pass % 2 ? 0 : kFresh) {}

  DEVICE void post_count(Position count) const { *own_ = fresh_ | count; }
  DEVICE void post_end(Position end) const { *own_ = fresh_ | kEnd | end; }

  // Not for the first tile, which must post nothing but its end. Tiles finish faster than a word can be fetched,
  // so it reads a window of them at once.
  DEVICE Position look_back() const {
    Position start = 0;
    for (int back = 1;;) {
      Position words[window];
#pragma unroll
      for (int i = 0; i < window; ++i) words[i] = own_[-min(back + i, tile_) * kRadix] ^ fresh_;
#pragma unroll
      for (Position word : words) {
        if (word & kFresh) {
          __nanosleep(20);
          break;
        }
        start += word & ~kEnd;
        if (word & kEnd) return start;
        ++back;
      }
    }
  }

 private:
  static constexpr Position kFresh = Position(1) << (8 * sizeof(Position) - 1), kEnd = kFresh / 2;
  volatile Position* own_;
  int tile_;
  Position fresh_;
};

// Blocks take tiles by ticket, pass after pass. A tile waits only for earlier tickets, whose blocks are running, so
// the blocks need not all be resident.
template <class Split, class Order, int position_bytes, int window>
struct SweepDigits {
  using Position = Choose<position_bytes == 4, unsigned, Address>;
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
    unsigned ticket = share(take_ticket(sweep)), places = sweep.places, passes = sweep.passes;
    for (unsigned pass = 0; pass < passes; ++pass, places &= places - 1) {
      unsigned first = pass * unsigned(tiles), end = first + unsigned(tiles), finished = 0;
      for (; ticket < end; ++finished) {
        unsigned tile = ticket - first;
        Index begin = Index(tile) * kSlots;
        int count = int(min(Index(kSlots), n - begin));
        Tile from = sides[pass % 2] + begin, to = sides[1 - pass % 2];
        if (places) {
          split_tile(from, count, lowest_bit(places), tile, sweep.earlier_passes + pass);
          ticket = take_ticket(sweep);
          store_split(to, count, lowest_bit(places));
        } else {
          (to + begin).template copy_from<kThreads>(from, count);
          __syncthreads();
          ticket = take_ticket(sweep);
        }
        ticket = share(ticket);
      }
      if (pass + 1 < passes) end_pass(sweep, finished, end);
    }
  }

  static DEVICE unsigned take_ticket(Sweep& sweep) { return threadIdx.x == 0 ? atomicAdd(&sweep.tickets, 1u) : 0; }

  // Gives all the first thread's ticket, once they are done with the tile before. A barrier must lie between calls.
  static DEVICE unsigned share(unsigned ticket) {
    __shared__ unsigned shared;
    if (threadIdx.x == 0) shared = ticket;
    __syncthreads();
    return shared;
  }

  // Publishes this block's tiles, and waits for all others.
  static DEVICE void end_pass(Sweep& sweep, unsigned finished, unsigned end) {
    if (threadIdx.x == 0) {
      __threadfence();
      atomicAdd(&sweep.finished, finished);
      while (*(volatile unsigned*)&sweep.finished < end) __nanosleep(20);
      __threadfence();
    }
    __syncthreads();
  }

  // By digit: a key's position in the output, less its slot in the sorted tile.
  static DEVICE Position* shifts() {
    __shared__ Position memory[kRadix];
    return memory;
  }

  DEVICE void split_tile(Tile from, int count, int place, unsigned tile, unsigned pass) const {
    Split split(order, place);
    DigitChain<Position, window> chain(chain_table, tile, pass);
    split.load(from, count);
    int total = split.total();
    if (Split::has_digit() && tile > 0) chain.post_count(total);
    int slot = split.arrange(total);
    split.scatter();
    if (Split::has_digit()) {
      Position start = tile > 0 ? chain.look_back() : Position(state->starts[place][threadIdx.x]);
      chain.post_end(start + total);
      shifts()[split.own_digit()] = start - slot;
    }
    __syncthreads();
  }

  static DEVICE void store_split(Tile to, int count, int place) {
    Tile from = Split::sorted() + threadIdx.x;
    Split::template each_filled<kThreads>(threadIdx.x, count, [&](int, int i) {
      auto key = from.keys[i];
      Position position = shifts()[Order::digit(key, place)] + threadIdx.x + i;
      to.keys[position] = key;
      if constexpr (Tile::kHasValues) to.values[position] = from.values[i];
    });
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
      split.arrange(split.total());
      split.scatter();
      __syncthreads();
    }
    entries.template copy_from<Split::kThreads>(Split::sorted(), int(n));
  }
};

}  // namespace warpvec
