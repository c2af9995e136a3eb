// Copies one range to another. Transform is a copy from a Mapped, and For a copy to a Visitor.
//
// It is three kernels, which differ in how the input streams arrive: by vector loads, or staged in shared
// memory by cp.async or by a bulk copy.
#pragma once

#include "async_copy.cuh"
#include "streams.cuh"

namespace warpvec {

// The sources of a fill: a value in the kernel's parameter, and values in memory that come round and round.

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
template <int engine, int threads, int items, int groups>
struct TransformShape {
  static constexpr int kEngine = engine, kThreads = threads, kItems = items, kGroups = groups;
  static constexpr int kRounds = (groups + threads - 1) / threads;
};

template <class Dst, class Src, class Outputs, class Inputs, class Shape>
struct Transform;

template <class Dst, class Src, class... Out, class... In, class Shape>
struct Transform<Dst, Src, Streams<Out...>, Streams<In...>, Shape> {
  static constexpr int kItems = Shape::kItems, kRounds = Shape::kRounds;
  static constexpr int kStreams = sizeof...(Out) + sizeof...(In);
  using Value = typename Src::Value;
  using AllGroups = Groups<kItems, Out..., In...>;

  template <class Leaf>
  static constexpr int kGroupBytes = kItems * sizeof(typename Leaf::Value);
  template <class Leaf>
  static constexpr int kStageBytes = round_up(Shape::kGroups * kGroupBytes<Leaf>, kLine) + kLine;
  static constexpr int kSharedBytes = Shape::kEngine == kLoads ? 0 : (0 + ... + kStageBytes<In>);

  Dst dst;
  Src src;
  Faults* faults;
  // The elements are a head, whole groups, and a tail. The head aligns the first output, or is all of a short range.
  Index head, groups, tail;
  const char* streams[kStreams + 1];  // Each stream's first group, and a null.

  DEVICE void run() const {
    Index first_group = Index(blockIdx.x) * Shape::kGroups;
    int count = int(min(Index(Shape::kGroups), max(Index(0), groups - first_group)));
    const char* tiles[kStreams + 1];
    ((tiles[Out::kNumber] = streams[Out::kNumber] + first_group * kGroupBytes<Out>), ...);
    ((tiles[In::kNumber] = streams[In::kNumber] + first_group * kGroupBytes<In>), ...);
    if constexpr (Shape::kEngine != kLoads)
      if (count > 0) stage(tiles, count);

    go::Fault fault;
    if (int(threadIdx.x) < count) copy_groups(fault, tiles, head + first_group * kItems, count);
    if constexpr (kItems * kRounds > 1) copy_edges(fault);
    faults->report(fault);
  }

  // Brings the input tiles into shared memory, as they lie within their lines, and points `tiles` there.
  DEVICE void stage(const char** tiles, int count) const {
    __shared__ Arrivals arrivals;
    constexpr int kRoom[] = {kStageBytes<In>...};
    const Chunks chunks[] = {Chunks::around(tiles[In::kNumber], count * kGroupBytes<In>)...};
    constexpr bool kBulk = Shape::kEngine == kBulkCopy;
    if constexpr (kBulk)
      if (threadIdx.x == 0) arrivals.expect((chunks[In::kNumber - sizeof...(Out)].size + ...));

    char* room = dynamic_shared();
#pragma unroll
    for (int i = 0; i < sizeof...(In); room += kRoom[i++]) {
      char* to = room + chunks[i].offset_in_line();
      if constexpr (!kBulk) start_async_copy<Shape::kThreads>(shared_address(to), chunks[i]);
      else if (threadIdx.x == 0) arrivals.start_bulk_copy(shared_address(to), chunks[i]);
      tiles[sizeof...(Out) + i] = to + chunks[i].lead;
    }

    if constexpr (kBulk) {
      __syncthreads();
      arrivals.wait();
    } else {
      finish_async_copies();
    }
  }

  // All loads come before all stores, which the compiler could not arrange: the two may be the same memory.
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

  // One element a thread.
  DEVICE void copy_edges(go::Fault& fault) const {
    Index i = Index(blockIdx.x) * Shape::kThreads + threadIdx.x;
    if (i >= head + tail || fault.site) return;
    if (i >= head) i += groups * kItems;
    const Value& value = src.load(fault, i);
    if (!fault.site) dst.store(fault, i, value);
  }
};

}  // namespace warpvec
