package translate

import (
	"reflect"

	"github.com/warpvec/warpvec/internal/memory"
)

// Spans returns the Spans that the func f captures or has bound, as far as they can be found, even if f cannot be
// translated. It allocates only for the result.
//
// Every call of an algorithm, on either backend, passes each of its operators here, so Spans avoids reading source
// where it can. It needs none for a func that captures nothing, nor for ops.Bind of such a func and of values without
// Spans. It does need the source of a closure that captures anything, once, because a running program has no record of
// the types of captures. In generic code every closure captures a dictionary of type arguments, which cannot be told
// from a variable, so there only those that [source.WrapsFunction] recognises are spared.
func Spans(f any) []memory.SpanUse {
	if closure := closureOf(f); closure == nil || isStatic(closure) {
		return nil
	}
	var room [maxInlineBases]pointer
	p, bases := find(f, needSpans, room[:0])
	return p.spansIn(bases)
}

// closureOf returns the closure that the func f points to, or nil if f is nil or not a func.
func closureOf(f any) pointer {
	if reflect.ValueOf(f).Kind() != reflect.Func {
		return nil
	}
	return interfaceWords(f)[1]
}

// interfaceWords returns the two words of an interface: its dynamic type and, for a func, its closure.
func interfaceWords(f any) [2]pointer { return *(*[2]pointer)(pointer(&f)) }

// An executable is mapped as one piece, with its code first, then its read-only data, then its variables. So every
// read-only datum lies between any function and any variable, and no part of the heap or of a stack does.
var (
	aVariable     = byte(1)
	beforeStatics = reflect.ValueOf(interfaceWords).Pointer()
	afterStatics  = uintptr(pointer(&aVariable))
)

// isStatic reports whether a closure is part of the executable, which means that it captures nothing. The compiler
// emits one read-only closure for each func without captures, and allocates all others at run time.
func isStatic(closure pointer) bool {
	return beforeStatics < uintptr(closure) && uintptr(closure) < afterStatics
}
