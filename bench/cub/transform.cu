#include <cub/device/device_transform.cuh>

#include "peer.cuh"

namespace {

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
  a.fill(1);
  b.fill(2);
  c.fill(3);
  T *x = a.data + offset, *y = b.data + offset, *z = c.data + offset, *to = in_place ? x : out.data;
  auto sources = [&] {
    if constexpr (inputs == 1) return cuda::std::make_tuple(x);
    else if constexpr (inputs == 2) return cuda::std::make_tuple(x, y);
    else return cuda::std::make_tuple(x, y, z);
  }();
  Times time = measure(
      [&] { if (in_place) a.fill(1); },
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
void add_babel_stream(const std::string& type) {
  add_transform<T, 1>("mul/" + type, false, Mul<T>{-2});
  add_transform<T, 2>("add/" + type, false, Add<T>{});
  add_transform<T, 2>("triad/" + type, false, Triad<T>{-2});
  add_transform<T, 3>("nstream/" + type, true, NStream<T>{-2});
}

const bool added = [] {
  add_babel_stream<int8_t>("int8");
  add_babel_stream<int16_t>("int16");
  add_babel_stream<float>("float32");
  add_babel_stream<double>("float64");
  add_babel_stream<__int128>("Int128");
  add_transform<int8_t, 1>("three-steps/int8", false, ThreeSteps<int8_t>{{-1, -1, -2}});
  add_transform<float, 1>("three-steps/float32", false, ThreeSteps<float>{{-1, -1, -2}});
  add_transform<Floats<3>, 2>("add/12-byte", false, Add<Floats<3>>{});
  add_transform<Floats<6>, 2>("add/24-byte", false, Add<Floats<6>>{});
  add_transform<Floats<22>, 2>("add/88-byte", false, Add<Floats<22>>{});
  add_transform<double, 3>("black-scholes/float64", false, BlackScholes{0.02, 0.3});
  add_transform<float, 2>("mandelbrot/float32", false, Mandelbrot{});
  return true;
}();

}  // namespace
