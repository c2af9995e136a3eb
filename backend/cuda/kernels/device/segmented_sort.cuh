// SegmentedSort, which is stable. After MapSegments, SortSegmentTiles sorts all that lies within each tile. Passes then
// merge the runs of the segments that were divided among tiles, as in a merge sort.
//
// The host does not see the offsets, so it launches the passes that one segment as long as the range would need.
// A segment takes part in as many of the last ones as it needs, and a pass that none needs ends at once.
#pragma once

#include "block/merge_tile.cuh"
#include "block/segmented_sort.cuh"
#include "device/segment_map.cuh"

namespace warpvec {

// Segments that lie whole in a tile go to `out`, which may be `in`. A run of a divided segment goes to the ping-pong
// buffer that its first pass will read: `odd` if the segment has an odd number of passes, and otherwise `even`.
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

    int count = int(end - begin);
    int own = threadIdx.x * Shape::kItems;
    // Positions [0, head) and [tail, count) are runs of divided segments.
    int head = Map::is_divided(left) ? int(min(left.end, end) - begin) : 0;
    int head_passes = Map::passes(left);
    int tail = Map::is_divided(right) ? max(int(max(right.begin, begin) - begin), head) : count;
    int tail_passes = Map::passes(right);
    unsigned heads = own < count ? map.heads_from(begin + own) : 0;

    auto tile = this->wave.template open_tile<Shape, T>();
    auto input = this->load_tile(tile, begin, count);
    auto sorted = this->output_for(tile, begin);
    sort_segments<Shape, Handle<T>>(sorted, input, count, heads, this->handle_order());
    this->store_output(begin + head, sorted + head, tail - head);
    store_run(head_passes, begin, sorted, head);
    store_run(tail_passes, begin + tail, sorted + tail, count - tail);
  }

  template <class Ptr>
  DEVICE void store_run(int passes, Index begin, Ptr sorted, int count) const {
    if (passes % 2 == 1) this->store(odd, begin, sorted, count);
    else this->store(even, begin, sorted, count);
  }
};

// One merge pass. Its tiles have the same bounds as the runs that SortSegmentTiles makes.
template <class Map>
struct SegmentPass {
  Map map;
  Index later;  // How many passes follow.

  DEVICE Index tiles() const { return (map.tiles + Map::kTilesPerRun - 1) / Map::kTilesPerRun; }
  DEVICE Segment straddling(Index tile) const { return map.straddling[min(tile * Map::kTilesPerRun, map.tiles)]; }
  DEVICE bool is_needed() const { return !map.summary->invalid && map.summary->passes > later; }
  DEVICE bool includes(Segment s) const { return Map::passes(s) > later; }

  // Returns the place of the part of a tile that lies in a segment that this pass includes.
  DEVICE TilePlace place(Index tile, Segment s, int& fan_in) const {
    int levels = Map::levels(s);
    int passes = Map::passes(s);
    int earlier = passes - 1 - int(later);
    // The segment's levels are spread evenly over its passes.
    int before = levels * earlier / passes;
    int after = levels * (earlier + 1) / passes;
    fan_in = 1 << (after - before);

    Index first_tile = s.begin / Map::kRunLength;
    Index origin = (first_tile + ((tile - first_tile) >> after << after)) * Map::kRunLength;
    Index group_end = min(origin + (Index(Map::kRunLength) << after), s.end);
    Index begin = max(tile * Map::kRunLength, s.begin);
    int count = int(min((tile + 1) * Map::kRunLength, s.end) - begin);
    return {origin, Index(Map::kRunLength) << before, max(origin, s.begin), group_end, begin, count};
  }
};

// Each thread writes one partitions[border * Map::kFanIn + run], for the borders that lie in included segments.
template <class In, class F, class Map>
struct PartitionSegments {
  static constexpr int kSharedBytes = 0;
  In in;
  F less;
  Faults* faults;
  SegmentPass<Map> pass;
  Index* partitions;

  DEVICE void run() const {
    if (!pass.is_needed()) return;
    Index id = Index(blockIdx.x) * blockDim.x + threadIdx.x;
    Index border = id / Map::kFanIn;
    int run = threadIdx.x % Map::kFanIn;
    int fan_in = 0;
    Segment s = pass.straddling(border);
    TilePlace place = pass.includes(s) ? pass.place(border, s, fan_in) : TilePlace{};

    Index longest = place.run_length;
    for (int distance = Map::kFanIn; distance < kWarpSize; distance *= 2)
      longest = max(longest, shuffle_xor(longest, distance));
    Index partition = partition_many_runs<Map::kFanIn>(in, place.run_begin(run), place.run_size(run), longest,
                                                       place.rank(), Order<F>{less, faults});
    if (run < fan_in) partitions[id] = partition;
  }
};

// A tile has up to two parts to merge: one in the segment that straddles its border, and one in a segment that begins
// within it and straddles the next border. A block takes many parts, since most have nothing to do and a block for each
// would be slow.
template <class Out, class In, class F, class Shape, class Map, bool prepartitioned>
struct MergeSegments : TileKernel<Out, In, F, Shape> {
  SegmentPass<Map> pass;
  const Index* partitions;

  DEVICE void run() const {
    if (!pass.is_needed()) return;
    const unsigned tiles = pass.tiles();
#pragma unroll 1
    for (unsigned part = blockIdx.x, phase = 0; part < 2 * tiles; part += gridDim.x) {
      bool begins = part >= tiles;
      Index tile = begins ? part - tiles : part;
      Segment s = pass.straddling(tile + begins);
      if (!pass.includes(s) || (begins && s.begin < tile * Map::kRunLength)) continue;

      int fan_in;
      TilePlace place = pass.place(tile, s, fan_in);
      if constexpr (prepartitioned)
        this->merge_at_partitions(place, fan_in, partitions + tile * Map::kFanIn, Map::kFanIn, phase++);
      else
        this->template partition_and_merge<Map::kFanIn>(place, fan_in, phase++);
      __syncthreads();
    }
  }
};

}  // namespace warpvec
