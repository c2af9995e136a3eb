// LowerBound and UpperBound: binary searches of one sorted range, with a thread for each needle.
//
// After its first few steps, each probe of a search reads a different sector of memory. So if there are many needles,
// BuildSearchTree first gathers the elements that will be probed into nodes, and one access then serves several steps.
#pragma once

#include "range/comparator.cuh"

namespace warpvec {

// A static B-tree of samples. The range is divided into leaves of 2^leaf_bits elements. The lowest level holds the last
// element of each whole leaf, and each level above holds the last sample of each full node below. The levels are stored
// from the top down, and each ends in a node that is not full.
template <class T, int node_bits>
struct SearchTree {
  static constexpr int kFanOut = 1 << node_bits;
  struct alignas(alignment_for(kFanOut * sizeof(T))) Node {
    Cell<T> samples[kFanOut];
  };
  Node* nodes;
  Index node_count, levels;
  Index leaf_bits, leaves;  // If there are no levels, the range is shorter than one leaf.

  static constexpr Index nodes_for(Index samples) { return (samples >> node_bits) + 1; }

  DEVICE void insert(Index leaf, const Cell<T>& last) const {
    Node* level = nodes + node_count;
    for (Index i = leaf, samples = leaves;; i >>= node_bits) {
      level -= nodes_for(samples);
      samples >>= node_bits;
      level[i >> node_bits].samples[i & (kFanOut - 1)] = last;
      if ((i + 1) & (kFanOut - 1)) return;
    }
  }

  // Returns how many leaves end in an element for which `holds` is true.
  template <class Holds>
  DEVICE Index search(Holds holds) const {
    Index passed = 0;
    const Node* level = nodes;
    for (int shift = (int(levels) - 1) * node_bits; shift >= 0; shift -= node_bits) {
      Node node = level[passed];
      Index samples = leaves >> shift;
      int filled = int(min(samples - (passed << node_bits), Index(kFanOut)));
      int count = 0;
#pragma unroll
      for (int i = 0; i < kFanOut - 1; ++i) count += i < filled && holds(node.samples[i]);
      passed = (passed << node_bits) + count;
      level += nodes_for(samples);
    }
    return passed;
  }
};

// Each thread inserts the last element of one leaf.
template <class Sorted, class Tree>
struct BuildSearchTree {
  static constexpr int kSharedBytes = 0;
  Sorted sorted;
  Tree tree;
  Faults* faults;

  DEVICE void run() const {
    Index leaf = Index(blockIdx.x) * blockDim.x + threadIdx.x;
    if (leaf >= tree.leaves) return;
    Cell<typename Sorted::Value> last;
    load_cell(last, sorted, ((leaf + 1) << tree.leaf_bits) - 1, faults);
    tree.insert(leaf, last);
  }
};

// Counts the elements that are less than each needle or, if `upper` is set, those that are not greater.
template <class Out, class I, class Needles, class F, class Sorted, class Tree, bool upper>
struct Bounds {
  static constexpr int kSharedBytes = 0;
  Out out;
  Needles needles;
  F less;
  Sorted sorted;
  Tree tree;
  Faults* faults;
  Index needle_count, n;

  DEVICE void run() const {
    Index i = Index(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i >= needle_count) return;
    go::Fault fault;
    const auto& needle = needles.load(fault, i);
    auto is_counted = [&](const auto& x) {
      return !fault.site && (upper ? !less(fault, needle, x) : less(fault, x, needle));
    };

    Index bound = 0;
    if constexpr (Tree::kFanOut > 1)
      bound = tree.search([&](const auto& cell) { return is_counted(cell.get()); }) << tree.leaf_bits;
    // The answer lies in [bound, bound + candidates).
    for (Address candidates = min(Address(n - bound) + 1, 1ull << tree.leaf_bits); candidates > 1 && !fault.site;) {
      Index half = candidates / 2;
      if (is_counted(sorted.load(fault, bound + half - 1))) bound += half;
      candidates -= half;
    }
    if (!fault.site) out.store(fault, i, I(bound));
    faults->report(fault);
  }
};

}  // namespace warpvec
