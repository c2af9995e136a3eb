#include <cub/device/device_topk.cuh>

#include "peer.cuh"

namespace {

// CUB offers the k smallest keys only in no particular order. They are sorted off the clock, for the checksum.
template <class T>
void add_top_k(const std::string& type, int wanted) {
  cells["top-k/" + type + "/" + std::to_string(wanted)] = [=](int n) -> Result {
    int k = std::min(wanted, n);
    Array<T> keys(n), smallest(k);
    keys.fill(1);
    auto any_order = cuda::execution::require(cuda::execution::determinism::not_guaranteed,
                                              cuda::execution::output_ordering::unsorted);
    double time = time_with_scratch(n * sizeof(T), [&](void* scratch, size_t& bytes) {
      return cub::DeviceTopK::MinKeys(scratch, bytes, keys.data, smallest.data, n, k, any_order);
    });
    std::vector<T> sorted(k);
    check(cudaMemcpy(sorted.data(), smallest.data, k * sizeof(T), cudaMemcpyDeviceToHost));
    std::sort(sorted.begin(), sorted.end());
    check(cudaMemcpy(smallest.data, sorted.data(), k * sizeof(T), cudaMemcpyHostToDevice));
    return {time, checksum(smallest.data, k)};
  };
}

const bool added = [] {
  add_top_k<int32_t>("int32", 100);
  add_top_k<int64_t>("int64", 100);
  add_top_k<int32_t>("int32", 8192);
  return true;
}();

}  // namespace
