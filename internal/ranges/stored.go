package ranges

import (
	"reflect"

	"github.com/warpvec/warpvec/internal/memory"
)

// Store returns the range of a region's elements.
func Store[T any](region memory.Region) *View[T] {
	return &View[T]{
		Node: Node{Kind: Stored, Element: reflect.TypeFor[T](), Region: region},
		Narrow: func(w memory.Window) *View[T] {
			return Store[T](memory.Region{Buffer: region.Buffer, Window: region.Narrow(w)})
		},
		NewReader: func() Reader[T] {
			elements := memory.Elements[T](region.Buffer)
			var buffer []T
			var positions []int
			return func(b Block) []T {
				if region.Step == 1 && b.Indices == nil {
					return elements[region.At(b.First):][:b.Len]
				}
				values := Resized(&buffer, b.Len)
				for i, position := range b.Positions(region.Window, &positions) {
					values[i] = elements[position]
				}
				return values
			}
		},
		NewWriter: func() Writer[T] {
			elements := memory.Elements[T](region.Buffer)
			var positions []int
			return func(b Block, values []T) {
				if region.Step == 1 && b.Indices == nil {
					copy(elements[region.At(b.First):], values)
					return
				}
				for i, position := range b.Positions(region.Window, &positions) {
					elements[position] = values[i]
				}
			}
		},
	}
}

// Slice returns the host memory of a contiguous range, or nil for any other.
func (v *View[T]) Slice() []T {
	if !v.Contiguous() {
		return nil
	}
	return memory.Elements[T](v.Region.Buffer)[v.Region.First:][:v.Len()]
}

// Count returns the range of a window's positions.
func Count(window memory.Window) *View[int] {
	return &View[int]{
		Node:   Node{Kind: Positions, Element: reflect.TypeFor[int](), Region: memory.Region{Window: window}},
		Narrow: func(w memory.Window) *View[int] { return Count(window.Narrow(w)) },
		NewReader: func() Reader[int] {
			var buffer []int
			return func(b Block) []int { return b.Positions(window, &buffer) }
		},
	}
}
