package device

import (
	"embed"
	"fmt"
	"unsafe"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// The translator reads this package's declarations to learn the types of variables that operators capture.
//
//go:embed *.go
var ownSource embed.FS

func init() { source.RegisterCaller(ownSource, 0) }

// Span gives an operator random access to a vector's elements. An operator gets one by capturing it or through
// ops.Bind, and may run only on that vector's device. The zero Span is empty.
//
// A call tracks its operators' Spans as it does its ranges: for failures, for Close, and for the order among streams.
// A Span given to ops.Bind is always tracked. A captured one is not if the translator cannot read the closure, as when
// its package is not registered or a captured variable is reassigned. A GPU refuses such a closure; the CPU runs it.
type Span[T any] struct {
	_    [0]*T // Tells the translator what T is, and forbids conversion to a Span of another type.
	span memory.Span
}

// Len returns the number of elements.
func (s Span[T]) Len() int { return s.span.Len }

// At returns element i. It is for use inside operators, and panics if i is out of range.
func (s Span[T]) At(i int) T { return *s.element(i) }

// Set stores x in element i. It is for use inside operators, and panics if i is out of range.
// Operators run in parallel, so only one call may use an element that is set, unless all use atomic functions.
func (s Span[T]) Set(i int, x T) { *s.element(i) = x }

// Slice returns elements lo up to hi. It works both inside operators and outside them, and panics unless
// 0 <= lo <= hi <= s.Len().
func (s Span[T]) Slice(lo, hi int) Span[T] {
	if uint(hi) > uint(s.span.Len) || uint(lo) > uint(hi) {
		panic(sliceError{lo, hi, s.span.Len})
	}
	return Span[T]{span: s.span.Slice(lo, hi, int(unsafe.Sizeof(*new(T))))}
}

func (s Span[T]) element(i int) *T {
	if uint(i) >= uint(s.span.Len) || s.span.Host == nil {
		panic(spanError{i, s.span.Len})
	}
	return (*T)(unsafe.Add(s.span.Host, uintptr(i)*unsafe.Sizeof(*new(T))))
}

// spanError puts off formatting, which keeps At and Set small enough to be inlined.
type spanError struct{ index, length int }

func (e spanError) Error() string {
	if uint(e.index) < uint(e.length) {
		return "this Span's vector is on a GPU: only operators running there can use it; elsewhere use the vector's Get and Set"
	}
	return fmt.Sprintf("index out of range [%d] with length %d", e.index, e.length)
}

type sliceError struct{ lo, hi, length int }

func (e sliceError) Error() string {
	return fmt.Sprintf("slice bounds out of range [%d:%d] with length %d", e.lo, e.hi, e.length)
}
