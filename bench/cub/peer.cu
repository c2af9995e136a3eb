// Times CUB, through its public API, on the cells that the Go program beside it asks for.
//
// It prints CUB's version. Then for each line "name n" on standard input it prints the median time in
// microseconds and a checksum of the result. Data, method and checksum are those of ../measure.go.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_transform.cuh>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <vector>

void check(cudaError_t error) {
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

__device__ uint64_t mix(uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

__device__ double unit(uint64_t bits) { return double(bits >> 11) * 0x1p-53; }

template <class T>
__device__ void make(T& x, uint64_t lo, uint64_t hi) { x = T((unsigned __int128)hi << 64 | lo); }
__device__ void make(float& x, uint64_t lo, uint64_t) { x = float(unit(lo)); }
__device__ void make(double& x, uint64_t lo, uint64_t) { x = unit(lo); }
__device__ void make(Complex& x, uint64_t lo, uint64_t hi) { x = {float(unit(lo)), float(unit(hi))}; }
__device__ void make(Order& x, uint64_t lo, uint64_t hi) { x = {int32_t(lo % 365), int32_t(lo >> 52), unit(hi)}; }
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

__global__ void count_up(int32_t* out, int n) {
  if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n) out[i] = i;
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

template <class T>
uint64_t checksum(const T* data, int n) {
  size_t samples = std::min(n, 4096), step = n / samples;
  std::vector<unsigned char> bytes(samples * sizeof(T));
  check(cudaMemcpy2D(bytes.data(), sizeof(T), data, step * sizeof(T), sizeof(T), samples, cudaMemcpyDeviceToHost));
  uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

// ---- Timing ----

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

double median_microseconds(size_t bytes, const std::function<void()>& reset, const std::function<cudaError_t()>& call) {
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  std::vector<float> times(1 + (bytes >= 1 << 28 ? 5 : 21));
  for (float& milliseconds : times) {
    reset();
    evict_cache();
    check(cudaEventRecord(start));
    check(call());
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&milliseconds, start, stop));
  }
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  std::sort(times.begin() + 1, times.end());  // The first was a warm-up.
  return 1000 * times[times.size() / 2];
}

struct Result {
  double microseconds;
  uint64_t checksum;
};

std::map<std::string, std::function<Result(int n)>> cells;

// ---- Transform ----

template <class T>
struct Mul {
  T s;
  __device__ T operator()(T c) const { return s * c; }
};
template <class T>
struct Add {
  __device__ T operator()(T a, T b) const { return a + b; }
};
template <class T>
struct Triad {
  T s;
  __device__ T operator()(T b, T c) const { return b + s * c; }
};
template <class T>
struct NStream {
  T s;
  __device__ T operator()(T a, T b, T c) const { return a + b + s * c; }
};

template <class T>
struct ThreeSteps {
  T s[3];
  __device__ T operator()(T x) const { return s[2] * T(s[1] * T(s[0] * x)); }
};

struct BlackScholes {
  double rate, volatility;
  __device__ double operator()(double s, double k, double t) const {
    double spot = 50 + 100 * s, strike = 50 + 100 * k, years = 0.25 + 2 * t, spread = volatility * sqrt(years);
    double d1 = (log(spot / strike) + (rate + volatility * volatility / 2) * years) / spread;
    auto normal = [](double x) { return erfc(-x * 0.70710678118654752440) / 2; };
    return spot * normal(d1) - strike * exp(-rate * years) * normal(d1 - spread);
  }
};

struct Mandelbrot {
  __device__ float operator()(float u, float v) const {
    float cx = 3 * u - 2, cy = 2 * v - 1, x = 0, y = 0;
    int32_t steps = 0;
    for (; steps < 256 && x * x + y * y <= 4; ++steps) {
      float next = x * x - y * y + cx;
      y = 2 * x * y + cy;
      x = next;
    }
    return float(steps);
  }
};

template <class T, int inputs, class Count, class F>
Result transform(int n, int offset, bool in_place, F f) {
  Array<T> a(n + 1), b(inputs > 1 ? n + 1 : 1), c(inputs > 2 ? n + 1 : 1), out(in_place ? 0 : n);
  a.fill(1), b.fill(2), c.fill(3);
  T *x = a.data + offset, *y = b.data + offset, *z = c.data + offset, *to = in_place ? x : out.data;
  auto sources = [&] {
    if constexpr (inputs == 1) return cuda::std::make_tuple(x);
    else if constexpr (inputs == 2) return cuda::std::make_tuple(x, y);
    else return cuda::std::make_tuple(x, y, z);
  }();
  double time = median_microseconds(
      n * sizeof(T), [&] { if (in_place) a.fill(1); },
      [&] { return cub::DeviceTransform::Transform(sources, to, Count(n), f); });
  return {time, checksum(to, n)};
}

template <class T, int inputs, class F>
void add_transform(const std::string& name, bool in_place, F f) {
  for (int offset : {0, 1}) {
    std::string placed = name + (offset ? "/offset" : "/aligned");
    cells[placed] = [=](int n) { return transform<T, inputs, int32_t>(n, offset, in_place, f); };
    cells[placed + "/64-bit"] = [=](int n) { return transform<T, inputs, int64_t>(n, offset, in_place, f); };
  }
}

template <class T>
void add_streams(const std::string& type) {
  add_transform<T, 1>("mul/" + type, false, Mul<T>{-2});
  add_transform<T, 2>("add/" + type, false, Add<T>{});
  add_transform<T, 2>("triad/" + type, false, Triad<T>{-2});
  add_transform<T, 3>("nstream/" + type, true, NStream<T>{-2});
}

// ---- MergeSort ----

struct Less {
  template <class T>
  __device__ bool operator()(const T& a, const T& b) const { return a < b; }
};

struct LessAt {
  const int32_t* keys;
  __device__ bool operator()(int32_t a, int32_t b) const { return keys[a] < keys[b]; }
};

// sort(scratch, bytes) follows CUB's protocol. Its scratch is allocated off the clock.
template <class Sort>
double time_sort(size_t input_bytes, const std::function<void()>& reset, Sort sort) {
  size_t bytes = 0;
  check(sort(nullptr, bytes));
  Array<char> scratch(bytes);
  return median_microseconds(input_bytes, reset, [&] { return sort(scratch.data, bytes); });
}

template <class T>
void add_sort(const std::string& type) {
  for (int words : {1, 5})
    cells["sort/" + type + (words == 1 ? "/random" : "/low-entropy")] = [=](int n) -> Result {
      Array<T> keys(n);
      double time = time_sort(n * sizeof(T), [&] { keys.fill(1, words); }, [&](void* scratch, size_t& bytes) {
        return cub::DeviceMergeSort::StableSortKeys(scratch, bytes, keys.data, n, Less{});
      });
      return {time, checksum(keys.data, n)};
    };
}

template <class T>
void add_pairs(const std::string& type) {
  cells["pairs/" + type + "/random"] = [](int n) -> Result {
    Array<T> keys(n), values(n);
    double time = time_sort(n * sizeof(T), [&] { keys.fill(1), values.fill(2); }, [&](void* scratch, size_t& bytes) {
      return cub::DeviceMergeSort::StableSortPairs(scratch, bytes, keys.data, values.data, n, Less{});
    });
    return {time, checksum(values.data, n)};
  };
}

Result argsort(int n) {
  Array<int32_t> keys(n), order(n);
  keys.fill(1);
  auto reset = [&] { count_up<<<(n + 255) / 256, 256>>>(order.data, n); };
  double time = time_sort(n * sizeof(int32_t), reset, [&](void* scratch, size_t& bytes) {
    return cub::DeviceMergeSort::StableSortKeys(scratch, bytes, order.data, n, LessAt{keys.data});
  });
  return {time, checksum(order.data, n)};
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
  add_streams<int8_t>("int8");
  add_streams<int16_t>("int16");
  add_streams<float>("float32");
  add_streams<double>("float64");
  add_streams<__int128>("Int128");
  add_transform<int8_t, 1>("three-steps/int8", false, ThreeSteps<int8_t>{{-1, -1, -2}});
  add_transform<float, 1>("three-steps/float32", false, ThreeSteps<float>{{-1, -1, -2}});
  add_transform<Floats<3>, 2>("add/12-byte", false, Add<Floats<3>>{});
  add_transform<Floats<6>, 2>("add/24-byte", false, Add<Floats<6>>{});
  add_transform<Floats<22>, 2>("add/88-byte", false, Add<Floats<22>>{});
  add_transform<double, 3>("black-scholes/float64", false, BlackScholes{0.02, 0.3});
  add_transform<float, 2>("mandelbrot/float32", false, Mandelbrot{});

  add_sort<int8_t>("int8");
  add_sort<int16_t>("int16");
  add_sort<int32_t>("int32");
  add_sort<int64_t>("int64");
  add_sort<__int128>("Int128");
  add_sort<float>("float32");
  add_sort<double>("float64");
  add_sort<Complex>("complex64");
  add_sort<Order>("three-fields");
  add_sort<Record<256>>("256-byte");
  add_sort<Record<1024>>("1024-byte");
  add_pairs<int32_t>("int32");
  add_pairs<int64_t>("int64");
  cells["argsort/int32/random"] = argsort;

  std::cout << CUB_MAJOR_VERSION << "." << CUB_MINOR_VERSION << "." << CUB_SUBMINOR_VERSION << std::endl;
  std::string name;
  for (int n; std::cin >> name >> n;) {
    Result result = cells.at(name)(n);
    std::cout << result.microseconds << " " << result.checksum << std::endl;
  }
}
