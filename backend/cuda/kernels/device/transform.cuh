// Copies one range to another. Transform is a copy from a Mapped, and For a copy to a Visitor.
//
// The load method says how the vectorized inputs arrive: by vector loads, or staged in shared memory by cp.async or by
// a bulk copy. Outputs whose groups take many accesses are staged too, so that the block can store them in whole chunks.
#pragma once

#include "block/tile_io.cuh"
#include "range/vectorized.cuh"

namespace warpvec {

// The two sources of a Fill: one value in the kernel's parameter, or `period` values in memory that repeat.

template <class T>
struct Repeated {
  using Value = T;
  alignas(8) T value;

  DEVICE const T& load(go::Fault&, Index) const { return value; }
};

template <class T, int period>
struct Cycle {
  using Value = T;
  Dense<T> values;

  DEVICE decltype(auto) load(go::Fault& fault, Index i) const { return values.load(fault, Address(i) % period); }
};

// A block takes `groups` groups of `items` elements.
template <int load_method, int threads, int items, int groups, bool stages_outputs = false>
struct TransformShape {
  static constexpr bool kStagesOutputs = stages_outputs;
  static constexpr int kLoadMethod = load_method, kThreads = threads, kItems = items, kGroups = groups;
  static constexpr int kRounds = (groups + threads - 1) / threads;
};

template <class Dst, class Src, class Outputs, class Inputs, class Shape>
struct Transform;

template <class Dst, class Src, class... Out, class... In, class Shape>
struct Transform<Dst, Src, LeafList<Out...>, LeafList<In...>, Shape> {
  static constexpr int kItems = Shape::kItems, kRounds = Shape::kRounds;
  static constexpr int kLeaves = sizeof...(Out) + sizeof...(In);
  using Value = typename Src::Value;
  using AllGroups = Groups<kItems, Out..., In...>;

  template <class Leaf>
  static constexpr int kGroupBytes = kItems * sizeof(typename Leaf::Value);
  template <class Leaf>
  static constexpr int kStageBytes = round_up(Shape::kGroups * kGroupBytes<Leaf>, kLine) + kLine;
  static constexpr int kInputBytes = Shape::kLoadMethod == kLoads ? 0 : (0 + ... + kStageBytes<In>);
  static constexpr int kSharedBytes = kInputBytes + (Shape::kStagesOutputs ? (0 + ... + kStageBytes<Out>) : 0);

  Dst dst;
  Src src;
  Faults* faults;
  // The elements are a head, whole groups, and a tail. The head is as long as it takes to align the first output's
  // groups, or is all of a short range.
  Index head, groups, tail;
  const char* leaf_data[kLeaves + 1];  // The first group of each vectorized leaf, and then a null.

  DEVICE void run() const {
    Index first_group = Index(blockIdx.x) * Shape::kGroups;
    int count = int(min(Index(Shape::kGroups), max(Index(0), groups - first_group)));
    const char* tiles[kLeaves + 1];
    ((tiles[Out::kNumber] = leaf_data[Out::kNumber] + first_group * kGroupBytes<Out>), ...);
    ((tiles[In::kNumber] = leaf_data[In::kNumber] + first_group * kGroupBytes<In>), ...);
    if constexpr (Shape::kLoadMethod != kLoads)
      if (count > 0) stage(tiles, count);

    go::Fault fault;
    if constexpr (Shape::kStagesOutputs) place_outputs(tiles);
    if (int(threadIdx.x) < count) copy_groups(fault, tiles, head + first_group * kItems, count);
    if constexpr (Shape::kStagesOutputs) {
      __syncthreads();
      (store_output<Out>(tiles[Out::kNumber], first_group, count), ...);
    }
    if constexpr (kItems * kRounds > 1) copy_edges(fault);
    faults->report(fault);
  }

