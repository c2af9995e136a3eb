// Times C++ on the work of ../cxx.go. `peer NAME TYPE N` prints the median time in ms.
#include <hwy/contrib/sort/vqsort.h>
#include <omp.h>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <ips4o.hpp>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

uint64_t mix(uint64_t x) {
  x = (x + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

template <class T>
void fill(T* values, long n) {
#pragma omp parallel for
  for (long i = 0; i < n; ++i) values[i] = std::is_floating_point_v<T> ? T((mix(i) >> 11) * 0x1p-53) : T(mix(i));
}

// As stopwatch in ../main.go.
template <class Reset, class Call>
double median_ms(Reset reset, Call call) {
  std::vector<double> times;
  while (times.size() < 10 && (times.size() < 4 || times.back() <= 60)) {
    reset();
    double start = omp_get_wtime();
    call();
    times.push_back(1000 * (omp_get_wtime() - start));
  }
  std::sort(times.begin() + 1, times.end());
  return times[1 + (times.size() - 1) / 2];
}

template <class T>
T sum(const T* src, long n) {
  T total = 0;
#pragma omp parallel for simd reduction(+ : total)
  for (long i = 0; i < n; ++i) total += src[i];
  return total;
}

template <class T>
T greatest(const T* src, long n) {
  T best = std::numeric_limits<T>::lowest();
#pragma omp parallel for simd reduction(max : best)
  for (long i = 0; i < n; ++i) best = std::max(best, src[i]);
  return best;
}

// Each thread sums its share and then scans it, which is faster than OpenMP's own scan directive.
template <bool inclusive, class T>
void scan(T* dst, const T* src, long n) {
  std::vector<T> sums(omp_get_max_threads());
#pragma omp parallel
  {
    long thread = omp_get_thread_num(), lo = n * thread / sums.size(), hi = n * (thread + 1) / sums.size();
    T total = 0;
#pragma omp simd reduction(+ : total)
    for (long i = lo; i < hi; ++i) total += src[i];
    sums[thread] = total;
#pragma omp barrier
    T before = std::accumulate(sums.begin(), sums.begin() + thread, T(0));
    if (inclusive) std::inclusive_scan(src + lo, src + hi, dst + lo, std::plus<T>(), before);
    else std::exclusive_scan(src + lo, src + hi, dst + lo, before, std::plus<T>());
  }
}

// As in a library, the bounds are known only when it runs.
template <class T>
[[gnu::noipa]] long histogram(const T* src, long n, T lo, T hi) {
  constexpr int kBins = 256;
  long counts[kBins] = {};
  const double scale = kBins / (double(hi) - double(lo));
#pragma omp parallel for reduction(+ : counts[:kBins])
  for (long i = 0; i < n; ++i)
    if (src[i] >= lo && src[i] < hi) ++counts[std::min(kBins - 1, int((double(src[i]) - double(lo)) * scale))];
  return counts[0];
}

template <class T>
double measure(const std::string& name, long n) {
  std::unique_ptr<T[]> input(new T[n]), output(new T[n]);
  T *src = input.get(), *dst = output.get();
  fill(src, n);
  [[maybe_unused]] volatile double result;
  auto streaming = [](auto call) { return median_ms([] {}, call); };
  auto refill = [&] { fill(src, n); };
  using Limits = std::numeric_limits<T>;
  const T lo = Limits::is_integer ? Limits::min() : 0, hi = Limits::is_integer ? Limits::max() : 1;

  if (name == "sum") return streaming([&] { result = sum(src, n); });
  if (name == "max") return streaming([&] { result = greatest(src, n); });
  if (name == "inclusive-scan") return streaming([&] { scan<true>(dst, src, n); });
  if (name == "exclusive-scan") return streaming([&] { scan<false>(dst, src, n); });
  if (name == "histogram") return streaming([&] { result = histogram(src, n, lo, hi); });
  if constexpr (sizeof(T) > 1) {
    if (name == "vqsort") return median_ms(refill, [&] { hwy::Sorter()(src, n, hwy::SortAscending()); });
    if (name == "ips4o") return median_ms(refill, [&] { ips4o::parallel::sort(src, src + n); });
  }
  throw std::invalid_argument("no such work: " + name);
}

int main(int count, char** arguments) {
  if (count != 4) throw std::invalid_argument("usage: peer NAME TYPE N");
  const std::map<std::string, double (*)(const std::string&, long)> by_type = {
      {"uint8", measure<uint8_t>},   {"int32", measure<int32_t>}, {"int64", measure<int64_t>},
      {"uint64", measure<uint64_t>}, {"float32", measure<float>}, {"float64", measure<double>}};
  std::cout << by_type.at(arguments[2])(arguments[1], std::stol(arguments[3])) << "\n";
}
