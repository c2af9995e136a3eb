// Hand-written kernels for two cells of ../grouping.go, which know their groups beforehand and add by atomics. It prints each
// one's time in the format of the Go side, and checks the number of rows that it has counted.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

constexpr int kThreads = 256;

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  exit(1);
}

template <class T>
__global__ void fill(T* out, long n, unsigned seed, double limit) {
  const long i = blockIdx.x * long(kThreads) + threadIdx.x;
  unsigned x = unsigned(i) * 0x9e3779b1u + seed;
  x = (x ^ x >> 16) * 0x85ebca6bu;
  x = (x ^ x >> 13) * 0xc2b2ae35u;
  if (i < n) out[i] = T(x * 0x1p-32 * limit);
}

// The memory lasts until the program ends.
template <class T>
T* random_below(double limit, long n) {
  static unsigned seed = 0;
  T* values;
  check(cudaMalloc(&values, n * sizeof(T)));
  fill<<<(n + kThreads - 1) / kThreads, kThreads>>>(values, n, ++seed, limit);
  return values;
}

// Each group has `width` sums, of which the last counts its rows.
template <class T, class Kernel, class... Arguments>
void measure(const char* name, int groups, int width, long rows, Kernel kernel, Arguments... arguments) {
  int multiprocessors, resident;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, kThreads, 0));
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  T* sums = random_below<T>(0, groups * width);
  double times[5];
  for (double& time : times) {
    check(cudaMemset(sums, 0, groups * width * sizeof(T)));
    check(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    kernel<<<multiprocessors * resident, kThreads>>>(arguments..., sums);
    check(cudaDeviceSynchronize());
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  for (int group = 1; group <= groups; ++group) {
    T count;
    check(cudaMemcpy(&count, sums + group * width - 1, sizeof count, cudaMemcpyDeviceToHost));
    rows -= long(count);
  }
  if (rows != 0) check(cudaErrorAssert);
  std::sort(times, times + 5);
  printf("BenchmarkTables/%-37s 1 %9.3f ms\n", name, times[2]);
}

struct LineItems {
  const double *quantity, *price, *discount, *tax;
  const int* date;
  const unsigned char *flag, *status;
};

// A thread keeps the sums of all four groups in registers.
__global__ void __launch_bounds__(kThreads, 3) query(LineItems t, int n, int last_date, double* out) {
  double sums[4][6] = {};
  for (int i = blockIdx.x * kThreads + threadIdx.x; i < n; i += gridDim.x * kThreads) {
    const double q = t.quantity[i], p = t.price[i], d = t.discount[i], tax = t.tax[i];
    const double row[] = {q, p, p * (1 - d), p * (1 - d) * (1 + tax), d, 1};
    const int own = t.date[i] > last_date ? -1 : t.flag[i] % 2 * 2 + t.status[i] % 2;
#pragma unroll
    for (int j = 0; j < 24; ++j)
      if (own == j / 6) sums[j / 6][j % 6] += row[j % 6];
  }
#pragma unroll
  for (int j = 0; j < 24; ++j) {
    double sum = sums[j / 6][j % 6];
    for (int half = 16; half > 0; half /= 2) sum += __shfl_xor_sync(~0u, sum, half);
    if (threadIdx.x % 32 == 0) atomicAdd(out + j, sum);
  }
}

// Four threads take a point, and add it to the block's sums in shared memory.
constexpr int kClusters = 64, kWidth = 17;

__global__ void centroids(const float4* points, const int* nearest, int n, float* out) {
  __shared__ float sums[kClusters * kWidth];
  for (int j = threadIdx.x; j < kClusters * kWidth; j += kThreads) sums[j] = 0;
  __syncthreads();
  for (int i = blockIdx.x * kThreads + threadIdx.x; i < 4 * n; i += gridDim.x * kThreads) {
    const float4 p = points[i];
    float* sum = sums + nearest[i / 4] * kWidth + i % 4 * 4;
    atomicAdd(sum, p.x);
    atomicAdd(sum + 1, p.y);
    atomicAdd(sum + 2, p.z);
    atomicAdd(sum + 3, p.w);
    if (i % 4 == 3) atomicAdd(sum + 4, 1.f);
  }
  __syncthreads();
  for (int j = threadIdx.x; j < kClusters * kWidth; j += kThreads) atomicAdd(out + j, sums[j]);
}

int main() {
  const int rows = 60'000'000, points = 10'000'000;
  auto numbers = [] { return random_below<double>(1, rows); };
  auto bytes = [] { return random_below<unsigned char>(256, rows); };
  const LineItems items{numbers(), numbers(), numbers(), numbers(), random_below<int>(2e9, rows), bytes(), bytes()};
  measure<double>("query/CUDA", 4, 6, rows, query, items, rows, 2e9);

  const float* coordinates = random_below<float>(1, 16L * points);
  const int* nearest = random_below<int>(kClusters, points);
  measure<float>("centroids/CUDA", kClusters, kWidth, points, centroids, (const float4*)coordinates, nearest, points);
}
