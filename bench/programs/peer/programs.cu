// The programs of ../programs.go as plain CUDA kernels, with no tiling in shared memory. Build it with nvcc -O3 and the
// GPU's architecture, and otherwise nvcc's defaults. For each program it prints the name, the time in milliseconds, and
// samples of the result. The data and the timing are those of the Go side.
#include <cuda_fp16.h>
#include <thrust/iterator/transform_iterator.h>

#include <algorithm>
#include <cfloat>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_reduce.cuh>
#include <vector>

constexpr int kThreads = 256, kRounds = 5, kCallsPerRound = 10, kSamples = 1000;

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  exit(1);
}

int blocks_for(long threads) { return (threads + kThreads - 1) / kThreads; }

__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ float noise(unsigned seed, unsigned i) {
  unsigned x = i * 0x9e3779b1u + seed;
  x = (x ^ x >> 16) * 0x85ebca6bu;
  x = (x ^ x >> 13) * 0xc2b2ae35u;
  return (x >> 8) * 0x1p-24f;
}

template <class T>
__global__ void fill_with_noise(T* out, int n, unsigned seed) {
  if (int i = thread_index(); i < n) out[i] = T(noise(seed, i));
}

// The memory lasts until the program ends.
template <class T = float>
T* allocate(long n) {
  T* memory;
  check(cudaMalloc(&memory, n * sizeof(T)));
  return memory;
}

template <class T = float>
T* noises(unsigned seed, int n) {
  T* values = allocate<T>(n);
  fill_with_noise<<<blocks_for(n), kThreads>>>(values, n, seed);
  return values;
}

template <class Call>
void measure(const char* name, const float* result, long n, Call call) {
  std::vector<double> times;
  for (int round = 0; round <= kRounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kCallsPerRound; ++i) call();
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
    times.push_back(elapsed.count() / kCallsPerRound);
  }
  std::sort(times.begin() + 1, times.end());

  float samples[kSamples];
  check(cudaMemcpy2D(samples, sizeof(float), result, n / kSamples * sizeof(float), sizeof(float), kSamples,
                     cudaMemcpyDeviceToHost));
  printf("%s %g", name, times[1 + kRounds / 2]);
  for (float sample : samples) printf(" %.9g", sample);
  printf("\n");
}

__global__ void heat(const float* u, float* next, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const int i = y * width + x;
  if (x == 0 || y == 0 || x == width - 1 || y == height - 1) next[i] = u[i];
  else next[i] = u[i] + 0.2f * (u[i - 1] + u[i + 1] + u[i - width] + u[i + width] - 4 * u[i]);
}

__constant__ float weights[49];

__global__ void convolution(const float* image, float* blurred, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int dy = -3; dy <= 3; ++dy)
    for (int dx = -3; dx <= 3; ++dx) {
      const int row = min(max(y + dy, 0), height - 1), column = min(max(x + dx, 0), width - 1);
      sum += weights[(dy + 3) * 7 + dx + 3] * image[row * width + column];
    }
  blurred[y * width + x] = sum;
}

__global__ void n_body(const float4* bodies, float3* accelerations, int n, float softening) {
  const int i = thread_index();
  if (i >= n) return;
  const float4 b = bodies[i];
  float3 a{0, 0, 0};
  for (int j = 0; j < n; ++j) {
    const float4 other = bodies[j];
    const float dx = other.x - b.x, dy = other.y - b.y, dz = other.z - b.z;
    const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
    const float pull = other.w * inverse * inverse * inverse;
    a.x += dx * pull;
    a.y += dy * pull;
    a.z += dz * pull;
  }
  accelerations[i] = a;
}

constexpr int kDimensions = 16;
struct alignas(16) Point {
  float x[kDimensions];
};

constexpr int kCentres = 64;
__constant__ Point fixed_centres[kCentres];

