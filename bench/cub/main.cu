// Times CUB, through its public API, on the cells that the Go program beside it asks for.
//
// It prints CUB's version. Then for each line "name n" on standard input it prints a line with the two median times and
// the digest of the result: its hash, the number of its floats, and those.
#include <chrono>
#include <cub/version.cuh>
#include <iomanip>

#include "peer.cuh"

__global__ void read_all(uint4* zeros) {
  uint4& mine = zeros[blockIdx.x * blockDim.x + threadIdx.x];
  if (mine.x) mine.y = 1;
}

void evict_cache() {
  static Array<uint4> zeros((512 << 20) / sizeof(uint4));
  static cudaError_t cleared = cudaMemset(zeros.data, 0, zeros.n * sizeof(uint4));
  check(cleared);
  read_all<<<zeros.n / 256, 256>>>(zeros.data);
}

// As median in ../measure.go.
double median(const std::function<double()>& microseconds) {
  std::vector<double> times;
  for (double total = 0; times.size() < 5 || (times.size() < 61 && total < 20000); total += times.back())
    times.push_back(microseconds());
  times.erase(times.begin(), times.begin() + times.size() / 2);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

Times measure(const std::function<void()>& reset, const std::function<cudaError_t()>& call) {
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  Times times;
  times.device = median([&] {
    reset();
    evict_cache();
    check(cudaEventRecord(start));
    check(call());
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    float milliseconds;
    check(cudaEventElapsedTime(&milliseconds, start, stop));
    return 1000 * milliseconds;
  });
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  times.wall = median([&] {
    reset();
    evict_cache();
    check(cudaStreamSynchronize(0));
    auto begun = std::chrono::steady_clock::now();
    check(wait_after(call()));
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - begun).count();
  });
  return times;
}

void* answer() {
  static void* memory;
  static cudaError_t allocated = cudaMallocHost(&memory, 64);
  check(allocated);
  return memory;
}

// Memory that goes back to the driver slows the GPU for some milliseconds, which the other side would pay for.
void keep_freed_memory() {
  cudaMemPool_t pool;
  uint64_t everything = UINT64_MAX;
  check(cudaDeviceGetDefaultMemPool(&pool, 0));
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &everything));
}

int main() {
  keep_freed_memory();
  std::cout << CUB_MAJOR_VERSION << "." << CUB_MINOR_VERSION << "." << CUB_SUBMINOR_VERSION << std::endl;
  std::string name;
  for (int n; std::cin >> name >> n;) {
    auto [times, digest] = cells.at(name)(n);
    std::cout << std::setprecision(17) << times.device << " " << times.wall << " " << digest.hash << " " << digest.floats.size();
    for (double x : digest.floats) std::cout << " " << x;
    std::cout << std::endl;
  }
}
