// Tiles for the kernels that pass over their input once, in order. A tile is brought into shared memory, where
// thread t takes the kItems slots from t * kItems on. kItems is odd, which puts the threads in different banks.
#pragma once

#include "look_back.cuh"
#include "tile_io.cuh"

namespace warpvec {

// A range that a call does without.
template <class = void>
struct Absent {
  using Value = char;
  Index unused;
};

template <class Range>
constexpr bool kPresent = true;
template <>
constexpr bool kPresent<Absent<>> = false;

using Mask = unsigned;  // A bit for each of a thread's items.

// Only wide elements have fewer slots than threads * items.
template <int engine, int threads, int items, int slots, int leaves>
struct PassShape {
  static constexpr int kEngine = engine, kThreads = threads, kItems = items, kSlots = slots, kLeaves = leaves;

  static DEVICE Index begin() { return Index(blockIdx.x) * slots; }
  static DEVICE int count(Index n) { return int(min(Index(slots), n - begin())); }
  static DEVICE bool is_last() { return blockIdx.x + 1 == gridDim.x; }

  // These take the number of elements in the tile.
  static DEVICE int first_slot() { return threadIdx.x * items; }
  static DEVICE int own_items(int count) { return max(0, min(items, count - first_slot())); }
  static DEVICE int busy_threads(int count) { return (count + items - 1) / unsigned(items); }

  template <class F>
  static DEVICE void each_item(int count, F f) {
    if (int own = count - first_slot(); own >= items) {
#pragma unroll
      for (int i = 0; i < items; ++i) f(i);
    } else {
#pragma unroll 1
      for (int i = 0; i < own; ++i) f(i);
    }
  }

  // The thread's items for which test(fault, slot) holds.
  template <class Test>
  static DEVICE Mask mark(int count, Faults* faults, Test test) {
    Mask mask = 0;
    each_item(count, [&](int i) {
      go::Fault fault;
      if (test(fault, first_slot() + i)) mask |= 1u << i;
      faults->report(fault);
    });
    return mask;
  }
};

// What a kernel that passes over its input ends with.
//
// Tiles finish in order, so one slow load holds up hundreds, which then all load at once and all compute at once.
// To keep memory busy meanwhile, each block has the L2 cache fetch a later tile of the input's contiguous leaves.
template <int leaves>
struct Sweep {
  Faults* faults;
  Index n;
  Tree tree;
  Index lead;  // In elements.
  struct {
    const char* memory;
    Index element_size, length;
  } leaf[leaves + !leaves];

  DEVICE void prefetch(Index begin, int count) const {
#if __CUDA_ARCH__ >= 900
    if (threadIdx.x != blockDim.x - kWarpSize) return;
#pragma unroll
    for (int i = 0; i < leaves; ++i) {
      if (begin + lead + count > leaf[i].length) return;
      Chunks chunks = Chunks::around(leaf[i].memory + (begin + lead) * leaf[i].element_size, count * leaf[i].element_size);
      if (chunks.size > 0)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(chunks.from), "r"(chunks.size) : "memory");
    }
#endif
  }
};

// A range's tile, as a range indexed by slot. Its constructor starts to bring `count` elements from `begin` on,
// and with `halo` the one before them as slot -1; await_stages finishes that. Both are for the whole block.
//
// Unless a kernel changes them in the tile, large elements are read where they lie, as an operator may want little
// of them. A changed tile has no halo, and room for a slot after its last. stageBytes in tuning_scan.go agrees.
template <class Range, class Shape, bool changed = false,
          bool staged = kPresent<Range> && (changed || sizeof(typename Range::Value) <= 32)>
struct Stage : Dense<typename Range::Value> {
  using T = typename Range::Value;
  static constexpr int kEngine = kDense<Range> ? Shape::kEngine : kLoads;
  // It lies as it does within its lines, widened to chunks, and the room ends with an Arrivals.
  static constexpr int kBytes = round_up((Shape::kSlots + 1) * sizeof(T) + kLine + 2 * kChunk, kLine);
  Arrivals* arrivals;

  DEVICE Stage(char* room, const Range& range, Index begin, int count, bool halo, Faults* faults)
      : arrivals((Arrivals*)(room + kBytes) - 1) {
    if constexpr (kEngine == kLoads) {
      this->cells = (Cell<T>*)(room + (changed ? 0 : round_up(sizeof(T), kChunk)));
      if (halo && threadIdx.x == Shape::kThreads - 1) load_cell(this->cells[-1], range, begin - 1, faults);
      load_strided(range, begin, count, faults);
    } else {
      Chunks chunks = Chunks::around(range.cells + begin - halo, (count + halo) * sizeof(T));
      room += chunks.offset_in_line();
      this->cells = (Cell<T>*)(room + chunks.lead) + halo;
      if constexpr (kEngine == kAsyncCopy) {
        start_async_copy<Shape::kThreads>(shared_address(room), chunks);
      } else if (threadIdx.x == 0) {
        arrivals->expect(chunks.size);
        arrivals->start_bulk_copy(shared_address(room), chunks);
      }
    }
  }

