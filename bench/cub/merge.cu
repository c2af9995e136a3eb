#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/set_operations.h>

#include <cub/device/device_merge.cuh>
#include <cub/device/device_merge_sort.cuh>

#include "peer.cuh"

namespace {

template <class T>
__global__ void mask(T* keys, int n, T bits) {
  if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n) keys[i] &= bits;
}

// As in ../merge.go: random keys below about 2n, so that many are equal.
template <class T>
struct Keys : Array<T> {
  Keys(int n, int seed) : Array<T>(n) {
    this->fill(seed);
    mask<<<(n + 255) / 256, 256>>>(this->data, n, T((uint64_t(1) << (64 - __builtin_clzll(2 * int64_t(n) - 1))) - 1));
  }
};

template <class T>
struct Sorted : Keys<T> {
  Sorted(int n, int seed) : Keys<T>(n, seed) {
    size_t bytes = 0;
    check(cub::DeviceMergeSort::SortKeys(nullptr, bytes, this->data, n, Less{}));
    Array<char> scratch(bytes);
    check(cub::DeviceMergeSort::SortKeys(scratch.data, bytes, this->data, n, Less{}));
  }
};

// Keeps Thrust's scratch from call to call, so that it is allocated off the clock.
struct KeptScratch {
  using value_type = char;
  std::map<std::ptrdiff_t, Array<char>> by_size;

  char* allocate(std::ptrdiff_t size) { return by_size.try_emplace(size, size).first->second.data; }
  void deallocate(char*, size_t) {}
};

template <class T>
Result merge(int n) {
  Sorted<T> a(n / 2, 1), b(n / 2, 2);
  Array<T> out(n);
  Times time = time_with_scratch([&](void* scratch, size_t& bytes) {
    return cub::DeviceMerge::MergeKeys(scratch, bytes, a.data, n / 2, b.data, n / 2, out.data, Less{});
  });
  return {time, checksum(out.data, n)};
}

template <class T>
Result merge_pairs(int n) {
  Sorted<T> a(n / 2, 1), b(n / 2, 2);
  Array<T> a_values(n / 2), b_values(n / 2), keys(n), values(n);
  a_values.fill(3);
  b_values.fill(4);
  Times time = time_with_scratch([&](void* scratch, size_t& bytes) {
    return cub::DeviceMerge::MergePairs(scratch, bytes, a.data, a_values.data, n / 2, b.data, b_values.data, n / 2,
                                        keys.data, values.data, Less{});
  });
  return {time, checksum(keys.data, n)};  // CUB does not promise an order for equal keys.
}

template <class T, class Operation>
void add_set(const std::string& name, Operation operation) {
  cells[name] = [=](int n) -> Result {
    Sorted<T> a(n / 2, 1), b(n / 2, 2);
    Array<T> out(n);
    KeptScratch scratch;
    T* end;
    Times time = measure([] {}, [&] {
      end = operation(thrust::cuda::par(scratch), a.data, a.data + a.n, b.data, b.data + b.n, out.data, Less{});
      return cudaSuccess;
    });
    return {time, checksum(out.data, int(end - out.data))};
  };
}

template <class T>
Result lower_bound(int n) {
  Sorted<T> sorted(n, 1);
  Keys<T> needles(n, 2);
  Array<int32_t> out(n);
  Times time = measure([] {}, [&] {
    thrust::lower_bound(thrust::cuda::par_nosync, sorted.data, sorted.data + n, needles.data, needles.data + n,
                        out.data, Less{});
    return cudaSuccess;
  });
  return {time, checksum(out.data, n)};
}

template <class T>
void add_all(const std::string& type) {
  cells["merge/" + type] = merge<T>;
  cells["merge-pairs/" + type] = merge_pairs<T>;
  cells["lower-bound/" + type] = lower_bound<T>;
  add_set<T>("set-union/" + type, [](auto... all) { return thrust::set_union(all...); });
  add_set<T>("set-intersection/" + type, [](auto... all) { return thrust::set_intersection(all...); });
}

const bool added = [] {
  add_all<int32_t>("int32");
  add_all<int64_t>("int64");
  return true;
}();

}  // namespace
