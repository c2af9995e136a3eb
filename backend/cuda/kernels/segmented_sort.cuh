// The kernels of a stable segmented sort. After MapSegments, SortSegmentTiles sorts all that lies within each tile.
// Passes then merge the runs of the segments that were divided among tiles, as in merge_sort.cuh.
//
// The host does not see the offsets, so it launches the passes that one segment as long as the range would need.
// A segment takes part in as many of the last ones as it needs, and a pass that none needs ends at once.
#pragma once

#include "block_segments.cuh"
#include "merge_tile.cuh"
#include "segment_map.cuh"

namespace warpvec {

// `out` may be `in`. A run goes to where its segment's first pass will read it: `odd` if the segment has an odd number
// of passes, and otherwise `even`.
template <class Out, class In, class F, class Shape, class Map, class Odd, class Even>
struct SortSegmentTiles : TileKernel<Out, In, F, Shape> {
  Map map;
  Odd odd;
  Even even;

  DEVICE void run() const {
    using T = typename In::Value;
    Index t = this->wave.tile_index();
    typename Map::Summary summary = *map.summary;
    Segment left = map.straddling[t], right = map.straddling[t + 1];
    Index begin = max(Map::tile_begin(t, left), summary.covered.begin);
    Index end = min(Map::tile_begin(t + 1, right), summary.covered.end);
    if (summary.invalid || begin >= end) return;

    int count = int(end - begin), own = threadIdx.x * Shape::kItems;
    int head = Map::is_divided(left) ? int(min(left.end, end) - begin) : 0, head_passes = Map::passes(left);
    int tail = Map::is_divided(right) ? max(int(max(right.begin, begin) - begin), head) : count;
    int tail_passes = Map::passes(right);
    unsigned heads = own < count ? map.heads_from(begin + own) : 0;

    auto tile = this->wave.template open_tile<Shape, T>();
    auto input = this->load_tile(tile, begin, count), slots = slots_for<Shape>(tile, this->out, begin);
    sort_segments<Shape, T>(slots, input, count, heads, this->order());
    store_tile<Shape>(this->out, begin + head, slots + head, tail - head, this->faults);
    store_run(head_passes, begin, slots, head);
    store_run(tail_passes, begin + tail, slots + tail, count - tail);
  }

  template <class Ptr>
  DEVICE void store_run(int passes, Index begin, Ptr slots, int count) const {
    if (passes % 2 == 1) store_elements<Shape>(odd, begin, slots, count, this->faults);
    else store_elements<Shape>(even, begin, slots, count, this->faults);
  }
};

// A pass's tiles are as long as the first runs, and lie where those do.
template <class Map>
struct SegmentPass {
  Map map;
  Index later;  // How many passes follow.

  DEVICE Index tiles() const { return (map.tiles + Map::kTilesPerRun - 1) / Map::kTilesPerRun; }
  DEVICE Segment straddling(Index tile) const { return map.straddling[min(tile * Map::kTilesPerRun, map.tiles)]; }
  DEVICE bool is_needed() const { return !map.summary->invalid && map.summary->passes > later; }
  DEVICE bool includes(Segment s) const { return Map::passes(s) > later; }

  // The place of the part of a tile that lies in an included segment.
  DEVICE Place place(Index tile, Segment s, int& fan_in) const {
    int levels = Map::levels(s), passes = Map::passes(s), earlier = passes - 1 - int(later);
    int before = levels * earlier / passes, after = levels * (earlier + 1) / passes;  // Spread evenly.
    fan_in = 1 << (after - before);

    Index first_tile = s.begin / Map::kRunLength;
    Index origin = (first_tile + ((tile - first_tile) >> after << after)) * Map::kRunLength;
    Index group_end = min(origin + (Index(Map::kRunLength) << after), s.end);
    Index begin = max(tile * Map::kRunLength, s.begin);
    int count = int(min((tile + 1) * Map::kRunLength, s.end) - begin);
    return {origin, Index(Map::kRunLength) << before, max(origin, s.begin), group_end, begin, count};
  }
};

// Writes cuts[border * Map::kFanIn + run], one a thread, for the borders that lie in included segments.
template <class In, class F, class Map>
struct CutSegments {
  static constexpr int kSharedBytes = 0;
  In in;
  F less;
  Faults* faults;
  SegmentPass<Map> pass;
  Index* cuts;

  DEVICE void run() const {
    if (!pass.is_needed()) return;
    Index id = Index(blockIdx.x) * blockDim.x + threadIdx.x, border = id / Map::kFanIn;
    int run = threadIdx.x % Map::kFanIn, fan_in = 0;
    Segment s = pass.straddling(border);
    Place place = pass.includes(s) ? pass.place(border, s, fan_in) : Place{};

    Index longest = place.run_length;
    for (int distance = Map::kFanIn; distance < kWarpSize; distance *= 2)
      longest = max(longest, shuffle_xor(longest, distance));
    Index cut = select_from_many<Map::kFanIn>(in, place.run_begin(run), place.run_size(run), longest, place.rank(),
                                              Order<F>{less, faults});
    if (run < fan_in) cuts[id] = cut;
  }
};

// Each tile may have a part in the segment that straddles its border, and another in one that begins within it and
// straddles the next. A block takes many parts, since a grid with a block for each would be slow to do nothing.
template <class Out, class In, class F, class Shape, class Map, bool precut>
struct MergeSegments : TileKernel<Out, In, F, Shape> {
  SegmentPass<Map> pass;
  const Index* cuts;

  DEVICE void run() const {
    if (!pass.is_needed()) return;
    const unsigned tiles = pass.tiles();
#pragma unroll 1
    for (unsigned part = blockIdx.x, turn = 0; part < 2 * tiles; part += gridDim.x) {
      bool begins = part >= tiles;
      Index tile = begins ? part - tiles : part;
      Segment s = pass.straddling(tile + begins);
      if (!pass.includes(s) || (begins && s.begin < tile * Map::kRunLength)) continue;

      int fan_in;
      Place place = pass.place(tile, s, fan_in);
      if constexpr (precut) this->merge_at_cuts(place, fan_in, cuts + tile * Map::kFanIn, Map::kFanIn, turn++);
      else this->template cut_and_merge<Map::kFanIn>(place, fan_in, turn++);
      __syncthreads();
    }
  }
};

}  // namespace warpvec
