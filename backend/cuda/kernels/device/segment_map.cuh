// The first step of a segmented sort: finding where the segments lie among the tiles. MapSegments is the only kernel of
// the sort that reads the offsets.
#pragma once

#include "range/ranges.cuh"
#include "warp/lanes.cuh"

namespace warpvec {

struct alignas(16) Segment {
  Index begin, end;
};

// Tile t starts at its border, t * pitch, unless a segment straddles that. A segment of up to `slack` elements is never
// divided: all of it goes to the tile in which it ends. A longer one is divided into runs at the multiples of
// kRunLength, and then takes part in as many merge passes as it needs. Each pass doubles the runs' length up to
// `levels_per_pass` times.
//
// All the memory that the map points to starts at zero.
template <int pitch, int slack, int levels_per_pass>
struct SegmentMap {
  static constexpr int kPitch = pitch;
  static constexpr int kFanIn = 1 << levels_per_pass;
  static constexpr int kTilesPerRun = slack > pitch ? slack / pitch : 1;
  static constexpr int kRunLength = kTilesPerRun * pitch;

  struct Summary {
    Segment covered;   // From the first offset to the last.
    unsigned passes;   // The most passes that any segment needs.
    unsigned invalid;  // Not zero if the offsets are bad.
  };
  Summary* summary;
  Segment* straddling;  // For each border and one more, the segment with elements on both sides, or an empty one.
  unsigned* heads;      // A bit for each element, set if it begins a segment.
  Index tiles;

  static DEVICE bool is_divided(Segment s) { return s.end - s.begin > slack; }
  static DEVICE int levels(Segment s) {
    return is_divided(s) ? 64 - __clzll((s.end - 1) / kRunLength - s.begin / kRunLength) : 0;
  }
  static DEVICE int passes(Segment s) { return (levels(s) + levels_per_pass - 1) / levels_per_pass; }

  // Returns where a tile starts, given the segment that straddles its border.
  static DEVICE Index tile_begin(Index tile, Segment s) {
    if (s.end == 0) return tile * pitch;
    return is_divided(s) ? max(s.begin, tile / kTilesPerRun * kRunLength) : s.begin;
  }

  // Returns the head flags of the 32 elements from the i-th on. It may read one word past the last element's.
  DEVICE unsigned heads_from(Index i) const { return __funnelshift_r(heads[i >> 5], heads[(i >> 5) + 1], unsigned(i)); }
};

// Checks the offsets and fills in the map, with a thread for each offset.
template <class Offsets, class Map>
struct MapSegments {
  static constexpr int kSharedBytes = 0;
  Offsets offsets;
  Map map;
  Index segments, n;
  // How many chunks of the map to zero first. A grid of one block does that itself, which saves a launch.
  Index dirty_chunks;
  Faults* faults;

  DEVICE void run() const {
    Index i = min(Index(blockIdx.x) * blockDim.x + threadIdx.x, segments);  // Spare lanes repeat the last offset.
    go::Fault fault;
    Segment own{Index(offsets.load(fault, i)), 0};
    if (!fault.site) own.end = i < segments ? Index(offsets.load(fault, i + 1)) : own.begin;
    if (!fault.site && !(0 <= own.begin && own.begin <= own.end && own.end <= n)) fault.site = kBadOffsetsSite;
    faults->report(fault);
    for (int chunk = threadIdx.x; chunk < dirty_chunks; chunk += blockDim.x) ((uint4*)map.summary)[chunk] = uint4{};
    __syncthreads();
    if (__any_sync(kAllLanes, fault.site)) {
      if (lane_id() == 0) atomicOr(&map.summary->invalid, 1);
      return;
    }

    if (i == 0) map.summary->covered.begin = own.begin;
    if (i == segments) map.summary->covered.end = own.end;
    set_head_flag(own);
    record_borders(own);
  }

  // Lanes whose flags share a word are adjacent, and the first of them sets them all.
  DEVICE void set_head_flag(Segment own) const {
    Index word = own.begin >> 5;
    unsigned bits = unsigned(own.begin < own.end) << (own.begin & 31);
    unsigned leaders = __ballot_sync(kAllLanes, shuffle(word, lane_id() - 1) != word) | 1;
    int followers = lowest_bit((leaders >> 1 | 1u << 31) >> lane_id());
#pragma unroll
    for (int distance = 1; distance < kWarpSize; distance *= 2) {
      unsigned later = __shfl_down_sync(kAllLanes, bits, distance);
      if (distance <= followers) bits |= later;
    }
    if (bits && leaders >> lane_id() & 1) atomicOr(&map.heads[word], bits);
  }

  // Enters a segment at each border that it straddles. There may be any number, so the warp shares all but the first
  // few.
  DEVICE void record_borders(Segment own) const {
    constexpr int kFew = 16;
    if (unsigned passes = Map::passes(own); passes > 0 && passes > *(volatile unsigned*)&map.summary->passes)
      atomicMax(&map.summary->passes, passes);
    Index first = own.begin / Map::kPitch + 1;
    Index rest = first + kFew;
    for (Index t = first; t < rest && t * Map::kPitch < own.end; ++t) map.straddling[t] = own;

    unsigned longer = __ballot_sync(kAllLanes, rest * Map::kPitch < own.end);
    // With bad offsets, every warp could have to write every border.
    if (!longer || __any_sync(kAllLanes, *(volatile unsigned*)&map.summary->invalid)) return;
    for (; longer; longer &= longer - 1) {
      Segment s = shuffle(own, lowest_bit(longer));
      for (Index t = shuffle(rest, lowest_bit(longer)) + lane_id(); t * Map::kPitch < s.end; t += kWarpSize)
        map.straddling[t] = s;
    }
  }
};

}  // namespace warpvec
