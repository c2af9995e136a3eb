package iter

import (
	"cmp"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Map returns the read-only range of f applied to each element of r.
func Map[T, U any](r Range[T], f func(T) U) Range[U] {
	if err := ranges.CheckOperator(f); err != nil {
		return ranges.Invalid[U](err)
	}
	return mapped(ranges.Of(r), f, nil)
}

// MapOutput returns a write-only range that stores f of each value in r.
func MapOutput[T, U any](r Range[U], f func(T) U) Range[T] {
	if err := ranges.CheckOperator(f); err != nil {
		return ranges.Invalid[T](err)
	}
	return mapped(ranges.Of(r), nil, f)
}

// MapReadWrite returns a range that is [Map] with read when it is read, and [MapOutput] with write when it is
// written. The two need not be inverses.
func MapReadWrite[T, U any](r Range[T], read func(T) U, write func(U) T) Range[U] {
	if err := cmp.Or(ranges.CheckOperator(read), ranges.CheckOperator(write)); err != nil {
		return ranges.Invalid[U](err)
	}
	return mapped(ranges.Of(r), read, write)
}

// mapped returns the range that applies read and write to the elements of inner. Either may be nil.
func mapped[T, U any](inner *ranges.View[T], read func(T) U, write func(U) T) *ranges.View[U] {
	v := &ranges.View[U]{
		Node:   ranges.Derive[U](ranges.Mapped, inner.Len(), &inner.Node),
		Narrow: func(w memory.Window) *ranges.View[U] { return mapped(inner.Narrow(w), read, write) },
		NewReader: func() ranges.Reader[U] {
			readInner := inner.NewReader()
			var buffer []U
			return func(b ranges.Block) []U { return apply(&buffer, readInner(b), read) }
		},
		NewWriter: func() ranges.Writer[U] {
			writeInner := inner.NewWriter()
			var buffer []T
			return func(b ranges.Block, values []U) { writeInner(b, apply(&buffer, values, write)) }
		},
	}
	// A nil func in an interface is not a nil interface, so only the operators that exist are stored.
	if read != nil {
		v.Read = read
	}
	if write != nil {
		v.Write = write
	}
	return v
}

// apply returns f of each value, in *buffer.
func apply[T, U any](buffer *[]U, values []T, f func(T) U) []U {
	ranges.Apply(ranges.Resized(buffer, len(values)), values, f)
	return *buffer
}
