// The kernels' form of ranges, which plan/ranges.go nests and fills in. The size of each is a multiple of 8 bytes, so
// one with nothing to hold has a member `unused`. A range has these functions:
//
//   load(fault, at)          returns a Value or a reference to one, if the range is readable
//   store(fault, at, value)  writes an element, if the range is writable
//
// `at` is an Index, or a cursor that converts to one. After a fault nothing more is called or touched.
#pragma once

#include "base/core.cuh"
#include "base/faults.cuh"
#include "base/outlined.cuh"

namespace warpvec {

// Contiguous elements in memory.
template <class T>
struct Dense {
  using Value = T;
  Cell<T>* cells;

  DEVICE decltype(auto) load(go::Fault&, Index i) const {
    if constexpr (kWide<T>) return cells[i].get_aligned();
    else return read(cells[i]);
  }
  DEVICE void store(go::Fault&, Index i, const T& value) const { cells[i].set(value); }

  static DEVICE decltype(auto) read(const Cell<T>& cell) {
    if constexpr (kWide<T>) return cell.get();
    else return Cell<T>(cell).get();  // The copy makes this one access, and not one for each field.
  }
};

template <class Range>
constexpr bool kDense = false;
template <class T>
constexpr bool kDense<Dense<T>> = true;

template <class T>
struct Strided {
  using Value = T;
  Dense<T> memory;
  Index step;

  DEVICE decltype(auto) load(go::Fault& fault, Index i) const { return memory.load(fault, i * step); }
  DEVICE void store(go::Fault& fault, Index i, const T& value) const { memory.store(fault, i * step, value); }
};

// The numbers first, first + step and so on.
template <class T, bool step_is_one = false>
struct Positions {
  using Value = T;
  Index first, step;

  DEVICE T load(go::Fault&, Index i) const { return T(first + (step_is_one ? i : i * step)); }
};

template <class T>
struct Discard {
  Index unused;

  DEVICE void store(go::Fault&, Index, const T&) const {}
};

// Calls f(index, value).
template <class F>
struct Sink {
  Positions<Index> positions;
  F f;

  template <class T>
  DEVICE void store(go::Fault& fault, Index i, const T& value) const { f(fault, positions.load(fault, i), value); }
};

// Calls f(value).
template <class F>
struct Visitor {
  F f;

  template <class T>
  DEVICE void store(go::Fault& fault, Index, const T& value) const { f(fault, value); }
};

// Ranges side by side. `apply` loads from each in turn and calls f(fault, values...).
template <class... Ranges>
struct Columns;

template <class Last>
struct Columns<Last> {
  Last head;

  template <class Result, class F, class At, class... Loaded>
  DEVICE Result apply(const F& f, go::Fault& fault, At at, const Loaded&... loaded) const {
    const auto& value = head.load(fault, at);
    if (fault.site) return Result{};
    return f(fault, loaded..., value);
  }
};

template <class Head, class Next, class... Rest>
struct Columns<Head, Next, Rest...> {
  Head head;
  Columns<Next, Rest...> tail;

  template <class Result, class F, class At, class... Loaded>
  DEVICE Result apply(const F& f, go::Fault& fault, At at, const Loaded&... loaded) const {
    const auto& value = head.load(fault, at);
    if (fault.site) return Result{};
    return tail.template apply<Result>(f, fault, at, loaded..., value);
  }
};

template <class T, class F, class... Sources>
struct Mapped {
  using Value = T;
  F f;
  Columns<Sources...> sources;

  template <class At>
  DEVICE T load(go::Fault& fault, At at) const { return sources.template apply<T>(f, fault, at); }
};

template <class F, class Destination>
struct MappedOutput {
  F f;
  Destination destination;

  template <class At, class T>
  DEVICE void store(go::Fault& fault, At at, const T& value) const {
    const auto& result = f(fault, value);
    if (!fault.site) destination.store(fault, at, result);
  }
};

// T is an iter.Pair or an iter.Triple.
template <class T, class... Ranges>
struct Zipped {
  using Value = T;
  Columns<Ranges...> columns;

  struct Join {
    template <class A, class B, class... C>
    DEVICE T operator()(go::Fault&, const A& first, const B& second, const C&... third) const {
      T tuple{};
      tuple.First = first;
      tuple.Second = second;
      if constexpr (sizeof...(Ranges) == 3) tuple.Third = (third, ...);
      return tuple;
    }
  };

  template <class At>
  DEVICE T load(go::Fault& fault, At at) const { return columns.template apply<T>(Join{}, fault, at); }

  template <class At>
  DEVICE void store(go::Fault& fault, At at, const T& tuple) const {
    columns.head.store(fault, at, tuple.First);
    if (!fault.site) columns.tail.head.store(fault, at, tuple.Second);
    if constexpr (sizeof...(Ranges) == 3)
      if (!fault.site) columns.tail.tail.head.store(fault, at, tuple.Third);
  }
};

template <class T, class Values, class Indices>
struct Permuted {
  using Value = T;
  Values values;
  Indices indices;
  Address length;  // The length of `values`. It is unsigned, so that one test finds negative indices too.

  template <class At>
  DEVICE T load(go::Fault& fault, At at) const {
    Index i = locate(fault, at);
    if (fault.site) return T{};
    return values.load(fault, i);
  }

  template <class At>
  DEVICE void store(go::Fault& fault, At at, const T& value) const {
    Index i = locate(fault, at);
    if (!fault.site) values.store(fault, i, value);
  }

  template <class At>
  DEVICE Index locate(go::Fault& fault, At at) const {
    Index i = indices.load(fault, at);
    if (!fault.site && Address(i) >= length) fault.site = kBadIndexSite;
    return i;
  }
};

// The one element of `missing` stands for the index -1.
template <class T, class Values, class Indices, class Missing>
struct PermutedOr : Permuted<T, Values, Indices> {
  Missing missing;

  template <class At>
  DEVICE T load(go::Fault& fault, At at) const {
    const Index i = this->indices.load(fault, at);
    if (!fault.site && i != -1 && Address(i) >= this->length) fault.site = kBadIndexSite;
    if (fault.site) return T{};
    if (i == -1) return missing.load(fault, 0);
    return this->values.load(fault, i);
  }
};

// Stands for a range that a call does not have.
template <class = void>
struct Absent {
  using Value = char;
  Index unused;
};

template <class Range>
constexpr bool kPresent = true;
template <>
constexpr bool kPresent<Absent<>> = false;

// These two report a fault at once, for kernels that carry on after one. A load that faults gives a zero.

template <class Range>
DEVICE void load_cell(Cell<typename Range::Value>& cell, const Range& range, Index i, Faults* faults) {
  go::Fault fault;
  if constexpr (kDense<Range>) cell = range.cells[i];
  else cell.set(range.load(fault, i));
  faults->report(fault);
}

template <class Range, class T>
DEVICE void store_cell(const Range& range, Index i, const Cell<T>& cell, Faults* faults) {
  go::Fault fault;
  range.store(fault, i, Dense<T>::read(cell));
  faults->report(fault);
}

}  // namespace warpvec
