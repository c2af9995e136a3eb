// Complex arithmetic. Like Go's, products and quotients are computed in float64 and rounded once.
namespace go {

template <class To, class From> GO_INLINE Complex<To> resize(Complex<From> a) { return {To(a.re), To(a.im)}; }

template <class T> GO_INLINE bool operator==(Complex<T> a, Complex<T> b) { return a.re == b.re && a.im == b.im; }
template <class T> GO_INLINE bool operator!=(Complex<T> a, Complex<T> b) { return !(a == b); }
template <class T> GO_INLINE Complex<T> operator-(Complex<T> a) { return {-a.re, -a.im}; }
template <class T> GO_INLINE Complex<T> operator+(Complex<T> a, Complex<T> b) { return {a.re + b.re, a.im + b.im}; }
template <class T> GO_INLINE Complex<T> operator-(Complex<T> a, Complex<T> b) { return {a.re - b.re, a.im - b.im}; }

template <class T> GO_INLINE Complex<T> operator*(Complex<T> x, Complex<T> y) {
  const Complex<float64> a = resize<float64>(x), b = resize<float64>(y);
  return {T(a.re * b.re - a.im * b.im), T(a.re * b.im + a.im * b.re)};
}

// The infinities and zeros that C99's annex G asks for where the formula for a / b gives only NaN.
GO_INLINE Complex<float64> special_quotient(Complex<float64> a, Complex<float64> b, Complex<float64> otherwise) {
  const float64 infinity = bit_cast<float64>(0x7FFULL << 52);
  auto infinite = [=](Complex<float64> z) { return fabs(z.re) == infinity || fabs(z.im) == infinity; };
  auto finite = [=](Complex<float64> z) { return fabs(z.re) < infinity && fabs(z.im) < infinity; };
  auto direction = [=](Complex<float64> z) {
    return Complex<float64>{copysign(float64(fabs(z.re) == infinity), z.re), copysign(float64(fabs(z.im) == infinity), z.im)};
  };
  if (b.re == 0 && b.im == 0 && (a.re == a.re || a.im == a.im)) {
    return {copysign(infinity, b.re) * a.re, copysign(infinity, b.re) * a.im};
  }
  float64 scale;
  if (infinite(a) && finite(b)) {
    a = direction(a);
    scale = infinity;
  } else if (finite(a) && infinite(b)) {
    b = direction(b);
    scale = 0;
  } else {
    return otherwise;
  }
  return {scale * (a.re * b.re + a.im * b.im), scale * (a.im * b.re - a.re * b.im)};
}

// Division by Smith's method, which scales by the larger part of the divisor to avoid overflow.
template <class T> GO_INLINE Complex<T> operator/(Complex<T> x, Complex<T> y) {
  const Complex<float64> a = resize<float64>(x), b = resize<float64>(y);
  Complex<float64> q;
  if (fabs(b.re) >= fabs(b.im)) {
    const float64 ratio = b.im / b.re, divisor = b.re + ratio * b.im;
    q = {(a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor};
  } else {
    const float64 ratio = b.re / b.im, divisor = b.im + ratio * b.re;
    q = {(a.re * ratio + a.im) / divisor, (a.im * ratio - a.re) / divisor};
  }
  return resize<T>(q.re != q.re && q.im != q.im ? special_quotient(a, b, q) : q);
}

}  // namespace go
