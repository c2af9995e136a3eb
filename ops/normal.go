package ops

import (
	"math"

	"github.com/warpvec/warpvec/math32"
)

// Normal numbers come in pairs from the Box-Muller transform. Its logarithm, sine and cosine are series here, built from
// operations that every device rounds alike, since those of package math differ from one device to another.

// Normal32 returns number i of the sequence, from the normal distribution of mean 0 and standard deviation 1. Its
// magnitude is below 6.8.
func (r Random) Normal32(i int) float32 {
	x, _ := normalPair32(r.Uint64(i))
	return x
}

// Normal32x4 returns four independent numbers like that of Normal32, which is the first. It costs little more than one.
func (r Random) Normal32x4(i int) (x [4]float32) {
	upper, lower := r.block(uint64(i))
	x[0], x[1] = normalPair32(upper)
	x[2], x[3] = normalPair32(lower)
	return x
}

// Normal64 is [Random.Normal32] in double precision. Its magnitude is below 9.5.
func (r Random) Normal64(i int) float64 { return r.Normal64x2(i)[0] }

// Normal64x2 returns two independent numbers like that of Normal64, which is the first. It costs no more than one.
func (r Random) Normal64x2(i int) [2]float64 {
	upper, lower := r.block(uint64(i))
	uniform := math.FMA(float64(upper), 0x1p-64, 0x1p-65)
	radius := math.Sqrt(-2 * log64(uniform))

	angle := float64(int64(lower<<2)) * (math.Pi / 4 / (1 << 63))
	square := angle * angle
	sin := angle * polynomial(math.FMA, square,
		1, -1./6, 1./120, -1./5040, 1./362880, -1./39916800, 1./6227020800, -1./1307674368000)
	cos := polynomial(math.FMA, square,
		1, -1./2, 1./24, -1./720, 1./40320, -1./3628800, 1./479001600, -1./87178291200, 1./20922789888000)
	x, y := onCircle(radius, sin, cos, uint32(lower>>62))
	return [2]float64{x, y}
}

func normalPair32(bits uint64) (x, y float32) {
	upper, lower := uint32(bits>>32), uint32(bits)
	uniform := math32.FMA(float32(upper), 0x1p-32, 0x1p-33)
	radius := math32.Sqrt(-2 * log32(uniform))

	angle := float32(int32(lower<<2)) * (math.Pi / 4 / (1 << 31))
	square := angle * angle
	sin := angle * polynomial(math32.FMA, square, 1, -1./6, 1./120, -1./5040, 1./362880)
	cos := polynomial(math32.FMA, square, 1, -1./2, 1./24, -1./720, 1./40320)
	return onCircle(radius, sin, cos, lower>>30)
}

// onCircle takes the sine and cosine of an angle within π/4 of zero, and returns that point in one of four quadrants.
func onCircle[F float32 | float64](radius, sin, cos F, quadrant uint32) (x, y F) {
	if quadrant&1 != 0 {
		sin, cos = cos, sin
	}
	if quadrant&2 != 0 {
		radius = -radius
	}
	return F(radius * cos), F(radius * sin) //nolint:unconvert // The conversions keep Go from fusing these with a caller's additions.
}

// log32 and log64 take a positive number that is not subnormal. They split it into a power of two and a factor m within
// √2 of 1, whose logarithm is 2·atanh((m-1)/(m+1)).

func log32(x float32) float32 {
	const sqrtHalf = 0x3f3504f3
	exponent := int32(math.Float32bits(x)-sqrtHalf) >> 23
	m := math.Float32frombits(math.Float32bits(x) - uint32(exponent)<<23)
	s := (m - 1) / (m + 1)
	return math32.FMA(float32(exponent), math.Ln2, s*polynomial(math32.FMA, s*s, 2, 2./3, 2./5, 2./7))
}

func log64(x float64) float64 {
	const sqrtHalf = 0x3fe6a09e667f3bcd
	exponent := int64(math.Float64bits(x)-sqrtHalf) >> 52
	m := math.Float64frombits(math.Float64bits(x) - uint64(exponent)<<52)
	s := (m - 1) / (m + 1)
	series := polynomial(math.FMA, s*s, 2, 2./3, 2./5, 2./7, 2./9, 2./11, 2./13, 2./15, 2./17, 2./19)
	return math.FMA(float64(exponent), math.Ln2, s*series)
}

// polynomial evaluates one by Horner's rule. The constant coefficient comes first.
func polynomial[F float32 | float64](fma func(x, y, z F) F, x F, coefficients ...F) F {
	sum := coefficients[len(coefficients)-1]
	for i := len(coefficients) - 2; i >= 0; i-- {
		sum = fma(sum, x, coefficients[i])
	}
	return sum
}
