// Histograms. CountSamples adds to totals that start at zero. The destination serves as the totals if it can, and
// otherwise WriteCounts copies them there.
//
// A binning maps samples to bins. Its open(spare) returns a function from a sample to its bin, or to the bin `spare` if
// it lies in none. That function has no branch, so that the work on several samples overlaps.
#pragma once

#include "block/unordered.cuh"

namespace warpvec {

// ---- Binnings ----

// Bins of equal width for integers. bins.Integers in Go explains the arithmetic.
template <class T>
struct EvenIntegers {
  Address lo, width, whole, fraction_high, fraction_low;

  DEVICE auto open(unsigned spare) const {
    return [this, spare](T sample) {
      if constexpr (sizeof(T) <= 4) {
        unsigned offset = unsigned(sample) - unsigned(lo);
        // For such samples 64 bits of the fraction are enough.
        Address fraction = fraction_high + 1;
        Address carry = __umulhi(offset, unsigned(fraction));
        unsigned bin = offset * whole + ((offset * (fraction >> 32) + carry) >> 32);
        return offset < unsigned(width) ? bin : spare;
      } else {
        Address offset = Address(sample) - lo;
        Address middle = offset * fraction_high;
        bool carry = middle + __umul64hi(offset, fraction_low) < middle;
        unsigned bin = offset * whole + __umul64hi(offset, fraction_high) + carry;
        return offset < width ? bin : spare;
      }
    };
  }
};

// Bins of equal width for floats, as bins.Floats in Go.
template <class T>
struct EvenFloats {
  double lo, hi, shrink, origin, scale;

  DEVICE auto open(unsigned spare) const {
    return [this, spare, from = T(lo), to = T(hi)](T sample) {
      return sample >= from && sample < to ? min(unsigned((sample * shrink - origin) * scale), spare - 1) : spare;
    };
  }
};

// Bins between given edges. The inner edges form a complete search tree, with node i's children at 2i and 2i + 1, so
// that a warp's probes on one level lie close together. The outer edges are nodes 0 and kLeaves.
template <class T, int levels>
struct EdgeTree {
  static constexpr unsigned kLeaves = 1u << levels;  // At least the number of bins.
  const T* nodes;

  DEVICE auto open(unsigned spare) const {
    return [this, spare, lo = nodes[0], hi = nodes[kLeaves]](T sample) {
      unsigned node = 1;
#pragma unroll
      for (int level = 0; level < levels; ++level) node = 2 * node + (sample >= nodes[node]);
      return min(spare, (node - kLeaves) | -unsigned(!(sample >= lo) | !(sample < hi)));  // A ?: would branch.
    };
  }
};

// Fills an EdgeTree and checks the edges, with a thread for each. Unused nodes repeat the last edge, which no counted
// sample reaches, so that a search ends in a real bin even if the edges are out of order.
template <class Edges>
struct BuildEdgeTree {
  static constexpr int kSharedBytes = 0;
  using T = typename Edges::Value;
  Edges edges;
  Faults* faults;
  Index bins, leaves;
  T* nodes;

  DEVICE void run() const {
    Index i = Index(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i > leaves) return;
    Cell<T> edge, next;
    load_cell(edge, edges, min(i, bins), faults);
    load_cell(next, edges, min(i + 1, bins), faults);
    if (!(edge.get() <= next.get())) faults->report(kBadEdgesSite);
    bool outer = i == 0 || i == leaves;
    nodes[outer ? i : (leaves + i) >> __ffs(unsigned(i))] = edge.get();
  }
};

// ---- Counting ----

// A hash table of counters in shared memory, for more bins than fit there. Each entry belongs to the first bin that
// hashes to it, and other bins are counted straight in their totals.
//
// The atomics of a frequent bin would queue up there, and it may first appear when the table is full. So the last entries
// are kept for bins that have missed twice in quick succession. The whole block calls the constructor and flush.
template <class Total, int shared_bytes>
class CachedCounters {
  static constexpr int kRecent = 32, kKept = 512;
  static constexpr int kEntries = (shared_bytes / 4 - kRecent) / 2, kOpen = kEntries - kKept;

