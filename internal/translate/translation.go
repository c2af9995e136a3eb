package translate

import (
	"slices"
	"unsafe"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/translate/lower"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

type pointer = unsafe.Pointer

// location is a place in a func value, as a base and an offset from it.
//
// A func value is a small graph of objects: closures, the records of ops.Bind, and variables that are held by address.
// The addresses of those objects, in the order in which the inspector meets them, are the func value's bases. Base 0 is
// its own closure. A location names a base by its index, so it is valid for every func value of the same structure.
type location struct{ base, offset int }

func (l location) plus(offset int) location { return location{l.base, l.offset + offset} }

// in returns the address of l in the func value that has these bases.
func (l location) in(bases []pointer) pointer { return unsafe.Add(bases[l.base], l.offset) }

// translation is what all func values of one structure have in common. Two have the same structure if they have the
// same type and code, and so do all the funcs that they hold.
type translation struct {
	functor lower.Functor
	moves   []move // They fill in the functor's state.
	spans   []heldSpan

	operator *shape.Type // The func's type, which says what it calls.
	orders   keyOrders   // If it is a comparator, its keys.

	// untranslated means that the source has not been read. All that is known is that the func holds no Span.
	untranslated bool

	err     error           // The refusal, if there is one.
	library *source.Library // The packages that were registered then. A later registration may lift the refusal.
}

// move copies bytes from a func value to an offset in the functor's state.
type move struct {
	from     location
	to, size int
	isText   bool // Whether from is a string, whose bytes are copied instead. size is then the room for them.
}

// adjoins reports whether next starts where m ends, on both sides.
func (m move) adjoins(next move) bool {
	return !m.isText && !next.isText && m.from.plus(m.size) == next.from && m.to+m.size == next.to
}

// heldSpan is where a func value holds a Span, and whether the operator may write through it.
type heldSpan struct {
	location
	written bool
}

func (tr *translation) appendState(state []byte, bases []pointer) []byte {
	start := len(state)
	state = slices.Grow(state, tr.functor.Size)[:start+tr.functor.Size]
	clear(state[start:])
	for _, m := range tr.moves {
		if m.isText {
			copy(state[start+m.to:][:m.size], *(*string)(m.from.in(bases)))
		} else {
			copy(state[start+m.to:], unsafe.Slice((*byte)(m.from.in(bases)), m.size))
		}
	}
	for _, variable := range tr.functor.Live {
		copy(state[start+variable.Offset:], unsafe.Slice((*byte)(variable.Address), variable.Size))
	}
	return state
}

func (tr *translation) spansIn(bases []pointer) []memory.SpanUse {
	if len(tr.spans) == 0 {
		return nil
	}
	uses := make([]memory.SpanUse, len(tr.spans))
	for i, span := range tr.spans {
		uses[i] = memory.SpanUse{Span: *(*memory.Span)(span.in(bases)), Written: span.written}
	}
	return uses
}