// With kFixed, the centres and their number are constants. Several ways are timed, and the fastest counts.
template <bool kFixed, int kUnrolled>
__global__ void k_means(const Point* points, const Point* centres, float* nearest, int n, int k) {
  const int i = thread_index();
  if (i >= n) return;
  const Point p = points[i];
  int best = 0;
  float least = FLT_MAX;
#pragma unroll kUnrolled
  for (int c = 0; c < (kFixed ? kCentres : k); ++c) {
    const Point centre = kFixed ? fixed_centres[c] : centres[c];
    float distance = 0;
    for (int d = 0; d < kDimensions; ++d) distance += (p.x[d] - centre.x[d]) * (p.x[d] - centre.x[d]);
    if (distance < least) {
      best = c;
      least = distance;
    }
  }
  nearest[i] = best;
}

__device__ uint4 philox(uint4 counter, uint2 key) {
  for (int round = 0; round < 10; ++round) {
    const unsigned long long p = counter.x * 0xD2511F53ull, q = counter.z * 0xCD9E8D57ull;
    counter = {unsigned(q >> 32) ^ counter.y ^ key.x, unsigned(q), unsigned(p >> 32) ^ counter.w ^ key.y, unsigned(p)};
    key = {key.x + 0x9E3779B9, key.y + 0xBB67AE85};
  }
  return counter;
}

// Box-Muller, with the fast sine and cosine. It takes its angle from the bits as ops.Random does.
__device__ float2 normal_pair(unsigned upper, unsigned lower) {
  const float radius = sqrtf(-2 * logf(upper * 0x1p-32f + 0x1p-33f)) * (lower >> 31 ? -1 : 1);
  float sin, cos;
  __sincosf(int(lower << 2) * (3.14159265f / 4 * 0x1p-31f), &sin, &cos);
  return lower >> 30 & 1 ? float2{radius * sin, radius * cos} : float2{radius * cos, radius * sin};
}

__global__ void monte_carlo(float* prices, int paths, int draws, float mu, float sigma) {
  const unsigned path = thread_index();
  if (path >= paths) return;
  float price = 100;
  for (unsigned draw = 0; draw < draws; ++draw) {
    const uint4 bits = philox({draw, 0, path, 0}, {7, 0});
    const float2 a = normal_pair(bits.y, bits.x), b = normal_pair(bits.w, bits.z);
    for (float z : {a.x, a.y, b.x, b.y}) price *= expf(mu + sigma * z);
  }
  prices[path] = price;
}

// With one element a thread, too few loads are in flight.
__global__ void power(const float4* in, float4* out, int n, float exponent) {
  const int i = thread_index();
  if (i >= n) return;
  const float4 x = in[i];
  out[i] = {powf(x.x, exponent), powf(x.y, exponent), powf(x.z, exponent), powf(x.w, exponent)};
}

__global__ void make_mesh(int* starts, int* columns, int side) {
  const int k = thread_index(), rows = side * side, steps[] = {-side, -1, 0, 1, side};
  if (k <= rows) starts[k] = 5 * k;
  if (k < 5 * rows) columns[k] = (k / 5 + rows + steps[k % 5]) % rows;
}

__global__ void sparse(const int* starts, const int* columns, const float* values, const float* x, float* y, int rows) {
  const int row = thread_index();
  if (row >= rows) return;
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
  y[row] = sum;
}

constexpr int kEmbeddingLength = 384;

// A warp takes a document, so that its loads coalesce.
__global__ void scoring(const __half2* documents, const float2* query, float* scores, int n) {
  const int document = thread_index() / 32, lane = threadIdx.x % 32;
  if (document >= n) return;
  float score = 0;
  for (int i = 0; i < kEmbeddingLength / 2; i += 32) {
    const float2 x = __half22float2(documents[long(document) * (kEmbeddingLength / 2) + i + lane]), q = query[i + lane];
    score += x.x * q.x + x.y * q.y;
  }
  for (int half = 16; half > 0; half /= 2) score += __shfl_down_sync(~0u, score, half);
  if (lane == 0) scores[document] = score;
}

void measure_images() {
  const int side = 8192, n = side * side;
  const dim3 block(64, 4), grid(side / block.x, side / block.y);
  float *in = noises(1, n), *out = allocate(n);
  check(cudaMemcpyToSymbol(weights, noises(2, 49), sizeof weights, 0, cudaMemcpyDeviceToDevice));
  measure("heat", out, n, [=] { heat<<<grid, block>>>(in, out, side, side); });
  measure("convolution", out, n, [=] { convolution<<<grid, block>>>(in, out, side, side); });
}

