#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_adjacent_difference.cuh>
#include <cub/device/device_copy.cuh>
#include <cub/device/device_for.cuh>
#include <cub/device/device_memcpy.cuh>
#include <cub/device/device_scan.cuh>

#include "peer.cuh"

namespace {

const auto no_reset = [] {};

template <class T>
struct AddIndex {
  T *dst, *src;
  __device__ void operator()(int i) const { dst[i] = src[i] + T(i); }
};

template <class T>
Result for_indices(int n) {
  Array<T> src(n), dst(n);
  src.fill(1);
  auto call = [&] { return cub::DeviceFor::Bulk(n, AddIndex<T>{dst.data, src.data}); };
  return {measure(no_reset, call), checksum(dst.data, n)};
}

constexpr int kFlags = 4096;

template <class T>
struct FlagRare {
  int32_t* flags;
  __device__ void operator()(T x) const {
    if (uint32_t(x) < kFlags << 6) flags[uint32_t(x) >> 6] = 1;
  }
};

template <class T>
Result for_each(int n) {
  Array<T> src(n);
  Array<int32_t> flags(kFlags);
  src.fill(1);
  check(cudaMemset(flags.data, 0, kFlags * sizeof(int32_t)));
  auto call = [&] { return cub::DeviceFor::ForEachCopyN(src.data, n, FlagRare<T>{flags.data}); };
  return {measure(no_reset, call), checksum(flags.data, kFlags)};
}

template <class T>
Result difference(int n, bool in_place) {
  using Difference = cub::DeviceAdjacentDifference;
  Array<T> src(n), dst(in_place ? 0 : n);
  src.fill(1);
  auto call = [&](void* scratch, size_t& bytes) {
    return in_place ? Difference::SubtractLeft(scratch, bytes, src.data, n)
                    : Difference::SubtractLeftCopy(scratch, bytes, src.data, dst.data, n);
  };
  Times time = time_with_scratch(call, [&] { if (in_place) src.fill(1); });
  return {time, checksum(in_place ? src.data : dst.data, n)};
}

// The same as division in ../copy.go.
struct Division {
  int64_t n, lead, mean;
  __host__ __device__ int64_t pieces() const { return (n - lead) / mean; }
  __device__ int64_t start(int64_t i) const {
    return i == 0 ? 0 : i == pieces() ? n : lead + i * mean + mix(i) % mean;
  }
};

__global__ void describe(Division d, int32_t* tos, int32_t* froms, int32_t* lengths) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= d.pieces()) return;
  tos[i] = d.n - d.start(i + 1);
  froms[i] = d.start(i);
  lengths[i] = d.start(i + 1) - d.start(i);
}

struct Pieces {
  int count;
  Array<int32_t> tos, froms, lengths;
  explicit Pieces(Division d) : count(d.pieces()), tos(count), froms(count), lengths(count) {
    describe<<<(count + 255) / 256, 256>>>(d, tos.data, froms.data, lengths.data);
  }
};

template <class T>
struct From {
  T* base;
  __host__ __device__ T* operator()(int32_t start) const { return base + start; }
};

template <class T>
auto pointers(const Array<T>& base, const Array<int32_t>& starts) {
  return thrust::make_transform_iterator(starts.data, From<T>{base.data});
}

template <class T>
struct InBytes {
  __host__ __device__ uint32_t operator()(int32_t length) const { return length * uint32_t(sizeof(T)); }
};

template <class T>
Result copy_ranges(Division d, bool as_bytes) {
  Array<T> src(d.n), dst(d.n);
  src.fill(1);
  Pieces p(d);
  Times time = time_with_scratch([&](void* scratch, size_t& bytes) {
    auto froms = pointers(src, p.froms), tos = pointers(dst, p.tos);
    if (!as_bytes) return cub::DeviceCopy::Batched(scratch, bytes, froms, tos, p.lengths.data, p.count);
    auto sizes = thrust::make_transform_iterator(p.lengths.data, InBytes<T>{});
    return cub::DeviceMemcpy::Batched(scratch, bytes, froms, tos, sizes, p.count);
  });
  return {time, checksum(dst.data, d.n)};
}

