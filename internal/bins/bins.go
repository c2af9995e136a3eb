// Package bins divides an interval into bins of equal width, by arithmetic that both backends repeat exactly.
package bins

import (
	"fmt"
	"math"
	"math/bits"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/errs"
)

// Max is the most bins that a histogram may have.
const Max = math.MaxInt32

// Number is the type of a sample.
type Number interface {
	constraints.Integer | constraints.Float
}

// Even is the bins for integers or for floats.
type Even struct {
	Floating bool
	Integers Integers
	Floats   Floats
}

// Divide returns count bins over [lo, hi).
func Divide[T Number](lo, hi T, count int) (Even, error) {
	switch floating, ordered := T(1)/2 != 0, lo < hi; {
	case !ordered || math.IsInf(float64(lo), 0) || math.IsInf(float64(hi), 0):
		return Even{}, fmt.Errorf("%w: bins over [%v, %v), which is empty or not finite", errs.Argument, lo, hi)
	case floating:
		return Even{Floating: true, Floats: divideFloats(float64(lo), float64(hi), count)}, nil
	}
	return Even{Integers: divideIntegers(uint64(lo), uint64(hi), count)}, nil
}

// Integers puts x in bin (x-Lo) * count / Width, rounded down, by multiplying with count / Width in fixed point.
//
// That factor is too large by at most 2^-128, so the product is by less than 2^-64. An exact quotient that is not
// whole lies at least 1/Width below the next that is, so the error never changes the bin.
type Integers struct {
	Lo, Width                        uint64
	Whole, FractionHigh, FractionLow uint64
}

func divideIntegers(lo, hi uint64, count int) Integers {
	width := hi - lo
	high, rest := bits.Div64(uint64(count)%width, 0, width)
	low, _ := bits.Div64(rest, 0, width)
	return Integers{lo, width, uint64(count) / width, high, low + 1}
}

// Bin takes the sample minus Lo, which must be less than Width.
func (b *Integers) Bin(offset uint64) int {
	high, middle := bits.Mul64(offset, b.FractionHigh)
	low, _ := bits.Mul64(offset, b.FractionLow)
	_, carry := bits.Add64(middle, low, 0)
	return int(offset*b.Whole + high + carry)
}

// Floats bins a sample in float64.
type Floats struct {
	Lo, Hi float64
	Shrink float64 // A power of two that brings the bounds near 1, lest their difference or Scale overflow.
	Origin float64 // Lo times that.
	Scale  float64 // Rounded up, so that a sample on an edge does not fall short of it.
	Last   int
}

func divideFloats(lo, hi float64, count int) Floats {
	const maxExponent = 1000 // So that Shrink is a normal number.
	_, exponent := math.Frexp(max(-lo, hi))
	shrink := math.Ldexp(1, -min(max(exponent, -maxExponent), maxExponent))
	origin := float64(lo * shrink)
	width := float64(hi*shrink) - origin
	scale := float64(count) / width
	if math.FMA(scale, width, -float64(count)) < 0 {
		scale = math.Nextafter(scale, math.Inf(1))
	}
	return Floats{lo, hi, shrink, origin, scale, count - 1}
}

// Bin takes a sample in [Lo, Hi). The conversion keeps Go from fusing the operations.
func (b *Floats) Bin(x float64) int {
	return int(min(int64((float64(x*b.Shrink)-b.Origin)*b.Scale), int64(b.Last)))
}