  DEVICE void wait() const {
    if constexpr (kEngine == kBulkCopy) arrivals->wait();
  }

  // Writes the tile to dst[begin...], after a barrier.
  template <class Dst>
  DEVICE void write_to(const Dst& dst, Index begin, int count, Faults* faults) const {
    TilePtr<Cell<T>, false> slots{shared_address(this->cells)};
    if constexpr (kDense<Dst> && Shape::kEngine == kBulkCopy) prepare_bulk_store();
    __syncthreads();
    if constexpr (kDense<Dst>)
      if ((Address(dst.cells + begin) - slots.address) % kChunk == 0)
        return store_chunks<Shape>((char*)(dst.cells + begin), slots, count * sizeof(T));
    store_elements<Shape>(dst, begin, slots, count, faults);
  }

 private:
  DEVICE void load_strided(const Range& range, Index begin, int count, Faults* faults) const {
    constexpr int kBatch = least(Shape::kItems, sizeof(T) <= 4 ? 16 : sizeof(T) <= 8 ? 9 : 4);  // In flight at once.
#pragma unroll 1
    for (int first = threadIdx.x; first < count; first += kBatch * Shape::kThreads) {
      if constexpr (kBatch == 1) {
        load_cell(this->cells[first], range, begin + first, faults);
      } else {
        Cell<T> held[kBatch];
#pragma unroll
        for (int i = 0; i < kBatch; ++i)
          if (first + i * Shape::kThreads < count)
            load_cell(held[i], range, begin + first + i * Shape::kThreads, faults);
#pragma unroll
        for (int i = 0; i < kBatch; ++i)
          if (first + i * Shape::kThreads < count) this->cells[first + i * Shape::kThreads] = held[i];
      }
    }
  }
};

template <class Range, class Shape, bool changed>
struct Stage<Range, Shape, changed, false> {
  static constexpr int kEngine = kLoads, kBytes = 0;
  const Range& range;
  Index begin;

  DEVICE Stage(char*, const Range& range, Index begin, int, bool, Faults*) : range(range), begin(begin) {}
  DEVICE void wait() const {}
  DEVICE decltype(auto) load(go::Fault& fault, Index slot) const { return range.load(fault, begin + slot); }
};

template <class... Stages>
DEVICE void await_stages(const Stages&... stages) {
  if constexpr (((Stages::kEngine == kAsyncCopy) || ...)) finish_async_copies();
  else __syncthreads();
  (stages.wait(), ...);
}

// ---- Rules, which say of a slot whether to mark it ----

// Marks the elements that are true.
template <class = void>
struct IsSet {
  static constexpr bool kLooksBehind = false;
  Index unused;

  template <class Tile>
  DEVICE bool operator()(go::Fault& fault, const Tile& tile, int slot) const { return tile.load(fault, slot); }
};

template <class F>
struct Satisfies {
  static constexpr bool kLooksBehind = false;
  F f;

  template <class Tile>
  DEVICE bool operator()(go::Fault& fault, const Tile& tile, int slot) const {
    const auto& x = tile.load(fault, slot);
    return !fault.site && f(fault, x);
  }
};

// Marks the head of each run of equal elements.
template <class F>
struct StartsRun {
  static constexpr bool kLooksBehind = true;
  F equal;

  template <class Tile>
  DEVICE bool operator()(go::Fault& fault, const Tile& tile, int slot) const {
    if (slot == 0 && blockIdx.x == 0) return true;
    const auto& previous = tile.load(fault, slot - 1);
    if (fault.site) return true;
    const auto& current = tile.load(fault, slot);
    return fault.site || !equal(fault, previous, current);
  }
};

// A range with a rule, and its tile.
template <class Range, class Rule>
struct Marked {
  Range range;
  Rule rule;

  template <class Shape>
  using Tile = Stage<Range, Shape>;

  template <class Shape>
  DEVICE Tile<Shape> stage(char* room, int count, Faults* faults) const {
    return {room, range, Shape::begin(), count, Rule::kLooksBehind && blockIdx.x > 0, faults};
  }

  template <class Shape>
  DEVICE Mask mark(const Tile<Shape>& tile, int count, Faults* faults) const {
    return Shape::mark(count, faults, [&](go::Fault& fault, int slot) { return rule(fault, tile, slot); });
  }
};

}  // namespace warpvec
