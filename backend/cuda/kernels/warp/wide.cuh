// A warp's loads and stores of wide elements that lie far apart. If each lane moved its own, every access would touch 32
// cache lines. So the elements pass through shared memory, a row for each, and adjacent lanes move adjacent parts.
#pragma once

#include "range/ranges.cuh"
#include "warp/lanes.cuh"

namespace warpvec {

template <class Range, class T>
constexpr bool kMovesTogether = kDense<Range> && sizeof(T) <= kMaxUnrolledBytes;

// The most chunks that an element can overlap.
template <class T>
constexpr unsigned kRowChunks = (sizeof(T) + 2 * kChunk - alignment_for(sizeof(T)) - 1) / kChunk;

// Returns the warp's rows, in a block of kThreads. An odd pitch puts the lanes in different banks.
template <int kThreads, class T>
DEVICE auto warp_rows() {
  __shared__ uint4 rows[kThreads][kRowChunks<T> | 1];
  return rows + warp_id() * kWarpSize;
}

// Each lane gets a copy of range[i], unless i is n or more. A lane's i is `stride` more than the one before's. All lanes
// call this. The copy lasts until the next call of this or store_together.
template <int kThreads, class T>
DEVICE const Cell<T>& load_together(Dense<T> range, Index i, int stride, Index n) {
  constexpr unsigned kChunks = kRowChunks<T>;
  constexpr Address kLead = kChunk - alignment_for(sizeof(T));
  const auto rows = warp_rows<kThreads, T>();
  const Index first = i - lane_id() * stride;
  __syncwarp();
#pragma unroll
  for (unsigned round = 0; round < kChunks; ++round) {
    const unsigned j = round * kWarpSize + lane_id(), row = j / kChunks, chunk = j % kChunks;
    const char* element = (const char*)(range.cells + first) + row * stride * unsigned(sizeof(T));
    const unsigned lead = Address(element) & kLead;
    if (first + row * stride >= n || chunk * kChunk >= lead + sizeof(T)) continue;
    const uint4* from = (const uint4*)(element - lead) + chunk;
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(unsigned(__cvta_generic_to_shared(&rows[row][chunk]))), "l"(from)
                 : "memory");
#else
    rows[row][chunk] = *from;
#endif
  }
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncwarp();
  return *(const Cell<T>*)((const char*)rows[lane_id()] + (Address(range.cells + i) & kLead));
}

// Each lane that `stores` sets range[i] = value. All lanes call this, in a block of kThreads.
template <int kThreads, class Range, class T>
DEVICE void store_together(const Range& range, Index i, const T& value, bool stores, Faults* faults) {
  if constexpr (kMovesTogether<Range, T>) {
    // Of an element that is no whole words, its lane stores the bytes before and after the aligned ones.
    constexpr bool kRagged = sizeof(T) % 4 != 0;
    using Part = Raw<kRagged ? 4 : alignment_for(sizeof(T))>;
    constexpr unsigned kParts = sizeof(T) / sizeof(Part);
    const auto parts = (Part(*)[(kParts + kRagged) | 1])warp_rows<kThreads, T>();
    __shared__ char* all_places[kThreads];
    char** places = all_places + warp_id() * kWarpSize;

    const unsigned storing = __ballot_sync(kAllLanes, stores);
    __syncwarp();
    if (stores) {
      const int row = __popc(storing & ~(kAllLanes << lane_id()));
      char* place = (char*)(range.cells + i);
      places[row] = place;
      if constexpr (kRagged) {
        Words<T>::each_unrolled([&](int j) { parts[row][j] = Words<T>::get(value, j); });
        const unsigned head = -Address(place) % 4, tail = (Address(place) + sizeof(T)) % 4;
        const char* bytes = (const char*)parts[row];
#pragma unroll
        for (int j = 0; j < 3; ++j) {
          if (j < head) place[j] = bytes[j];
          if (j < tail) place[sizeof(T) - 1 - j] = bytes[sizeof(T) - 1 - j];
        }
      } else {
        ((Cell<T>*)parts[row])->store_whole(value);
      }
    }
    __syncwarp();
    // A row takes a power of two of the lanes, so that no lane divides to find its part.
    constexpr unsigned kRowLanes = kParts > 16 ? kWarpSize : kParts > 8 ? 16 : 8;
#pragma unroll 4
    for (unsigned row = lane_id() / kRowLanes, end = __popc(storing); row < end; row += kWarpSize / kRowLanes) {
      char* place = places[row];
      const unsigned head = kRagged ? -Address(place) % 4 : 0, row_parts = (sizeof(T) - head) / sizeof(Part);
#pragma unroll
      for (unsigned first = 0; first < kParts; first += kRowLanes) {
        const unsigned part = first + lane_id() % kRowLanes;
        if (part >= row_parts) continue;
        if constexpr (kRagged) ((Part*)(place + head))[part] = __funnelshift_r(parts[row][part], parts[row][part + 1], 8 * head);
        else ((Part*)place)[part] = parts[row][part];
      }
    }
  } else if (stores) {
    go::Fault fault;
    range.store(fault, i, value);
    faults->report(fault);
  }
}

}  // namespace warpvec
