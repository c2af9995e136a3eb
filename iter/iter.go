// Package iter builds lazy, random-access ranges. They nest freely and cost no memory: an algorithm computes
// their elements inside its own kernel or loop. One range may be made of fewer than 10,000 others, on a GPU up
// to 150 deep; Slice, Take, Stride and Reverse do not count.
//
// A range made from a vector refers to the elements that the vector had at the time. A range built from bad
// arguments carries the error to the call that uses it.
//
// Functions given to this package are operators, as described in package ops.
package iter

import (
	"embed"
	"fmt"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// Range is a sequence that an algorithm can read, write or both: a *device.Vector[T], or what this package
// returns. No other type can implement it.
type Range[T any] interface {
	Len() int
	ranges.Sealed[T]
}

// Slice returns elements lo up to hi of r. It is writable if r is.
func Slice[T any](r Range[T], lo, hi int) Range[T] { return ranges.Of(r).Cut(lo, hi) }

// Take returns the first n elements of r, or all if it has fewer. It is writable if r is.
func Take[T any](r Range[T], n int) Range[T] {
	if err := ranges.CheckLength(n); err != nil {
		return ranges.Invalid[T](err)
	}
	v := ranges.Of(r)
	return v.Cut(0, min(n, v.Len()))
}

// Reverse returns r from its last element to its first. It is writable if r is.
func Reverse[T any](r Range[T]) Range[T] {
	v := ranges.Of(r)
	if v.Err != nil {
		return v
	}
	return v.Narrow(memory.Window{First: v.Len() - 1, Step: -1, Len: v.Len()})
}

// Stride returns elements 0, step, 2*step and so on of r, for a step of at least 1. It is writable if r is.
func Stride[T any](r Range[T], step int) Range[T] {
	v := ranges.Of(r)
	switch {
	case v.Err != nil:
		return v
	case step < 1:
		return ranges.Invalid[T](fmt.Errorf("%w: step %d is below 1", errs.Argument, step))
	case v.Len() == 0:
		return v
	}
	return v.Narrow(memory.Window{Step: step, Len: (v.Len()-1)/step + 1})
}
