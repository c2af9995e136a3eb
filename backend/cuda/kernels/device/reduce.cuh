// Reduce. Each block reduces an interval of a range, straight from registers.
// Intervals, warps and lanes all take their elements in order, so the operator need not commute.
#pragma once

#include "block/async_copy.cuh"
#include "block/single_pass_shape.cuh"
#include "range/vectorized.cuh"
#include "warp/scan.cuh"

namespace warpvec {

// In each round a lane takes a group of `items` adjacent elements. It has the loads of `rounds` rounds in flight.
// With `specializes`, the code is compiled a second time for when all lanes have a group in each round, without its tests.
template <int threads, int items, int rounds, bool specializes>
struct ReduceShape {
  static constexpr bool kSpecializes = specializes;
  static constexpr int kThreads = threads, kWarps = threads / kWarpSize;
  static constexpr int kItems = items;
  static constexpr int kRounds = rounds;
};

struct Interval {
  Index begin, end;
};

// The intervals between `count` + 1 offsets.
template <class Offsets>
struct Segments {
  Offsets offsets;
  Index count, n;

  DEVICE Index offset(Index i, Faults* faults) const {
    Cell<typename Offsets::Value> cell;
    load_cell(cell, offsets, i, faults);
    return Index(cell.get());
  }

  // Bad offsets are reported and give an empty interval. With no segments, interval 0 still checks the one offset.
  DEVICE Interval interval(Index i, Faults* faults) const {
    Index begin = offset(i, faults);
    Index end = offset(min(i + 1, count), faults);
    if (0 <= begin && begin <= end && end <= n) return {begin, end};
    faults->report(kBadOffsetsSite);
    return {0, 0};
  }
};

// The base class of the kernels that reduce intervals of src. An interval may be empty only if there is an init.
template <class Dst, class Src, class Inputs, class Init, class F, class Shape>
struct Reducer;

template <class Dst, class Src, class... In, class Init, class F, class Shape>
struct Reducer<Dst, Src, LeafList<In...>, Init, F, Shape> {
  static constexpr int kSharedBytes = 0;
  static constexpr int kItems = Shape::kItems;
  static constexpr int kRounds = Shape::kRounds;
  static constexpr int kWarps = Shape::kWarps;
  using Value = Cell<typename Src::Value>;
  using AllGroups = Groups<kItems, In...>;

  Dst dst;
  Index dst_length;
  Src src;
  const char* leaf_data[sizeof...(In) + 1];  // The first element of each vectorized leaf, and then a null.
  Init init;
  F f;
  Faults* faults;

  DEVICE Combiner<F> combiner() const { return {f, faults}; }

  // The whole block calls this. Thread 0 then calls use(sums, count), with the sums of the warps that had any elements.
  template <class Use>
  DEVICE void reduce_by_block(Interval interval, Use use) const {
    __shared__ Value sums[kWarps];
    constexpr int kGrain = kItems * kWarpSize;
    const Index share = Address(interval.end - interval.begin + kWarps * kGrain - 1) / (kWarps * kGrain) * kGrain;
    const Index begin = min(interval.begin + warp_id() * share, interval.end);
    Value sum{};
    reduce_by_warp(sum, {begin, min(begin + share, interval.end)});
    if (lane_id() == 0) sums[warp_id()] = sum;
    int count = __syncthreads_count(lane_id() == 0 && begin < interval.end);
    if (threadIdx.x == 0) use(sums, count);
  }

  // Writes element i of dst, if it has one, from the init and some sums.
  DEVICE void finish(Index i, const Value* sums, int count) const {
    const auto op = combiner();
    Value total;
    if constexpr (kPresent<Init>) load_cell(total, init, 0, faults);
    else total = sums[0];
#pragma unroll
    for (int next = !kPresent<Init>; next < kWarps; ++next)
      if (next < count) op(total, total, sums[next]);
    if (i < dst_length) store_cell(dst, i, total, faults);
  }

  // Lane 0 gets the sum, unless the interval is empty.
  DEVICE void reduce_by_warp(Value& sum, Interval interval) const {
    const auto op = combiner();
    const Index groups = Address(interval.end - interval.begin) / kItems;
    const int rest = int(interval.end - interval.begin - groups * kItems);
    Value last{};
    if (lane_id() < rest) load_cell(last, src, interval.end - rest + lane_id(), faults);
    constexpr Index kAtOnce = kRounds * kWarpSize;
    for (Index done = 0; done < groups; done += kAtOnce) {
      const Index begin = interval.begin + done * kItems;
      if (Shape::kSpecializes && done + kAtOnce <= groups) add_groups(sum, done == 0, begin, kAtOnce, op);
      else add_groups(sum, done == 0, begin, int(min(groups - done, kAtOnce)), op);
    }
    if (rest == 0) return;
    reduce_warp(last, rest, op);
    if (groups == 0) sum = last;
    else if (lane_id() == 0) op(sum, sum, last);
  }

  // A warp adds `count` groups, from element `begin` on, to lane 0's sum.
  DEVICE void add_groups(Value& sum, bool is_first, Index begin, int count, Combiner<F> op) const {
    AllGroups held[kRounds];
    Value parts[kRounds] = {};
    auto each_round = [&](auto step) {
#pragma unroll
      for (int round = 0; round < kRounds; ++round)
        if (int group = round * kWarpSize + lane_id(); group < count)
          step(held[round], parts[round], begin + group * kItems);
    };

    // Load the groups, sum each, and then sum across the warp.
    each_round([&](AllGroups& mine, Value&, Index at) {
      (mine.template of<In>().place(leaf_data[In::kNumber] + at * sizeof(typename In::Value)), ...);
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

// A block writes the sum of share i of the n elements. The last share may be short.
template <class Dst, class Src, class Inputs, class Init, class F, class Shape>
struct ShareReducer : Reducer<Dst, Src, Inputs, Init, F, Shape> {
  Index share, n;

  DEVICE void reduce(Index i) const {
    this->reduce_by_block({i * share, min(n, (i + 1) * share)},
                          [&](const auto* sums, int count) { this->finish(i, sums, count); });
  }
};

// Each block reduces a share. If there are several, the last to end reduces their sums. Both stages are ShareReducers.
template <class Shares, class Sums>
struct Reduce {
  static constexpr int kSharedBytes = 0;
  Shares shares;
  Sums sums;

  DEVICE void run() const {
    shares.reduce(blockIdx.x);
    if constexpr (kPresent<Sums>)
      if (shares.faults->is_last_to_arrive(gridDim.x)) sums.reduce(0);
  }
};

}  // namespace warpvec
