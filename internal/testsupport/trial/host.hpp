// Runs translated operators on the host. Each job reads its input from stdin and writes its output to stdout.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// CUDA has this function, but the C library does not. It is found by bisection.
double erfinv(double x) {
  if (!(fabs(x) < 1) || x == 0) return fabs(x) > 1 ? NAN : x / (1 - fabs(x));
  double low = -6, high = 6;
  for (int i = 0; i < 100; i++) (erf((low + high) / 2) < x ? low : high) = (low + high) / 2;
  return low;
}

template <class T> T read_value() {
  T x;
  if (fread(&x, sizeof x, 1, stdin) != 1) abort();
  return x;
}

template <class T> void write_value(const T& x) { fwrite(&x, sizeof x, 1, stdout); }

// Input: the functor; the size and the bytes of the Span that is its first field, or 0; n pairs of arguments.
// Output: n times a result and a fault site.
template <class Fault, class Functor, class A, class B> void run_calls(int n) {
  auto f = read_value<Functor>();
  if (const auto size = read_value<size_t>()) {
    void* elements = malloc(size);
    if (fread(elements, size, 1, stdin) != 1) abort();
    memcpy(&f, &elements, sizeof elements);
  }
  while (n--) {
    const auto a = read_value<A>();
    const auto b = read_value<B>();
    Fault fault;
    write_value(f(fault, a, b));
    write_value(fault.site);
  }
}

// Input: the functor, whose first field is a Span, then that Span's elements. Output: the elements and a fault site.
template <class Fault, class Functor, class Elements> void run_loop(int n) {
  auto f = read_value<Functor>();
  auto elements = read_value<Elements>();
  const void* address = &elements;
  memcpy(&f, &address, sizeof address);
  Fault fault;
  for (long long i = 0; i < n && !fault.site; i++) f(fault, i);
  write_value(elements);
  write_value(fault.site);
}
