// Comparators: adapters from the user's operator to a less-than on what a kernel sorts.
#pragma once

#include "range/ranges.cuh"

namespace warpvec {

// cmp.Less on numbers, for which NaN comes first.
template <class Word = Index>
struct Natural {
  Word unused;

  template <class T>
  DEVICE bool operator()(go::Fault&, T a, T b) const { return !(a >= b) & (b == b); }
};

// Adapts a comparator that returns a negative number, zero or a positive number.
template <class F>
struct ThreeWay {
  F compare;

  template <class T>
  DEVICE bool operator()(go::Fault& fault, const T& a, const T& b) const { return compare(fault, a, b) < 0; }
};

// Compares pairs by their keys.
template <class F>
struct OnFirst {
  F less;

  template <class T>
  DEVICE bool operator()(go::Fault& fault, const T& a, const T& b) const { return less(fault, a.First, b.First); }
};

// Compares the elements of a range at two indices.
template <class Range, class F>
struct Indirect {
  Range range;
  F less;

  DEVICE bool operator()(go::Fault& fault, Index a, Index b) const {
    if (a == b) return false;  // A search for partitions often asks this, and equal keys take the longest to compare.
    const auto& x = range.load(fault, a);
    if (fault.site) return false;
    const auto& y = range.load(fault, b);
    return !fault.site && less(fault, x, y);
  }
};

// The comparator in a kernel's arguments. A total one can neither fault nor hang nor touch memory, whatever its
// operands are, so it may be called on values that are not elements.
template <class F, bool total>
struct Comparator : F {
  static constexpr bool kTotal = total;
};

// A comparator on cells that reports its own faults. After a fault it answers false, and the sort carries on.
template <class F>
struct Order {
  static constexpr bool kTotal = F::kTotal;
  const F& less;
  Faults* faults;

  template <class T>
  DEVICE bool operator()(const Cell<T>& a, const Cell<T>& b) const {
    go::Fault fault;
    bool result = less(fault, Dense<T>::read(a), Dense<T>::read(b));
    faults->report(fault);
    return result;
  }

  template <class Range>
  DEVICE bool at(const Range& range, Index a, Index b) const {
    go::Fault fault;
    bool result = Indirect<const Range&, const F&>{range, less}(fault, a, b);
    faults->report(fault);
    return result;
  }
};

// An Order on numbers that stand for the elements of a range: their indices in it.
template <class Range, class F>
struct OrderByIndex : Order<F> {
  static constexpr bool kTotal = false;
  const Range& range;

  DEVICE bool operator()(Cell<Index> a, Cell<Index> b) const { return this->at(range, a.get(), b.get()); }
};

}  // namespace warpvec
