package ops

import (
	"math"
	"strconv"
)

// Float16 is a number in IEEE 754's half precision: 11 significant bits, and magnitudes up to 65504. It is for
// storage, so compute in float32 and convert. The zero value is 0.
//
// It is no [Number], so that nothing can take its bits for an integer. Sort it with MergeSort and [Float16.Less]. The
// operator == compares bits, by which -0 differs from 0 and a NaN equals itself.
type Float16 struct{ bits uint16 }

// Float16From returns the Float16 that is nearest to x, and on a tie the even one. Magnitudes from 65520 on become
// infinities. Every NaN becomes the same one.
func Float16From(x float32) Float16 { return Float16{halfFromSingle(x)} }

// Float16FromBits returns the Float16 that has these bits.
func Float16FromBits(bits uint16) Float16 { return Float16{bits} }

// Bits returns h's bits.
func (h Float16) Bits() uint16 { return h.bits }

// Float32 returns h's exact value.
func (h Float16) Float32() float32 { return singleFromHalf(h.bits) }

// Less reports whether h is less than other, in the order of [Less]: a NaN is least, and -0 equals 0.
func (h Float16) Less(other Float16) bool { return Less(h.Float32(), other.Float32()) }

// String formats h as its float32 value.
func (h Float16) String() string { return formatFloat32(h.Float32()) }

// BFloat16 is the upper half of a float32: it has the same range, and 8 significant bits. In all else it is like
// [Float16].
type BFloat16 struct{ bits uint16 }

// BFloat16From returns the BFloat16 that is nearest to x, and on a tie the even one. Every NaN becomes the same one.
func BFloat16From(x float32) BFloat16 {
	if x != x {
		return BFloat16{halfNaN}
	}
	return BFloat16{uint16(roundedShift(math.Float32bits(x), 16))}
}

// BFloat16FromBits returns the BFloat16 that has these bits.
func BFloat16FromBits(bits uint16) BFloat16 { return BFloat16{bits} }

// Bits returns h's bits.
func (h BFloat16) Bits() uint16 { return h.bits }

// Float32 returns h's exact value.
func (h BFloat16) Float32() float32 { return math.Float32frombits(uint32(h.bits) << 16) }

// Less reports whether h is less than other, in the order of [Less]: a NaN is least, and -0 equals 0.
func (h BFloat16) Less(other BFloat16) bool { return Less(h.Float32(), other.Float32()) }

// String formats h as its float32 value.
func (h BFloat16) String() string { return formatFloat32(h.Float32()) }

func formatFloat32(x float32) string { return strconv.FormatFloat(float64(x), 'g', -1, 32) }

// roundedShift returns x >> n, rounded to the nearest and on a tie to the even.
func roundedShift(x uint32, n uint) uint32 { return (x + (1<<(n-1) - 1) + x>>n&1) >> n }

// A GPU does each of the two conversions below in one instruction, which the translator puts in their place. They give
// the same NaNs as it does.
const (
	halfNaN, singleNaN = 0x7fff, 0x7fffffff

	halfSign, halfInfinity, leastNormalHalf = 0x8000, 0x7c00, 0x0400

	extraBits = 23 - 10          // Those of a float32's fraction that a half lacks.
	extraBias = (127 - 15) << 23 // The difference between the biases of their exponents, in a float32's bits.
)

func halfFromSingle(x float32) uint16 {
	sign := uint16(math.Float32bits(x)>>16) & halfSign
	switch magnitude := math.Abs(float64(x)); {
	case x != x:
		return halfNaN
	case magnitude < 0x1p-14:
		return sign | uint16(math.RoundToEven(magnitude*0x1p24))
	default:
		rounded := roundedShift(math.Float32bits(float32(magnitude))-extraBias, extraBits)
		return sign | uint16(min(rounded, halfInfinity))
	}
}

func singleFromHalf(bits uint16) float32 {
	sign := uint32(bits&halfSign) << 16
	switch magnitude := uint32(bits &^ halfSign); {
	case magnitude > halfInfinity:
		return math.Float32frombits(singleNaN)
	case magnitude == halfInfinity:
		return math.Float32frombits(sign | 0xff<<23)
	case magnitude < leastNormalHalf:
		return math.Float32frombits(sign | math.Float32bits(float32(magnitude)*0x1p-24))
	default:
		return math.Float32frombits(sign | (magnitude<<extraBits + extraBias))
	}
}