template <class T>
struct Repeat {
  __host__ __device__ thrust::constant_iterator<T> operator()(T key) const { return thrust::constant_iterator<T>(key); }
};

// CUB has no call for this: it is a scan of the counts, and a batched copy from constant ranges.
template <class T>
Result decode(Division d) {
  Pieces p(d);
  Array<T> keys(p.count), dst(d.n);
  keys.fill(1);
  auto scan = [&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, p.lengths.data, p.tos.data, p.count);
  };
  size_t scan_bytes = 0;
  check(scan(nullptr, scan_bytes));
  Array<char> scan_scratch(scan_bytes);
  Times time = time_with_scratch([&](void* scratch, size_t& bytes) {
    if (scratch) check(scan(scan_scratch.data, scan_bytes));
    auto runs = thrust::make_transform_iterator(keys.data, Repeat<T>{});
    return wait_after(cub::DeviceCopy::Batched(scratch, bytes, runs, pointers(dst, p.tos), p.lengths.data, p.count));
  });
  return {time, checksum(dst.data, d.n)};
}

template <class T>
void upload(Array<T>& to, const std::vector<T>& from) {
  check(cudaMemcpy(to.data, from.data(), from.size() * sizeof(T), cudaMemcpyHostToDevice));
}

// The tables of pointers and sizes go to the device off the clock.
template <class T>
Result copy_batched(int n) {
  const int count = std::min(n, 1024);
  auto start = [=](int64_t i) { return i + (n - count) * i * i * i / (int64_t(count) * count * count); };
  Array<T> src(n), dst(n);
  src.fill(1);
  std::vector<T*> tos, froms;
  std::vector<uint32_t> sizes;
  for (int i = 0; i < count; ++i) {
    tos.push_back(dst.data + n - start(i + 1));
    froms.push_back(src.data + start(i));
    sizes.push_back((start(i + 1) - start(i)) * sizeof(T));
  }
  Array<T*> to_table(count), from_table(count);
  Array<uint32_t> size_table(count);
  upload(to_table, tos);
  upload(from_table, froms);
  upload(size_table, sizes);
  Times time = time_with_scratch([&](void* scratch, size_t& bytes) {
    return cub::DeviceMemcpy::Batched(scratch, bytes, from_table.data, to_table.data, size_table.data, count);
  });
  return {time, checksum(dst.data, n)};
}

template <class T>
void add(const std::string& type) {
  cells["for/" + type] = for_indices<T>;
  cells["for-each/" + type] = for_each<T>;
  cells["difference/" + type] = [](int n) { return difference<T>(n, false); };
  cells["difference/" + type + "/in-place"] = [](int n) { return difference<T>(n, true); };
  cells["copy-batched/" + type] = copy_batched<T>;
  auto add_divided = [&](const std::string& name, int mean, bool skewed) {
    auto divide = [=](int n) { return Division{n, skewed ? n / 2 : 0, std::min(mean, n / 2)}; };
    cells["copy-ranges/" + type + name] = [=](int n) { return copy_ranges<T>(divide(n), false); };
    cells["copy-ranges/" + type + name + "/memcpy"] = [=](int n) { return copy_ranges<T>(divide(n), true); };
    cells["decode/" + type + name] = [=](int n) { return decode<T>(divide(n)); };
  };
  add_divided("/mean-4", 4, false);
  add_divided("/mean-256", 256, false);
  add_divided("/skewed", 16, true);
}

const bool added = [] {
  add<int32_t>("int32");
  add<int64_t>("int64");
  cells["copy-batched/int8"] = copy_batched<int8_t>;
  return true;
}();

}  // namespace
