// What the peer's families share. Data, method and checksum are those of ../data.go and ../measure.go.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

inline void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::cerr << "CUDA: " << cudaGetErrorString(error) << "\n";
  std::exit(1);
}

// ---- Data ----

struct alignas(8) Complex {
  float re, im;
  __device__ bool operator<(Complex o) const { return re < o.re || (re == o.re && im < o.im); }
};

template <int bytes>
struct alignas(16) Record {
  uint64_t word[bytes / 8];
  __device__ bool operator<(const Record& o) const { return word[0] < o.word[0]; }
};

template <int n>
struct Floats {
  float x[n];
  __device__ Floats operator+(Floats o) const {
    for (int i = 0; i < n; ++i) o.x[i] += x[i];
    return o;
  }
};

struct alignas(16) Order {
  int32_t day, customer;
  double price;
  __device__ bool operator<(Order o) const {
    if (day != o.day) return day < o.day;
    if (customer != o.customer) return customer < o.customer;
    return price > o.price;
  }
};

inline __device__ uint64_t mix(uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

inline __device__ double unit(uint64_t bits) { return double(bits >> 11) * 0x1p-53; }

template <class T>
__device__ void make(T& x, uint64_t lo, uint64_t hi) { x = T((unsigned __int128)hi << 64 | lo); }
inline __device__ void make(float& x, uint64_t lo, uint64_t) { x = float(unit(lo)); }
inline __device__ void make(double& x, uint64_t lo, uint64_t) { x = unit(lo); }
inline __device__ void make(Complex& x, uint64_t lo, uint64_t hi) { x = {float(unit(lo)), float(unit(hi))}; }
inline __device__ void make(Order& x, uint64_t lo, uint64_t hi) { x = {int32_t(lo % 365), int32_t(lo >> 52), unit(hi)}; }
template <int n>
__device__ void make(Floats<n>& v, uint64_t lo, uint64_t) {
  for (float& x : v.x) x = float(unit(lo));
}
template <int bytes>
__device__ void make(Record<bytes>& x, uint64_t lo, uint64_t hi) {
  for (uint64_t& word : x.word) word = hi;
  x.word[0] = lo;
}

template <class T>
__global__ void generate(T* out, int n, uint64_t seed, int words) {
  uint64_t i = blockIdx.x * blockDim.x + threadIdx.x, lo = ~0ull, hi = ~0ull;
  for (uint64_t word = 0; word < words; ++word) {
    uint64_t bits = mix(seed << 48 | word << 40 | i);
    lo &= bits;
    hi &= mix(bits);
  }
  if (i < n) make(out[i], lo, hi);
}

template <class T>
struct Array {
  T* data;
  size_t n;

  explicit Array(size_t n) : n(n) { check(cudaMallocAsync(&data, std::max<size_t>(n, 1) * sizeof(T), 0)); }
  Array(const Array&) = delete;
  ~Array() { cudaFreeAsync(data, 0); }

  void fill(int seed, int words = 1) { generate<<<(n + 255) / 256, 256>>>(data, n, seed, words); }
};

// What the two sides compare of a result.
struct Digest {
  uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  std::vector<double> floats;          // The same elements, if they are floats.
};

template <class T>
Digest checksum(const T* data, int n) {
  size_t count = std::min(n, 4096), step = n / count;
  std::vector<T> samples(count);
  check(cudaMemcpy2D(samples.data(), sizeof(T), data, step * sizeof(T), sizeof(T), count, cudaMemcpyDeviceToHost));
  Digest digest;
  for (size_t i = 0; i < count * sizeof(T); ++i)
    digest.hash = (digest.hash ^ ((unsigned char*)samples.data())[i]) * 0x100000001b3;
  if constexpr (std::is_floating_point_v<T>) digest.floats.assign(samples.begin(), samples.end());
  return digest;
}

// ---- Timing ----

// In microseconds: of a call on the GPU's clock, and of a call and a wait on the host's.
struct Times {
  double device, wall;
};

// The median times of `call`, each time after `reset` and with a cold cache.
Times measure(const std::function<void()>& reset, const std::function<cudaError_t()>& call);

// Times call(scratch, bytes), which like CUB's calls only sets `bytes` if scratch is null. The scratch is allocated
// off the clock.
template <class Call>
Times time_with_scratch(Call call, const std::function<void()>& reset = [] {}) {
  size_t bytes = 0;
  check(call(nullptr, bytes));
  Array<char> scratch(bytes);
  return measure(reset, [&] { return call(scratch.data, bytes); });
}

// Host memory for the GPU to write a count to. Our calls return their counts to Go in the same way.
void* answer();

// Ends a timed call that has an answer. Both sides then wait for the GPU on the clock.
inline cudaError_t wait_after(cudaError_t error) { return error ? error : cudaStreamSynchronize(0); }

struct Result {
  Times times;
  Digest digest;
};

// Each family's file adds its cells before main starts.
inline std::map<std::string, std::function<Result(int n)>> cells;

struct Less {
  template <class T>
  __device__ bool operator()(const T& a, const T& b) const { return a < b; }
};
