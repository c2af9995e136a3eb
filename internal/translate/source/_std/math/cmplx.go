package cmplx

import "math"

func Abs(z complex128) float64              { return math.Hypot(real(z), imag(z)) }
func Phase(z complex128) float64            { return math.Atan2(imag(z), real(z)) }
func Polar(z complex128) (r, theta float64) { return Abs(z), Phase(z) }
func Rect(r, theta float64) complex128      { return complex(r*math.Cos(theta), r*math.Sin(theta)) }
func Conj(z complex128) complex128          { return complex(real(z), -imag(z)) }
func Inf() complex128                       { return complex(math.Inf(1), math.Inf(1)) }
func NaN() complex128                       { return complex(math.NaN(), math.NaN()) }
func IsInf(z complex128) bool               { return math.IsInf(real(z), 0) || math.IsInf(imag(z), 0) }
func IsNaN(z complex128) bool               { return z != z && !IsInf(z) }
func Log(z complex128) complex128           { return complex(math.Log(Abs(z)), Phase(z)) }

func Log10(z complex128) complex128 {
	z = Log(z)
	return complex(math.Log10E*real(z), math.Log10E*imag(z))
}

func Exp(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch undefinedAngle := y-y != 0; {
	case y == 0 && (x != x || math.IsInf(x, 1)):
		return z
	case undefinedAngle && math.IsInf(x, -1):
		return complex(0, math.Copysign(0, y))
	case undefinedAngle && math.IsInf(x, 1):
		return complex(x, math.NaN())
	}
	return Rect(math.Exp(x), y)
}

func Sqrt(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch {
	case math.IsInf(y, 0):
		return complex(math.Inf(1), y)
	case y == 0 && x < 0:
		return complex(0, math.Copysign(math.Sqrt(-x), y))
	case y == 0:
		return complex(math.Sqrt(math.Abs(x)), y)
	}
	// Scaling keeps the modulus clear of overflow and of subnormals.
	in, out := 0x1p54, 0x1p-27
	if math.Abs(x) > 4 || math.Abs(y) > 4 {
		in, out = 0x1p-2, 0x1p1
	}
	x, y = x*in, y*in
	large := math.Sqrt(0.5*math.Hypot(x, y) + 0.5*math.Abs(x))
	small := math.Abs(0.5 * y / large)
	if x < 0 {
		large, small = small, large
	}
	return complex(large*out, math.Copysign(small*out, y))
}

func Pow(z, w complex128) complex128 {
	if z == 0 {
		switch {
		case IsNaN(w):
			return NaN()
		case real(w) == 0:
			return 1
		case real(w) > 0:
			return 0
		case imag(w) == 0:
			return complex(math.Inf(1), 0)
		}
		return Inf()
	}
	modulus, phase := Polar(z)
	r, theta := math.Pow(modulus, real(w)), real(w)*phase
	if imag(w) != 0 {
		r *= math.Exp(-imag(w) * phase)
		theta += imag(w) * math.Log(modulus)
	}
	return Rect(r, theta)
}
