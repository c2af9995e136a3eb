package ops

import (
	"cmp"

	"golang.org/x/exp/constraints"
)

// Number is any integer or floating-point type.
type Number interface {
	constraints.Integer | constraints.Float
}

// Plus returns a + b.
func Plus[T Number | constraints.Complex](a, b T) T { return a + b }

// Minus returns a - b.
func Minus[T Number | constraints.Complex](a, b T) T { return a - b }

// Multiplies returns a * b.
func Multiplies[T Number | constraints.Complex](a, b T) T { return a * b }

// Divides returns a / b. Integer division by zero panics.
func Divides[T Number | constraints.Complex](a, b T) T { return a / b }

// Negate returns -x.
func Negate[T Number | constraints.Complex](x T) T { return -x }

// Min is the built-in min: NaN if either argument is NaN, and -0 rather than +0.
func Min[T cmp.Ordered](a, b T) T { return min(a, b) }

// Max is the built-in max: NaN if either argument is NaN, and +0 rather than -0.
func Max[T cmp.Ordered](a, b T) T { return max(a, b) }

// Less is [cmp.Less]: NaN comes before every other value, and -0 ties with +0.
func Less[T cmp.Ordered](a, b T) bool { return cmp.Less(a, b) }

// Greater is [Less] with its arguments exchanged: it sorts in descending order, NaN last.
func Greater[T cmp.Ordered](a, b T) bool { return cmp.Less(b, a) }

// Equal returns a == b, so NaN equals nothing.
func Equal[T comparable](a, b T) bool { return a == b }

// And returns a && b.
func And(a, b bool) bool { return a && b }

// Or returns a || b.
func Or(a, b bool) bool { return a || b }

// BitAnd returns a & b.
func BitAnd[T constraints.Integer](a, b T) T { return a & b }

// BitOr returns a | b.
func BitOr[T constraints.Integer](a, b T) T { return a | b }

// BitXor returns a ^ b.
func BitXor[T constraints.Integer](a, b T) T { return a ^ b }