 public:
  DEVICE explicit CachedCounters(Total* totals) : totals_(totals) {
    for (int i = threadIdx.x; i < shared_bytes / 4; i += blockDim.x) owners()[i] = 0;
    __syncthreads();
  }

  DEVICE void count(unsigned bin) const {
    const unsigned hash = bin * 0x9e3779b1u, name = bin + 1;
    if (count_in(__umulhi(hash, kOpen), name, true)) return;
    const bool repeats = atomicExch(recent_misses() + __umulhi(hash, kRecent), name) == name;
    if (!count_in(kOpen + __umulhi(hash, kKept), name, repeats)) atomicAdd(totals_ + bin, Total(1));
  }

  DEVICE void flush() const {
    __syncthreads();
    for (int entry = threadIdx.x; entry < kEntries; entry += blockDim.x)
      if (unsigned owner = owners()[entry]) atomicAdd(totals_ + (owner - 1), Total(counts()[entry]));
  }

 private:
  // Counts a bin in an entry if it owns that, or if the entry is free and it may take it. Reports whether it did.
  static DEVICE bool count_in(unsigned entry, unsigned name, bool may_take) {
    const unsigned owner = atomicCAS(owners() + entry, 0u, may_take ? name : 0u);
    const bool owns = owner == name || owner == 0 && may_take;
    if (owns) atomicAdd(counts() + entry, 1u);
    return owns;
  }

  static DEVICE unsigned* owners() { return (unsigned*)dynamic_shared(); }  // Each is a bin's name, or 0 for none.
  static DEVICE unsigned* counts() { return owners() + kEntries; }
  static DEVICE unsigned* recent_misses() { return counts() + kEntries; }

  Total* totals_;
};

// What a block counts in shared memory. Go's `counted` has the same numbers.
enum Counted { kEveryBin, kFrequentBins, kByteValues };

template <class Src, class Binning, int total_bytes, int threads, int shared_bytes, int counted>
struct CountSamples {
  static constexpr int kSharedBytes = shared_bytes;
  using T = typename Src::Value;
  using Total = Unsigned<total_bytes>;
  Src src;
  Binning binning;
  Faults* faults;
  BlockShares shares;
  Index bins, copies;
  Total* totals;

  DEVICE void run() const {
    auto locate = binning.open(bins);
    auto each_sample = [&](auto visit) { shares.visit_own<threads>(src, faults, visit); };
    auto add = [&](unsigned bin, Total count) {
      if (bin < bins) atomicAdd(totals + bin, count);
    };

    if constexpr (counted == kEveryBin) {
      SharedCounters counters(bins + 1, copies);
      each_sample([&](Cell<T> sample) { counters.count(locate(sample.get())); });
      counters.drain(add);
    } else if constexpr (counted == kFrequentBins) {
      CachedCounters<Total, shared_bytes> counters(totals);
      each_sample([&](Cell<T> sample) {
        if (unsigned bin = locate(sample.get()); bin < unsigned(bins)) counters.count(bin);
      });
      counters.flush();
    } else {  // Bytes are counted by value, so that a bin is found once for each value and not for each sample.
      SharedCounters counters(256, kWarpSize);
      each_sample([&](Cell<T> sample) { counters.count(sample.word[0]); });
      counters.drain([&](int value, unsigned count) { add(locate(T(value)), count); });
    }
  }
};

// Converts the totals to I, the destination's element type, with a thread for each bin.
template <class Dst, class I, int total_bytes>
struct WriteCounts {
  static constexpr int kSharedBytes = 0;
  Dst dst;
  Faults* faults;
  Index bins;
  const Unsigned<total_bytes>* totals;

  DEVICE void run() const {
    Index bin = Index(blockIdx.x) * blockDim.x + threadIdx.x;
    if (bin >= bins) return;
    Index total = totals[bin];
    Cell<I> count;
    count.set(I(total));
    if (Index(count.get()) == total) store_cell(dst, bin, count, faults);
    else faults->report(kCountOverflowSite);
  }
};

}  // namespace warpvec