  // Loads the input tiles into shared memory, at the same offset within a cache line, and points `tiles` there.
  DEVICE void stage(const char** tiles, int count) const {
    __shared__ CopyBarrier barrier;
    constexpr int kSizes[] = {kStageBytes<In>...};
    const Chunks chunks[] = {Chunks::around(tiles[In::kNumber], count * kGroupBytes<In>)...};
    constexpr bool kBulk = Shape::kLoadMethod == kBulkCopy;
    if constexpr (kBulk)
      if (threadIdx.x == 0) barrier.expect((chunks[In::kNumber - sizeof...(Out)].size + ...));

    char* memory = dynamic_shared();
#pragma unroll
    for (int i = 0; i < sizeof...(In); ++i) {
      char* to = memory + chunks[i].offset_in_line();
      if constexpr (!kBulk) start_async_copy<Shape::kThreads>(shared_address(to), chunks[i]);
      else if (threadIdx.x == 0) barrier.start_bulk_copy(shared_address(to), chunks[i]);
      tiles[sizeof...(Out) + i] = to + chunks[i].lead;
      memory += kSizes[i];
    }

    if constexpr (kBulk) {
      __syncthreads();
      barrier.wait();
    } else {
      finish_async_copies();
    }
  }

  // Points the outputs' `tiles` to shared memory, at the same offset within a cache line.
  DEVICE void place_outputs(const char** tiles) const {
    char* memory = dynamic_shared() + kInputBytes;
    ((tiles[Out::kNumber] = memory + Address(tiles[Out::kNumber]) % kLine, memory += kStageBytes<Out>), ...);
  }

  template <class Leaf>
  DEVICE void store_output(const char* tile, Index first_group, int count) const {
    char* to = const_cast<char*>(leaf_data[Leaf::kNumber]) + first_group * kGroupBytes<Leaf>;
    using ByThreads = TransformShape<kLoads, Shape::kThreads, kItems, Shape::kGroups>;
    store_chunks<ByThreads>(to, TilePtr<char, false>{shared_address(tile)}, count * kGroupBytes<Leaf>);
  }

  // Loads, computes and stores the thread's groups. All loads come before all stores, which the compiler could not
  // arrange itself, since the two may be the same memory.
  DEVICE void copy_groups(go::Fault& fault, const char* const* tiles, Index begin, int count) const {
    AllGroups held[kRounds];
    Value values[kRounds][kItems];
    auto each_round = [&](auto step) {
#pragma unroll
      for (int round = 0; round < kRounds; ++round)
        if (int group = round * Shape::kThreads + threadIdx.x; round == 0 || group < count)
          step(held[round], values[round], group);
    };

    each_round([&](AllGroups& mine, Value*, int group) {
      (mine.template of<In>().place(tiles[In::kNumber] + group * kGroupBytes<In>), ...);
      (mine.template of<In>().fetch(), ...);
    });
    each_round([&](AllGroups& mine, Value* results, int group) {
      (mine.template of<In>().align(), ...);
#pragma unroll
      for (int i = 0; i < kItems; ++i)
        if (!fault.site) results[i] = src.load(fault, Cursor<AllGroups>{begin + group * kItems, i, mine});
    });
    each_round([&](AllGroups& mine, Value* results, int group) {
      (mine.template of<Out>().place(tiles[Out::kNumber] + group * kGroupBytes<Out>), ...);
#pragma unroll
      for (int i = 0; i < kItems; ++i)
        if (!fault.site) dst.store(fault, Cursor<AllGroups>{begin + group * kItems, i, mine}, results[i]);
      if (!fault.site) (mine.template of<Out>().flush(), ...);
    });
  }

  // Copies the head and the tail, with a thread for each element.
  DEVICE void copy_edges(go::Fault& fault) const {
    Index i = Index(blockIdx.x) * Shape::kThreads + threadIdx.x;
    if (i >= head + tail || fault.site) return;
    if (i >= head) i += groups * kItems;
    const Value& value = src.load(fault, i);
    if (!fault.site) dst.store(fault, i, value);
  }
};

}  // namespace warpvec
