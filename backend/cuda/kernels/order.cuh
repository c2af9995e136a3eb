// Comparators: the user's operator, adapted to what a kernel sorts.
#pragma once

#include "ranges.cuh"

namespace warpvec {

// cmp.Less on numbers: NaN comes first.
template <class Word = Index>
struct Natural {
  Word unused;

  template <class T>
  DEVICE bool operator()(go::Fault&, T a, T b) const { return !(a >= b) & (b == b); }
};

template <class F>
struct ThreeWay {
  F compare;

  template <class T>
  DEVICE bool operator()(go::Fault& fault, const T& a, const T& b) const { return compare(fault, a, b) < 0; }
};

template <class F>
struct OnFirst {
  F less;

  template <class T>
  DEVICE bool operator()(go::Fault& fault, const T& a, const T& b) const { return less(fault, a.First, b.First); }
};

// Compares the elements of a range at two indices.
template <class Range, class F>
struct Through {
  Range range;
  F less;

  DEVICE bool operator()(go::Fault& fault, Index a, Index b) const {
    const auto& x = range.load(fault, a);
    if (fault.site) return false;
    const auto& y = range.load(fault, b);
    return !fault.site && less(fault, x, y);
  }
};

// What a kernel is given. A total comparator can neither fault nor hang nor touch memory, whatever it is asked.
template <class F, bool total>
struct Comparator : F {
  static constexpr bool kTotal = total;
};

// A comparator on cells that reports its own faults. One that faults answers false, and the sort carries on.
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
    bool result = Through<const Range&, const F&>{range, less}(fault, a, b);
    faults->report(fault);
    return result;
  }
};

}  // namespace warpvec
