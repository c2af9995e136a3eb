package iter

import (
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Discard returns a write-only range of n elements that forgets what is written to it.
func Discard[T any](n int) Range[T] { return sink[T](memory.Whole(n), nil) }

// TabulateOutput returns a write-only range of n elements that calls f(i, x) when x is written to element i.
// f acts through the Spans that it holds.
func TabulateOutput[T any](n int, f func(i int, x T)) Range[T] {
	v := sink(memory.Whole(n), f)
	v.Refuse(ranges.CheckOperator(f))
	return v
}

// sink returns a range that calls f, unless that is nil, with the position in window of each element that is written.
func sink[T any](window memory.Window, f func(int, T)) *ranges.View[T] {
	if err := ranges.CheckLength(window.Len); err != nil {
		return ranges.Invalid[T](err)
	}
	v := &ranges.View[T]{
		Node:   ranges.Derive[T](ranges.Sink, window.Len),
		Narrow: func(w memory.Window) *ranges.View[T] { return sink(window.Narrow(w), f) },
		NewWriter: func() ranges.Writer[T] {
			if f == nil {
				return func(ranges.Block, []T) {}
			}
			var positions []int
			return func(b ranges.Block, values []T) {
				for i, position := range b.Positions(window, &positions) {
					f(position, values[i])
				}
			}
		},
	}
	v.Region.Window = window
	if f != nil {
		v.Write = f
	}
	return v
}
