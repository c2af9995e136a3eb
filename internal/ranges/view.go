package ranges

import (
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
)

// View is a node with its static type. Its functions may be called only if the node has no error.
type View[T any] struct {
	Node
	Narrow    func(memory.Window) *View[T] // Narrow returns the range of the elements that a window picks.
	NewReader func() Reader[T]             // Each goroutine needs a reader of its own, as readers own buffers.
	NewWriter func() Writer[T]             // The same goes for writers.
}

// Cut returns elements lo up to hi, or a range that carries an error if there are no such elements.
func (v *View[T]) Cut(lo, hi int) *View[T] {
	switch {
	case v.Err != nil:
		return v
	case lo < 0 || hi < lo || hi > v.Len():
		return Invalid[T](fmt.Errorf("%w: slice [%d:%d] of %d elements", errs.OutOfRange, lo, hi, v.Len()))
	}
	return v.Narrow(memory.Window{First: lo, Step: 1, Len: hi - lo})
}

// Block names Len elements to read or write: those at Indices or, if that is nil, those from First on.
type Block struct {
	First, Len int
	Indices    []int
}

// Positions returns where in a window the block's elements lie. It reuses *buffer.
func (b Block) Positions(w memory.Window, buffer *[]int) []int {
	positions := Resized(buffer, b.Len)
	if b.Indices == nil {
		position := w.At(b.First)
		for i := range positions {
			positions[i] = position
			position += w.Step
		}
	}
	for i, index := range b.Indices {
		positions[i] = w.At(index)
	}
	return positions
}

// Reader returns a block's elements, on the host. They are valid until its next call, and must not be changed.
type Reader[T any] func(Block) []T

// Writer stores a block's elements, on the host.
type Writer[T any] func(Block, []T)

// Failure is what a Reader or Writer panics with to end the call with an error.
type Failure struct{ Err error }

// Resized makes *buffer n long, reusing its memory if there is enough, and returns it.
func Resized[T any](buffer *[]T, n int) []T {
	*buffer = slices.Grow((*buffer)[:0], n)[:n]
	return *buffer
}

// Invalid returns a range that carries err to the call that uses it.
func Invalid[T any](err error) *View[T] {
	return &View[T]{Node: Node{Element: reflect.TypeFor[T](), Err: err}}
}

// Sealed is the part of iter.Range that keeps other modules from implementing it.
type Sealed[T any] interface{ view() *View[T] }

func (v *View[T]) view() *View[T] { return v }

// Handle makes the type that embeds it a range. Its view can be replaced, as when a vector grows.
type Handle[T any] struct{ current atomic.Pointer[View[T]] }

func (h *Handle[T]) view() *View[T] { return h.current.Load() }

// Replace sets a handle's view. It is not a method, since the public types that embed a Handle would export it.
func Replace[T any](h *Handle[T], v *View[T]) { h.current.Store(v) }

// Of returns r's view, which is never nil. R is a type parameter to spare callers a conversion between interfaces.
func Of[T any, R Sealed[T]](r R) *View[T] {
	if value := reflect.ValueOf(r); value.IsValid() && !value.IsZero() {
		if v := r.view(); v != nil {
			return v
		}
	}
	return Invalid[T](fmt.Errorf("%w: nil range or zero Vector", errs.Argument))
}

// ByBlocks returns a range that is mapped from inner, with a faster way for the CPU to compute a block of it.
func ByBlocks[T, U any](mapped *View[U], inner *View[T], compute func(results []U, values []T)) *View[U] {
	if mapped.Err != nil {
		return mapped
	}
	return &View[U]{
		Node:   mapped.Node,
		Narrow: func(w memory.Window) *View[U] { return ByBlocks(mapped.Narrow(w), inner.Narrow(w), compute) },
		NewReader: func() Reader[U] {
			read := inner.NewReader()
			var results []U
			return func(b Block) []U {
				compute(Resized(&results, b.Len), read(b))
				return results
			}
		},
	}
}
