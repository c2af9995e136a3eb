// Sorting and merging by one block, within its tile.
#pragma once

#include "thread_sort.cuh"
#include "tile.cuh"
#include "warp.cuh"

namespace warpvec {

enum class Scope { kWarp, kBlock };

DEVICE void synchronize(Scope scope) { scope == Scope::kWarp ? __syncwarp() : __syncthreads(); }

// Merges pairs of runs, each pair lying within `scope`, into the threads' slots, which may overlap the runs.
// Each thread names its pair and the rank of its first output: 0 for the pair's first thread, then kItems more
// for each next one. Unless kClipped is set, a pair's last thread fills its spare slots with anything.
template <class Shape, class T, bool kClipped = false, class Ptr, class Less>
DEVICE void merge_level(Ptr slots, Run<Ptr> a, Run<Ptr> b, int rank, Scope scope, Less less) {
  constexpr int kItems = Shape::kItems;
  __shared__ Ptr starts[Shape::kThreads];
  int remaining = a.length + b.length - rank;
  Results<T, kItems> results;
  Ptr stop;

  synchronize(scope);
  if (remaining > 0) {
    Cursors<Ptr> at = find_merge_path<kItems>(a, b, rank, less), end{a.end(), b.end()};
    starts[threadIdx.x] = at.a;
    // The end tests are a large part of a step only when the elements are small.
    bool far_from_ends = sizeof(T) <= 4 && kItems > 17 &&
                         __all_sync(__activemask(), at.a + kItems <= end.a && at.b + kItems <= end.b);
    stop = far_from_ends ? merge_serially<false>(at, end, results, less)
                         : merge_serially<true>(at, end, results, less);
  }
  synchronize(scope);

  if (remaining > 0) {
    // The first thread starts at the runs' beginnings and the last takes all that is left. So if each thread
    // stopped where the next one started, every element was taken exactly once.
    Ptr next_start = remaining > kItems ? starts[threadIdx.x + 1] : stop;
    results.store(slots, kClipped ? remaining : kItems);
    if (stop != next_start) less.faults->report_disorder();
  }
}

// Sorts input[0, count) into slots[0, count). The two may overlap.
template <class Shape, class T, class Ptr, class Less>
DEVICE void sort_tile(Ptr slots, Ptr input, int count, Less less) {
  constexpr int kItems = Shape::kItems;
  int thread = threadIdx.x;

  // Warps do not wait for each other until a run outgrows one. Until then a gap follows each warp's
  // slots, so that reading just past a run does not race with the next warp's writes.
  auto slots_of = [&](unsigned t, int threads_per_run) {
    return slots + (t * kItems + (threads_per_run <= kWarpSize ? t / kWarpSize * kPacking<T, kItems> : 0));
  };

  sort_own_items<kItems, T>(slots_of(thread, 1), input + thread * kItems, count - thread * kItems, less);
#pragma unroll 1
  for (int width = 1; width * kItems < count; width *= 2) {  // A run fills the slots of `width` threads.
    int first = thread & -(2 * width), rest = count - first * kItems;
    Run<Ptr> a{slots_of(first, width), min(width * kItems, rest)};
    Run<Ptr> b{slots_of(first + width, width), min(width * kItems, rest - a.length)};
    Scope scope = 2 * width <= kWarpSize ? Scope::kWarp : Scope::kBlock;
    merge_level<Shape, T>(slots_of(thread, 2 * width), a, b, (thread - first) * kItems, scope, less);
  }
}

// Merges 2, 4, 8 or 16 sorted slices of any lengths, pairwise. Lives in shared memory.
//
// Nodes are numbered as in a heap: 1 is the root, and node i merges the results of 2i and 2i + 1. A level's j-th
// node starts at thread (elements before it) / kItems + j. The `+ j` leaves every node a spare thread to round
// up with, so no thread serves two nodes; in exchange a tile holds at most (kThreads - fan_in / 2) * kItems.
template <class Shape, class T>
class MergeTree {
  using Ptr = TilePtr<Cell<T>, Shape::kVirtual>;

 public:
  // For the first warp: lane i brings slice i and lays out node i.
  DEVICE void build(Ptr slots, Run<Ptr> slice, int fan_in) {
    int node = threadIdx.x, depth = highest_bit(node | 1), j = node - (1 << depth);
    int slices = fan_in >> depth, left = j * slices, right = left + slices / 2;

    int before_slice = sum_of_earlier_lanes(slice.length, fan_in);
    int begin = shuffle(before_slice, left), middle = shuffle(before_slice, right);
    int end = shuffle(before_slice + slice.length, left + slices - 1);

    Ptr a = shuffle(slice.begin, left), b = shuffle(slice.begin, right);
    if (slices > 2) {
      a = slots + first_thread(begin, 2 * j) * Shape::kItems;
      b = slots + first_thread(middle, 2 * j + 1) * Shape::kItems;
    }
    if (node < fan_in) {
      slices_[node] = slice;
      inputs_[node] = {{a, middle - begin}, {b, end - middle}};
      first_thread_[node] = first_thread(begin, j);
    }
  }

  // The rest is for the whole block, after a __syncthreads().

  DEVICE Run<Ptr> slice(int i) const { return slices_[i]; }

  // Whether the slices, one after another, are their own merge. Each warp works it out for itself.
  template <class Less>
  DEVICE bool in_order(int fan_in, Less less) const {
    int lane = lane_id();
    bool filled = lane < fan_in && slices_[lane].length > 0;
    unsigned earlier = __ballot_sync(kAllLanes, filled) & ((1u << lane) - 1);
    bool descends = filled && earlier && less(slices_[lane].begin[0], slices_[highest_bit(earlier)].end()[-1]);
    return !__any_sync(kAllLanes, descends);
  }

  // The result starts at slots[0].
  template <class Less>
  DEVICE void merge(Ptr slots, int fan_in, Less less) const {
    int thread = threadIdx.x;
    Ptr own_slots = slots + thread * Shape::kItems;
#pragma unroll 1
    for (int nodes = fan_in / 2; nodes > 0; nodes >>= 1) {
      int node = nodes;  // The level's first node; bisect for the one that this thread serves.
      for (int step = nodes >> 1; step > 0; step >>= 1)
        if (first_thread_[node + step] <= thread) node += step;
      Inputs inputs = inputs_[node];
      int rank = (thread - first_thread_[node]) * Shape::kItems;
      merge_level<Shape, T>(own_slots, inputs.a, inputs.b, rank, Scope::kBlock, less);
    }
  }

 private:
  static DEVICE int first_thread(unsigned before, int j) { return before / Shape::kItems + j; }

  struct alignas(16) Inputs {
    Run<Ptr> a, b;
  };
  Inputs inputs_[kMaxSlices];
  Run<Ptr> slices_[kMaxSlices];
  int first_thread_[kMaxSlices];
};

}  // namespace warpvec
