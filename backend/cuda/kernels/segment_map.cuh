// Where a segmented sort's segments lie among its tiles. MapSegments is the only kernel that reads the offsets.
#pragma once

#include "ranges.cuh"
#include "warp.cuh"

namespace warpvec {

struct alignas(16) Segment {
  Index begin, end;
};

// Tile t starts at its border, t * pitch, unless a segment straddles that. One of up to `slack` elements is never
// divided: it all goes to the tile in which it ends. A longer one is divided into runs at the multiples of
// kRunLength, and then takes part in as many merge passes as it needs. Each doubles the runs up to `levels_per_pass`
// times.
//
// All that it points to starts at zero. segmentMap in segmented_sort.go agrees.
template <int pitch, int slack, int levels_per_pass>
struct SegmentMap {
  static constexpr int kPitch = pitch, kFanIn = 1 << levels_per_pass;
  static constexpr int kTilesPerRun = slack > pitch ? slack / pitch : 1, kRunLength = kTilesPerRun * pitch;

  struct Summary {
    Segment covered;  // From the first offset to the last.
    unsigned passes;  // The most that a segment needs.
    unsigned invalid;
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

  // Where a tile starts, given the segment that straddles its border.
  static DEVICE Index tile_begin(Index tile, Segment s) {
    if (s.end == 0) return tile * pitch;
    return is_divided(s) ? max(s.begin, tile / kTilesPerRun * kRunLength) : s.begin;
  }

  // The head bits of the 32 elements from the i-th on.
  DEVICE unsigned heads_from(Index i) const { return __funnelshift_r(heads[i >> 5], heads[(i >> 5) + 1], unsigned(i)); }
};

// Checks the offsets and fills in the map, with a thread for each offset.
template <class Offsets, class Map>
struct MapSegments {
  static constexpr int kSharedBytes = 0;
  Offsets offsets;
  Map map;
  Index segments, n;
  Index dirty_chunks;  // Of the map. A grid of one block clears it itself, which spares a launch.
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
    mark_head(own);
    mark_borders(own);
  }

  // Lanes whose bits share a word are adjacent, and the first of them sets them all.
  DEVICE void mark_head(Segment own) const {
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

  // A segment may straddle any number of borders, so the warp shares all but the first few.
  DEVICE void mark_borders(Segment own) const {
    constexpr int kFew = 16;
    if (unsigned passes = Map::passes(own); passes > 0 && passes > *(volatile unsigned*)&map.summary->passes)
      atomicMax(&map.summary->passes, passes);
    Index first = own.begin / Map::kPitch + 1, rest = first + kFew;
    for (Index t = first; t < rest && t * Map::kPitch < own.end; ++t) map.straddling[t] = own;

    unsigned longer = __ballot_sync(kAllLanes, rest * Map::kPitch < own.end);
    // Bad offsets could have every warp mark every border.
    if (!longer || __any_sync(kAllLanes, *(volatile unsigned*)&map.summary->invalid)) return;
    for (; longer; longer &= longer - 1) {
      Segment s = shuffle(own, lowest_bit(longer));
      for (Index t = shuffle(rest, lowest_bit(longer)) + lane_id(); t * Map::kPitch < s.end; t += kWarpSize)
        map.straddling[t] = s;
    }
  }
};

}  // namespace warpvec
