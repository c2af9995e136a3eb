// An adapter for operators that are too long to be repeated in a kernel.
#pragma once

#include "base/core.cuh"

namespace warpvec {

template <class T>
constexpr bool kVoid = false;
template <>
constexpr bool kVoid<void> = true;

// An operator that is called, and not inlined. Small arguments, the result and the fault travel in registers.
template <class F, bool can_fault>
struct Outlined : F {
  template <class T>
  using Passed = Choose<kWide<T>, const T&, T>;
  template <class Result>
  struct Outcome {
    Result result;
    unsigned site;
  };

  template <class... Arguments>
  DEVICE auto operator()(go::Fault& fault, const Arguments&... arguments) const {
    using Result = decltype(F::operator()(fault, arguments...));
    if constexpr (kVoid<Result>) {
      fault.site = call_for_effect<Arguments...>(arguments...);
    } else {
      const Outcome<Result> outcome = call<Result, Arguments...>(arguments...);
      if (can_fault) fault.site = outcome.site;
      return outcome.result;
    }
  }

  template <class Result, class... Arguments>
  __device__ __noinline__ Outcome<Result> call(Passed<Arguments>... arguments) const {
    go::Fault fault;
    return {F::operator()(fault, arguments...), fault.site};
  }

  template <class... Arguments>
  __device__ __noinline__ unsigned call_for_effect(Passed<Arguments>... arguments) const {
    go::Fault fault;
    F::operator()(fault, arguments...);
    return fault.site;
  }
};

}  // namespace warpvec
