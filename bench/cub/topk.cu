#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_topk.cuh>

#include "peer.cuh"

namespace {

// CUB offers the k smallest keys only in no particular order. They are sorted for the checksum: off the clock, unless
// `sorts` is set.
template <class T>
Result top_k(int n, int k, bool sorts) {
  Array<T> keys(n), smallest(k);
  keys.fill(1);
  auto sort = [&](void* scratch, size_t& bytes) {
    return cub::DeviceMergeSort::SortKeys(scratch, bytes, smallest.data, k, Less{});
  };
  size_t sort_bytes = 0;
  check(sort(nullptr, sort_bytes));
  Array<char> sort_scratch(sort_bytes);
  auto any_order = cuda::execution::require(cuda::execution::determinism::not_guaranteed,
                                            cuda::execution::output_ordering::unsorted);
  Times time = time_with_scratch([&](void* scratch, size_t& bytes) {
    check(cub::DeviceTopK::MinKeys(scratch, bytes, keys.data, smallest.data, n, k, any_order));
    return scratch && sorts ? sort(sort_scratch.data, sort_bytes) : cudaSuccess;
  });
  check(sort(sort_scratch.data, sort_bytes));
  return {time, checksum(smallest.data, k)};
}

template <class T>
void add_top_k(const std::string& type, int k) {
  std::string name = "top-k/" + type + "/" + std::to_string(k);
  cells[name] = [=](int n) { return top_k<T>(n, std::min(k, n), false); };
  cells[name + "/sorted"] = [=](int n) { return top_k<T>(n, std::min(k, n), true); };
}

const bool added = [] {
  add_top_k<int32_t>("int32", 100);
  add_top_k<int64_t>("int64", 100);
  add_top_k<int32_t>("int32", 8192);
  return true;
}();

}  // namespace