void measure_n_body() {
  const int n = 1 << 17;
  float *bodies = noises(3, 4 * n), *out = allocate(3 * n);
  measure("n-body", out, 3 * n, [=] { n_body<<<blocks_for(n), kThreads>>>((float4*)bodies, (float3*)out, n, 0.01f); });
}

void measure_k_means() {
  const int n = 10'000'000;
  const Point *points = (Point*)noises(4, kDimensions * n), *centres = (Point*)noises(5, kDimensions * kCentres);
  float* out = allocate(n);
  check(cudaMemcpyToSymbol(fixed_centres, centres, sizeof fixed_centres, 0, cudaMemcpyDeviceToDevice));
  for (auto kernel : {k_means<false, 2>, k_means<false, 8>, k_means<true, 1>, k_means<true, 4>, k_means<true, kCentres>})
    measure("k-means", out, n, [=] { kernel<<<blocks_for(n), kThreads>>>(points, centres, out, n, kCentres); });
}

void measure_monte_carlo() {
  const int paths = 1 << 20, steps = 1 << 10;
  float* out = allocate(paths);
  measure("monte-carlo", out, paths, [=] { monte_carlo<<<blocks_for(paths), kThreads>>>(out, paths, steps / 4, 1e-5f, 0.01f); });
}

void measure_pow() {
  const int n = 1 << 28;
  float *in = noises(6, n), *out = allocate(n);
  measure("pow", out, n, [=] { power<<<blocks_for(n / 4), kThreads>>>((float4*)in, (float4*)out, n / 4, 2.2f); });
}

void measure_sparse() {
  const int side = 4096, rows = side * side;
  int *starts = allocate<int>(rows + 1), *columns = allocate<int>(5 * rows);
  make_mesh<<<blocks_for(5 * rows), kThreads>>>(starts, columns, side);
  float *values = noises(7, 5 * rows), *x = noises(8, rows), *y = allocate(rows);
  measure("sparse", y, rows, [=] { sparse<<<blocks_for(rows), kThreads>>>(starts, columns, values, x, y, rows); });
}

void measure_scoring() {
  const int n = 4'000'000;
  __half* documents = noises<__half>(9, kEmbeddingLength * n);
  float *query = noises(10, kEmbeddingLength), *out = allocate(n);
  measure("scoring", out, n, [=] { scoring<<<blocks_for(32L * n), kThreads>>>((__half2*)documents, (float2*)query, out, n); });
}

struct Moments {
  double m[36];

  __host__ __device__ Moments operator+(Moments other) const {
    for (int i = 0; i < 36; ++i) other.m[i] += m[i];
    return other;
  }
};

struct OuterProduct {
  __host__ __device__ Moments operator()(double x) const {
    const double powers[] = {1, x, x * x, x * x * x, x * x * x * x, x * x * x * x * x};
    Moments product;
    for (int i = 0; i < 36; ++i) product.m[i] = powers[i / 6] * powers[i % 6];
    return product;
  }
};

__global__ void repeat_moments(const Moments* sum, float* out) { out[threadIdx.x] = sum->m[threadIdx.x % 36]; }

// A reduction is no plain kernel, so the peer for these is CUB.
template <class Input>
void measure_moments(const char* name, Input input, int n) {
  Moments* sum = allocate<Moments>(1);
  float* out = allocate(kSamples);
  size_t bytes = 0;
  auto reduce = [&](void* scratch) { check(cub::DeviceReduce::Reduce(scratch, bytes, input, sum, n, cuda::std::plus<>{}, Moments{})); };
  reduce(nullptr);
  char* scratch = allocate<char>(bytes);
  measure(name, out, kSamples, [&] {
    reduce(scratch);
    repeat_moments<<<1, kSamples>>>(sum, out);
  });
}

int main() {
  measure_images();
  measure_n_body();
  measure_k_means();
  measure_monte_carlo();
  measure_pow();
  measure_sparse();
  measure_scoring();
  const int stored = (1 << 30) / sizeof(Moments), points = 60'000'000;
  measure_moments("wide-sum", (Moments*)noises<double>(11, 36 * stored), stored);
  measure_moments("wide-sum-of-map", thrust::make_transform_iterator(noises<double>(12, points), OuterProduct{}), points);
}
