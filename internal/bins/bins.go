// Package bins divides an interval into a histogram's bins of equal width. The CPU and the GPU use the same constants
// and the same arithmetic, so they put every sample in the same bin.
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

// Even is a set of bins of equal width. Floating says which of the other two fields is in use.
type Even struct {
	Floating bool
	Integers Integers
	Floats   Floats
}

// Divide returns count bins over [lo, hi).
func Divide[T Number](lo, hi T, count int) (Even, error) {
	floating := T(1)/2 != 0
	ordered := lo < hi // It is false for a NaN.
	switch {
	case !ordered || math.IsInf(float64(lo), 0) || math.IsInf(float64(hi), 0):
		return Even{}, fmt.Errorf("%w: bins over [%v, %v), which is empty or not finite", errs.Argument, lo, hi)
	case floating:
		return Even{Floating: true, Floats: divideFloats(float64(lo), float64(hi), count)}, nil
	}
	return Even{Integers: divideIntegers(uint64(lo), uint64(hi), count)}, nil
}

// Integers puts x in bin (x-Lo) * count / Width, rounded down. To avoid the division, it multiplies by count / Width,
// kept in fixed point with 128 bits of fraction.
//
// That factor is too large by at most 2^-128, so the product is too large by less than 2^-64. An exact quotient lies at
// least 1/Width below the next whole number, so the error never changes the bin.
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

// Bin returns the bin of the sample Lo + offset. offset must be less than Width.
func (b *Integers) Bin(offset uint64) int {
	high, middle := bits.Mul64(offset, b.FractionHigh)
	low, _ := bits.Mul64(offset, b.FractionLow)
	_, carry := bits.Add64(middle, low, 0)
	return int(offset*b.Whole + high + carry)
}

// IsNarrow reports whether Width is so small that 64 bits of fraction are enough, by the same argument.
func (b *Integers) IsNarrow() bool { return b.Width <= 1<<32 }

// NarrowBin is Bin with one long multiplication less, for bins that are narrow.
func (b *Integers) NarrowBin(offset uint64) int {
	high, _ := bits.Mul64(offset, b.FractionHigh+1)
	return int(offset*b.Whole + high)
}

// Floats puts x in bin (x*Shrink - Origin) * Scale, rounded down, and computed in float64.
type Floats struct {
	Lo, Hi float64
	Shrink float64 // A power of two that brings the bounds near 1, so that neither their difference nor Scale overflows.
	Origin float64 // Lo * Shrink.
	Scale  float64 // Rounded up, so that a sample on an edge does not fall into the bin below.
	Last   int     // The last bin, which rounding must not pass.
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

// Bin returns the bin of a sample in [Lo, Hi). The conversion to float64 keeps Go from fusing a multiply-add.
func (b *Floats) Bin(x float64) int {
	return int(min(int64((float64(x*b.Shrink)-b.Origin)*b.Scale), int64(b.Last)))
}
