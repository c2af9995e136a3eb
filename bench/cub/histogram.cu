#include <cub/device/device_histogram.cuh>

#include "peer.cuh"

namespace {

constexpr int kNarrow = 1 << 16, kWide = 1 << 30;

template <class T>
__global__ void bound_samples(T* samples, int n, T hi) {
  if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n) samples[i] &= hi - 1;
}

// count(scratch, bytes, samples, counts) is CUB's call.
template <class T, class Count>
Result time_histogram(int n, int words, T hi, int bins, Count count) {
  Array<T> samples(n);
  Array<int32_t> counts(bins);
  samples.fill(1, words);
  if constexpr (std::is_integral_v<T> && sizeof(T) >= 4)
    bound_samples<<<(n + 255) / 256, 256>>>(samples.data, n, hi);
  Times time = time_with_scratch([&](void* scratch, size_t& bytes) {
    return count(scratch, bytes, samples.data, counts.data);
  });
  return {time, checksum(counts.data, bins)};
}

template <class T, class Level>
void add_even(const std::string& name, int words, Level hi, int bins) {
  cells["histogram/" + name] = [=](int n) {
    return time_histogram<T>(n, words, hi, bins, [&](void* scratch, size_t& bytes, T* samples, int32_t* counts) {
      return cub::DeviceHistogram::HistogramEven(scratch, bytes, samples, counts, bins + 1, Level(0), hi, n);
    });
  };
}

Result with_edges(int n) {
  constexpr int kBins = 256;
  int32_t squares[kBins + 1];
  for (int i = 0; i <= kBins; ++i) squares[i] = kNarrow / (kBins * kBins) * i * i;
  Array<int32_t> edges(kBins + 1);
  check(cudaMemcpy(edges.data, squares, sizeof squares, cudaMemcpyHostToDevice));
  auto count = [&](void* scratch, size_t& bytes, int32_t* samples, int32_t* counts) {
    return cub::DeviceHistogram::HistogramRange(scratch, bytes, samples, counts, kBins + 1, edges.data, n);
  };
  return time_histogram<int32_t>(n, 1, kNarrow, kBins, count);
}

const bool added = [] {
  add_even<int32_t>("int32", 1, kNarrow, 256);
  add_even<int64_t>("int64", 1, int64_t(kNarrow), 256);
  add_even<float>("float32", 1, 1.f, 256);
  add_even<uint8_t>("uint8", 1, 255, 255);
  add_even<int32_t>("int32/wide", 1, kWide, 256);
  add_even<int32_t>("int32/skewed", 5, kNarrow, 256);
  add_even<int32_t>("int32/2^15-bins", 1, kNarrow, 1 << 15);
  add_even<int32_t>("int32/2^20-bins", 1, kWide, 1 << 20);
  add_even<int32_t>("int32/2^20-bins/skewed", 5, kWide, 1 << 20);
  cells["histogram/int32/edges"] = with_edges;
  return true;
}();

}  // namespace
