// Reduces a stretch of a range in each block, straight from registers. Stretches, warps and lanes all take their
// elements in order, so the operator need not commute.
#pragma once

#include "combine.cuh"
#include "stage.cuh"
#include "streams.cuh"

namespace warpvec {

// A lane takes `items` adjacent elements in a round, and has the loads of `rounds` rounds in flight.
template <int threads, int items, int rounds>
struct ReduceShape {
  static constexpr int kWarps = threads / kWarpSize, kItems = items, kRounds = rounds;
};

struct Stretch {
  Index begin, end;
};

// Equal stretches, but for the last.
template <class = void>
struct Shares {
  Index length, n;

  DEVICE Stretch stretch(Index i, Faults*) const { return {i * length, min(n, (i + 1) * length)}; }
};

template <class Offsets>
struct Segments {
  Offsets offsets;
  Index count, n;

  DEVICE Index offset(Index i, Faults* faults) const {
    Cell<typename Offsets::Value> cell;
    load_cell(cell, offsets, i, faults);
    return Index(cell.get());
  }

  // A bad one is empty. With no segments, the first is the one offset's.
  DEVICE Stretch stretch(Index i, Faults* faults) const {
    Index begin = offset(i, faults), end = offset(min(i + 1, count), faults);
    if (0 <= begin && begin <= end && end <= n) return {begin, end};
    faults->report(kBadOffsetsSite);
    return {0, 0};
  }
};

// Block i writes element i of dst, if there is one. Only with an init may a stretch be empty.
template <class Dst, class Src, class Inputs, class Init, class F, class Stretches, class Shape>
struct Reduce;

template <class Dst, class Src, class... In, class Init, class F, class Stretches, class Shape>
struct Reduce<Dst, Src, Streams<In...>, Init, F, Stretches, Shape> {
  static constexpr int kSharedBytes = 0, kItems = Shape::kItems, kRounds = Shape::kRounds, kWarps = Shape::kWarps;
  using Value = Cell<typename Src::Value>;
  using AllGroups = Groups<kItems, In...>;

  Dst dst;
  Index dst_length;
  Src src;
  const char* streams[sizeof...(In) + 1];  // Each stream's first element, and a null.
  Init init;
  F f;
  Stretches stretches;
  Faults* faults;

  DEVICE void run() const {
    __shared__ Value sums[kWarps + 1];  // Of each warp's groups, and of the elements after the last whole group.
    Combiner<F> op{f, faults};
    const auto [begin, end] = stretches.stretch(blockIdx.x, faults);
    const Index groups = Address(end - begin) / kItems;
    const Index share = Address(groups + kWarps * kWarpSize - 1) / (kWarps * kWarpSize) * kWarpSize;
    const int rest = int(end - begin - groups * kItems);
    const bool takes_rest = kItems > 1 && rest > 0 && warp_id() == kWarps - 1;

    Value sum{}, last{};
    if (takes_rest && lane_id() < rest) load_cell(last, src, end - rest + lane_id(), faults);
    const Index first = warp_id() * share, own = min(share, groups - first);
    for (Index done = 0; done < own; done += kRounds * kWarpSize)
      add_groups(sum, done == 0, begin + (first + done) * kItems, int(min(own - done, Index(kRounds * kWarpSize))), op);
    if (takes_rest) reduce_warp(last, rest, op);
    if (lane_id() == 0) sums[warp_id()] = sum;
    if (lane_id() == 0 && takes_rest) sums[kWarps] = last;
    __syncthreads();
    if (threadIdx.x > 0 || blockIdx.x >= dst_length) return;

    bool started = kPresent<Init>;
    if constexpr (kPresent<Init>) load_cell(sum, init, 0, faults);
#pragma unroll
    for (int i = 0; i <= kWarps; ++i) {
      if (i < kWarps ? i * share >= groups : rest == 0) continue;
      if (started) op(sum, sum, sums[i]);
      else sum = sums[i];
      started = true;
    }
    store_cell(dst, blockIdx.x, sum, faults);
  }

  // For a warp: adds `count` groups, from element `begin` on, to lane 0's sum.
  DEVICE void add_groups(Value& sum, bool is_first, Index begin, int count, Combiner<F> op) const {
    AllGroups held[kRounds];
    Value parts[kRounds] = {};
    auto each_round = [&](auto step) {
#pragma unroll
      for (int round = 0; round < kRounds; ++round)
        if (int group = round * kWarpSize + lane_id(); group < count)
          step(held[round], parts[round], begin + group * kItems);
    };

    each_round([&](AllGroups& mine, Value&, Index at) {
      (mine.template of<In>().place(streams[In::kNumber] + at * sizeof(typename In::Value)), ...);
      (mine.template of<In>().fetch(), ...);
    });
    each_round([&](AllGroups& mine, Value& part, Index at) {
      (mine.template of<In>().align(), ...);
      Value item;
#pragma unroll
      for (int i = 0; i < kItems; ++i) {
        go::Fault fault;
        (i == 0 ? part : item).set(src.load(fault, Cursor<AllGroups>{at, i, mine}));
        faults->report(fault);
        if (i > 0) op(part, part, item);
      }
    });
#pragma unroll
    for (int round = 0; round < kRounds; ++round) {
      if (round * kWarpSize >= count) break;
      reduce_warp(parts[round], min(kWarpSize, count - round * kWarpSize), op);
      if (is_first && round == 0) sum = parts[0];
      else if (lane_id() == 0) op(sum, sum, parts[round]);
    }
  }
};

}  // namespace warpvec
