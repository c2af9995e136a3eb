#include <cub/device/device_merge_sort.cuh>

#include "peer.cuh"

namespace {

struct LessAt {
  const int32_t* keys;
  __device__ bool operator()(int32_t a, int32_t b) const { return keys[a] < keys[b]; }
};

struct ByCustomer {
  __device__ bool operator()(const Order& a, const Order& b) const { return a.customer < b.customer; }
};

struct ByPrice {
  __device__ bool operator()(const Order& a, const Order& b) const { return a.price < b.price; }
};

struct ByDayAndCustomer {
  __device__ bool operator()(const Order& a, const Order& b) const {
    return a.day != b.day ? a.day < b.day : a.customer < b.customer;
  }
};

__global__ void count_up(int32_t* out, int n) {
  if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n) out[i] = i;
}

template <class T, class Compare = Less>
void add_sort(const std::string& type) {
  for (int words : {1, 5})
    cells["sort/" + type + (words == 1 ? "/random" : "/low-entropy")] = [=](int n) -> Result {
      Array<T> keys(n);
      Times time = time_with_scratch([&](void* scratch, size_t& bytes) {
        return cub::DeviceMergeSort::StableSortKeys(scratch, bytes, keys.data, n, Compare{});
      }, [&] { keys.fill(1, words); });
      return {time, checksum(keys.data, n)};
    };
}

template <class T>
void add_pairs(const std::string& type) {
  cells["pairs/" + type + "/random"] = [](int n) -> Result {
    Array<T> keys(n), values(n);
    Times time = time_with_scratch([&](void* scratch, size_t& bytes) {
      return cub::DeviceMergeSort::StableSortPairs(scratch, bytes, keys.data, values.data, n, Less{});
    }, [&] { keys.fill(1); values.fill(2); });
    return {time, checksum(values.data, n)};
  };
}

Result argsort(int n) {
  Array<int32_t> keys(n), order(n);
  keys.fill(1);
  auto reset = [&] { count_up<<<(n + 255) / 256, 256>>>(order.data, n); };
  Times time = time_with_scratch([&](void* scratch, size_t& bytes) {
    return cub::DeviceMergeSort::StableSortKeys(scratch, bytes, order.data, n, LessAt{keys.data});
  }, reset);
  return {time, checksum(order.data, n)};
}

const bool added = [] {
  add_sort<int8_t>("int8");
  add_sort<int16_t>("int16");
  add_sort<int32_t>("int32");
  add_sort<int64_t>("int64");
  add_sort<__int128>("Int128");
  add_sort<float>("float32");
  add_sort<double>("float64");
  add_sort<Complex>("complex64");
  add_sort<Order, ByCustomer>("one-field");
  add_sort<Order, ByPrice>("float-field");
  add_sort<Order, ByDayAndCustomer>("two-fields");
  add_sort<Order>("three-fields");
  add_sort<Record<256>>("256-byte");
  add_sort<Record<1024>>("1024-byte");
  add_pairs<int32_t>("int32");
  add_pairs<int64_t>("int64");
  cells["argsort/int32/random"] = argsort;
  return true;
}();

}  // namespace
