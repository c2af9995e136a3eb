// Package radix maps numbers to unsigned ranks that sort as cmp.Compare sorts the numbers, for both backends.
package radix

import (
	"math"
	"reflect"

	"golang.org/x/exp/constraints"
)

// Order ranks the bits of one type of number. An integer's rank is its bits XOR Flip. A float's bits first become
// the sign bit plus or minus their magnitude, which ties the zeros, or else 0 if they are a NaN.
type Order struct {
	Size     int    // Of a number, in bytes.
	Flip     uint64 // No wider than a number.
	Infinity uint64 // Its bits, or 0 for integers.
}

// OrderOf takes any integer or floating-point type.
func OrderOf(t reflect.Type, descending bool) Order {
	o := Order{Size: int(t.Size())}
	switch kind := t.Kind(); {
	case kind == reflect.Float32:
		o.Infinity = uint64(math.Float32bits(float32(math.Inf(1))))
	case kind == reflect.Float64:
		o.Infinity = math.Float64bits(math.Inf(1))
	case kind >= reflect.Int && kind <= reflect.Int64:
		o.Flip = 1 << (t.Bits() - 1)
	}
	if descending {
		o.Flip ^= math.MaxUint64 >> (64 - t.Bits())
	}
	return o
}

// Rank takes a number's bits, with the order's Flip and Infinity.
func Rank[U constraints.Unsigned](bits, flip, infinity U) U {
	if infinity != 0 {
		sign := ^(^U(0) >> 1)
		negative := -(bits / sign) // All ones or none: a branch on the sign would be unpredictable.
		magnitude := bits &^ sign
		bits = sign + (magnitude ^ negative - negative)
		if magnitude > infinity {
			bits = 0
		}
	}
	return bits ^ flip
}
