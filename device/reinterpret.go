package device

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/warpvec/warpvec/internal/ranges"
)

// Reinterpret returns v's memory as elements of another type, without a copy: a vector of float32 as one of [3]float32,
// or bytes as the numbers that they encode. The result is like a slice of v: it lasts until v is closed, and calls on the
// two are ordered and fail together. Padding is unspecified, and a bool must be given 0 or 1.
//
// v's size must be a multiple of U's. If v is a slice, the bytes before it must be a multiple of the largest power of two
// up to 16 that divides U's size, as they are if it starts at a multiple of that size. Otherwise the result is an empty
// vector whose every use fails, with [ErrLength] or [ErrArgument].
//
// A destination may overlap a source only if their elements coincide, so a call cannot work in place between two sizes.
func Reinterpret[U, T any](v *Vector[T]) *Vector[U] {
	from, to := ranges.Of[T](v), reflect.TypeFor[U]()
	err := cmp.Or(from.Err, ranges.CheckElement(to))
	if err == nil {
		err = checkFits(to, &from.Node)
	}
	if err != nil {
		return wrap(nil, ranges.Invalid[U](err))
	}
	return wrap(v.queue, ranges.Store[U](from.Region.As(int(to.Size()))))
}

// checkFits returns an error unless a vector's memory can hold elements of another type, which kernels move in the widest
// accesses that their size allows.
func checkFits(element reflect.Type, vector *ranges.Node) error {
	const widestAccess = 16
	size := int(element.Size())
	alignment := min(size&-size, widestAccess)
	switch start, end := vector.Region.ByteBounds(); {
	case (end-start)%size != 0:
		return fmt.Errorf("%w: %d bytes are no whole number of %v, which has %d", ErrLength, end-start, element, size)
	case start%alignment != 0:
		return fmt.Errorf("%w: the slice starts %d bytes into its vector, and %v needs a multiple of %d",
			ErrArgument, start, element, alignment)
	}
	return nil
}
