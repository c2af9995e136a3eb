// Merge sort and multiway merge by one block, within its tile.
#pragma once

#include "block/tile.cuh"
#include "thread/sort.cuh"
#include "warp/lanes.cuh"

namespace warpvec {

// The threads that must wait for each other.
enum class Scope { kWarp, kBlock };

DEVICE void synchronize(Scope scope) { scope == Scope::kWarp ? __syncwarp() : __syncthreads(); }

// Merges pairs of runs, each of which is shared by threads within one `scope`. A thread passes its pair and the rank of
// its first result: 0 for the pair's first thread, and kItems more for each next one. It writes its results at
// `output`, which may overlap the runs. Unless kClipped is set, a pair's last thread writes all kItems positions, and
// those past the end of the merge get arbitrary values.
template <class Shape, class T, bool kClipped = false, class Ptr, class Less>
DEVICE void merge_level(Ptr output, Run<Ptr> a, Run<Ptr> b, int rank, Scope scope, Less less) {
  constexpr int kItems = Shape::kItems;
  __shared__ Ptr starts[Shape::kThreads];
  int remaining = a.length + b.length - rank;
  Results<T, kItems> results;
  Ptr stop;

  synchronize(scope);
  if (remaining > 0) {
    Cursors<Ptr> at = find_merge_path<kItems>(a, b, rank, less);
    Cursors<Ptr> end{a.end(), b.end()};
    starts[threadIdx.x] = at.a;
    // Testing for the runs' ends is a large part of a step only when the elements are small.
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
    results.store(output, kClipped ? remaining : kItems);
    if (stop != next_start) less.faults->report_disorder();
  }
}

// Sorts input[0, count) into output[0, count). The two may overlap.
template <class Shape, class T, class Ptr, class Less>
DEVICE void sort_tile(Ptr output, Ptr input, int count, Less less) {
  constexpr int kItems = Shape::kItems;
  int thread = threadIdx.x;

  // Warps do not wait for each other until a run is longer than one warp's items. Until then a gap follows each warp's
  // items, so that reading just past a run does not race with the next warp's writes.
  auto items_of = [&](unsigned t, int threads_per_run) {
    return output + (t * kItems + (threads_per_run <= kWarpSize ? t / kWarpSize * kPacking<T, kItems> : 0));
  };

  sort_own_items<kItems, T>(items_of(thread, 1), input + thread * kItems, count - thread * kItems, less);
#pragma unroll 1
  for (int width = 1; width * kItems < count; width *= 2) {  // A run is the items of `width` threads.
    int first = thread & -(2 * width);
    int rest = count - first * kItems;
    Run<Ptr> a{items_of(first, width), min(width * kItems, rest)};
    Run<Ptr> b{items_of(first + width, width), min(width * kItems, rest - a.length)};
    Scope scope = 2 * width <= kWarpSize ? Scope::kWarp : Scope::kBlock;
    merge_level<Shape, T>(items_of(thread, 2 * width), a, b, (thread - first) * kItems, scope, less);
  }
}

// Merges 2, 4, 8 or 16 sorted slices of any lengths, by a tree of two-way merges. It must lie in shared memory.
//
// Nodes are numbered as in a heap: 1 is the root, and node i merges the results of 2i and 2i + 1. A level's j-th
// node starts at thread (elements before it) / kItems + j. The `+ j` leaves every node a spare thread to round
// up with, so no thread serves two nodes; in exchange a tile holds at most (kThreads - fan_in / 2) * kItems.
template <class Shape, class T>
class MergeTree {
  using Ptr = TilePtr<Cell<T>, Shape::kVirtual>;

 public:
  // The first warp calls this. Lane i passes slice i, and works out the inputs of node i.
  DEVICE void build(Ptr output, Run<Ptr> slice, int fan_in) {
    int node = threadIdx.x;
    int depth = highest_bit(node | 1);
    int j = node - (1 << depth);
    // The node merges `slices` slices from slice `left` on. Its second input starts at slice `right`.
    int slices = fan_in >> depth;
    int left = j * slices;
    int right = left + slices / 2;

    int before_slice = sum_of_earlier_lanes(slice.length, fan_in);
    int begin = shuffle(before_slice, left);
    int middle = shuffle(before_slice, right);
    int end = shuffle(before_slice + slice.length, left + slices - 1);

    Ptr a = shuffle(slice.begin, left), b = shuffle(slice.begin, right);
    if (slices > 2) {
      a = output + first_thread(begin, 2 * j) * Shape::kItems;
      b = output + first_thread(middle, 2 * j + 1) * Shape::kItems;
    }
    if (node < fan_in) {
      slices_[node] = slice;
      inputs_[node] = {{a, middle - begin}, {b, end - middle}};
      first_thread_[node] = first_thread(begin, j);
    }
  }

  // The whole block calls the rest, after a __syncthreads().

  DEVICE Run<Ptr> slice(int i) const { return slices_[i]; }

  // Reports whether the slices, one after another, are already sorted. Each warp works that out for itself.
  template <class Less>
  DEVICE bool in_order(int fan_in, Less less) const {
    int lane = lane_id();
    bool filled = lane < fan_in && slices_[lane].length > 0;
    unsigned earlier = __ballot_sync(kAllLanes, filled) & ((1u << lane) - 1);
    bool descends = filled && earlier && less(slices_[lane].begin[0], slices_[highest_bit(earlier)].end()[-1]);
    return !__any_sync(kAllLanes, descends);
  }

  // Merges the slices, one level of the tree at a time. The result starts at output[0].
  template <class Less>
  DEVICE void merge(Ptr output, int fan_in, Less less) const {
    int thread = threadIdx.x;
    Ptr own_output = output + thread * Shape::kItems;
#pragma unroll 1
    for (int nodes = fan_in / 2; nodes > 0; nodes >>= 1) {
      int node = nodes;  // Bisect, from the level's first node on, for the one that this thread serves.
      for (int step = nodes >> 1; step > 0; step >>= 1)
        if (first_thread_[node + step] <= thread) node += step;
      Inputs inputs = inputs_[node];
      int rank = (thread - first_thread_[node]) * Shape::kItems;
      merge_level<Shape, T>(own_output, inputs.a, inputs.b, rank, Scope::kBlock, less);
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
