// SegmentedReduce of a short range, in one launch. A warp or a block takes each segment whole, and so starts at once.
//
// One block would take too long over a very long segment. So the first blocks are also sharers, which each stand at a
// point of the range, `share` elements apart. A sharer whose point lies in such a segment reduces the part from there to
// the next point, and the last sharer to end combines the parts.
#pragma once

#include "device/reduce.cuh"

namespace warpvec {

constexpr int kMaxSharers = 128;

template <class Dst, class Src, class Inputs, class Init, class F, class Shape, class AllSegments>
struct ReduceWholeSegments : Reducer<Dst, Src, Inputs, Init, F, Shape> {
  using Base = Reducer<Dst, Src, Inputs, Init, F, Shape>;
  using Value = typename Base::Value;
  using Base::faults;
  static constexpr int kWarps = Shape::kWarps;
  static constexpr int kMaxAlone = 3 * Shape::kRounds * Shape::kItems * kWarpSize;  // The longest segment for one warp.

  AllSegments segments;
  Index segments_per_block;  // At most one for each warp.
  Index sharers, share;
  // Each sharer's segment, or -1, and the sum of its part.
  Index* shared_segments;
  Value* parts;

  DEVICE void run() const {
    // The threads divide the segments among them. Unless some thread's are long together, no one segment is.
    // These stay cells, so that nothing waits for them until they are needed.
    Cell<typename decltype(segments.offsets)::Value> begin{}, end{};
    if (blockIdx.x < sharers) {
      const Index each = Address(segments.count + Shape::kThreads - 1) / Shape::kThreads;
      load_cell(begin, segments.offsets, min(threadIdx.x * each, segments.count), faults);
      load_cell(end, segments.offsets, min((threadIdx.x + 1) * each, segments.count), faults);
    }
    reduce_own_segments();
    if (blockIdx.x < sharers && __syncthreads_or(is_shared({Index(begin.get()), Index(end.get())}))) reduce_part();
  }

  DEVICE bool is_shared(Interval segment) const { return segment.end - segment.begin > 2 * share; }

  // A warp reduces its own segment if that is short, and all work together on the longer ones.
  DEVICE void reduce_own_segments() const {
    __shared__ Interval taken[kWarps];
    if (threadIdx.x == blockDim.x - 1) fetch_shares(Inputs{});
    const Index first = blockIdx.x * segments_per_block;
    const int count = int(min(segments_per_block, max(segments.count, Index(1)) - first));
    Interval own{0, 0};
    if (warp_id() < count) own = segments.interval(first + warp_id(), faults);
    const bool is_long = own.end - own.begin > (count > 1 ? kMaxAlone : 0);
    if (lane_id() == 0) taken[warp_id()] = is_long && !is_shared(own) ? own : Interval{0, 0};
    if (warp_id() < count && !is_long && !is_shared(own)) {
      Value sum{};
      this->reduce_by_warp(sum, own);
      if (lane_id() == 0) this->finish(first + warp_id(), &sum, own.begin < own.end);
    }
    if (!__syncthreads_or(is_long)) return;
    for (int i = 0; i < count; ++i)
      if (taken[i].end > 0) {
        this->reduce_by_block(taken[i], [&](const Value* sums, int warps) { this->finish(first + i, sums, warps); });
        __syncthreads();
      }
  }

  // While the blocks wait for their offsets, each prefetches an equal share of the range.
  template <class... Leaves>
  DEVICE void fetch_shares(LeafList<Leaves...>) const { (fetch_share<Leaves>(), ...); }

  template <class Leaf>
  DEVICE void fetch_share() const {
    constexpr int kSize = sizeof(typename Leaf::Value);
    constexpr int kMost = kSize <= kMaxStagedKeySize ? (32 << 10) / kSize : 0;
    const Index length = min(Index(kMost), (segments.n + gridDim.x - 1) / gridDim.x);
    const Index begin = blockIdx.x * length;
    if (begin < segments.n)
      prefetch(this->leaf_data[Leaf::kNumber] + begin * kSize, min(length, segments.n - begin) * kSize);
  }

  DEVICE void reduce_part() const {
    const Index point = blockIdx.x * share;
    auto ends_by_point = [&](Index segment) { return segments.offset(segment + 1, faults) <= point; };
    const Index segment = search_together<kWarpSize>(Index(0), segments.count, ends_by_point);
    const Interval whole = segments.interval(segment, faults);
    const bool has_part = is_shared(whole) && whole.begin <= point && point < whole.end;
    if (has_part) {
      // The segment's first sharer also takes what comes before its point.
      const Interval part{point - share < whole.begin ? whole.begin : point, min(point + share, whole.end)};
      this->reduce_by_block(part, [&](const Value* sums, int warps) {
        Value sum = sums[0];
        for (int i = 1; i < warps; ++i) this->combiner()(sum, sum, sums[i]);
        parts[blockIdx.x] = sum;
      });
    }
    if (threadIdx.x == 0) shared_segments[blockIdx.x] = has_part ? segment : -1;
    if (faults->is_last_to_arrive(sharers)) combine_parts();
  }

  // The thread of each segment's first part adds the others to it.
  DEVICE void combine_parts() const {
    __shared__ Index segment_of[kMaxSharers];
    __shared__ Value sums[kMaxSharers];
    for (int i = threadIdx.x; i < sharers; i += blockDim.x) {
      segment_of[i] = shared_segments[i];
      if (segment_of[i] >= 0) sums[i] = parts[i];
    }
    __syncthreads();
    for (int i = threadIdx.x; i < sharers; i += blockDim.x) {
      const Index segment = segment_of[i];
      if (segment < 0 || (i > 0 && segment_of[i - 1] == segment)) continue;
      Value sum = sums[i];
#pragma unroll 1
      for (int next = i + 1; next < sharers && segment_of[next] == segment; ++next) this->combiner()(sum, sum, sums[next]);
      this->finish(segment, &sum, 1);
    }
  }
};

}  // namespace warpvec
