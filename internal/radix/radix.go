// Package radix gives both backends the keys for a radix sort. A number's rank is an unsigned integer of the same size,
// and ranks are in the order in which cmp.Compare puts the numbers.
package radix

import (
	"math"
	"reflect"

	"golang.org/x/exp/constraints"
)

// Order says how to rank one type of number. An integer's rank is its bits XOR Flip. A float's bits are first replaced
// by the value of the sign bit plus or minus their magnitude, so that -0 and +0 are equal, or by 0 if they are a NaN.
type Order struct {
	Size     int    // Of a number, in bytes.
	Flip     uint64 // It has no bits beyond Size.
	Infinity uint64 // The bits of +Inf, or 0 for an integer type.
}

// OrderOf returns the Order of any integer or floating-point type.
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

// Rank returns the rank of the number that has these bits, given the Flip and the Infinity of its Order.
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
