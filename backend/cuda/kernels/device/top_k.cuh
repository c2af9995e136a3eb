// TopK: narrows the search for the first k elements of a stable sort, whatever the input's order or ties.
//
// The input is divided into groups, which are sorted stably by their minima. An element of any but the first k groups
// comes after those groups' k minima, so only the first k groups need to be gathered and sorted. The host knows every
// length beforehand.
#pragma once

#include "block/unordered.cuh"
#include "range/comparator.cuh"

namespace warpvec {

// A team of threads writes each group's number and a least element. It does not matter which of several, since they
// compare alike.
template <class Src, class F, int team>
struct GroupMinima {
  static constexpr int kSharedBytes = 0;
  using T = typename Src::Value;
  Src src;
  F less;
  Faults* faults;
  Index groups, group_length;
  Cell<T>* minima;
  unsigned* numbers;

  DEVICE void run() const {
    Index id = (Index(blockIdx.x) * blockDim.x + threadIdx.x) / team;
    Index group = min(id, groups - 1);  // Whole warps must shuffle, so spare teams repeat the last group.
    bool writes = id == group && threadIdx.x % team == 0;
    if (writes) numbers[group] = unsigned(group);
    Order<F> order{less, faults};
    Index begin = group * group_length;

    if constexpr (kWide<T>) {  // Wide elements are compared where they lie.
      static_assert(team == 1, "wide elements cannot be shuffled");
      Index least = begin;
      for (Index i = begin + 1; i < begin + group_length; ++i)
        if (order.at(src, i, least)) least = i;
      if (writes) load_cell(minima[group], src, least, faults);
    } else {
      Cell<T> minimum;
      load_cell(minimum, src, begin, faults);
      auto offer = [&](const Cell<T>& cell) {
        if (order(cell, minimum)) minimum = cell;
      };
      visit_unordered<team>(src, begin, int(group_length), threadIdx.x % team, faults, offer);
#pragma unroll
      for (int half = team / 2; half > 0; half /= 2) offer(shuffle_xor(minimum, half));
      if (writes) minima[group] = minimum;
    }
  }
};

// Copies the k chosen groups, and then the elements after the last whole group, with a thread for each element.
template <class Src>
struct GatherGroups {
  static constexpr int kSharedBytes = 0;
  Src src;
  Faults* faults;
  Index groups, group_length, k, n;
  const unsigned* chosen;
  Cell<typename Src::Value>* gathered;

  DEVICE void run() const {
    Index i = Index(blockIdx.x) * blockDim.x + threadIdx.x;
    Index nth = i >> lowest_bit(unsigned(group_length));
    if (i >= n) return;
    Index group = nth < k ? chosen[nth] : groups;
    load_cell(gathered[i], src, group * group_length + (i & (group_length - 1)), faults);
  }
};

}  // namespace warpvec
