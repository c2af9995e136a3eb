package translate

import (
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"unsafe"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// Up to Go 1.21 all iterations of a loop share its variables, so a closure captures them by address. From Go 1.22
// it may capture them by value. The language version comes from a go.mod, of which a running program keeps no record.
// So this file looks at the closure itself: if the word that would be the address cannot be one, the variable is there
// by value.

// provesByValue reports whether a closure certainly holds a variable of type t by value, and not by address. offset is
// where the value would be.
func provesByValue(closure pointer, offset int, t *shape.Type) bool {
	if t.Size == 0 { // Its address would not be in the heap, so the tests below would prove nothing.
		return false
	}
	aligned := shape.AlignUp(offset, shape.Word)
	padding := unsafe.Slice((*byte)(unsafe.Add(closure, offset)), aligned-offset) // Before an address, it is zero.
	if slices.ContainsFunc(padding, func(b byte) bool { return b != 0 }) {
		return true
	}
	address, ok := peek(uintptr(closure) + uintptr(aligned))
	// Small integers often equal addresses in the program's code. A variable would be in the heap, far above those.
	if !ok || uint64(address) <= math.MaxUint32 && uint64(uintptr(closure)) > math.MaxUint32 {
		return true
	}
	first, ok := peek(address &^ uintptr(shape.Word-1))
	if !ok {
		return true
	}
	// The word is a valid address, but so is the value of a func or of a pointer. If one of those were captured by
	// address, the word would point to another address. It is there by value if the word points to code, or to
	// something that is no address.
	switch leadingPart(t).Kind {
	case shape.Func:
		f := runtime.FuncForPC(first)
		return f != nil && f.Entry() == first
	case shape.Pointer:
		return first != 0 && !isAddress(first)
	}
	return false
}

// leadingPart returns the innermost field or element at the start of a value.
func leadingPart(t *shape.Type) *shape.Type {
	if t.Kind == shape.Array {
		return leadingPart(t.Elem)
	}
	for _, field := range t.Fields {
		if field.Type.Size > 0 {
			return leadingPart(field.Type)
		}
	}
	return t
}

func isAddress(word uintptr) bool {
	_, ok := peek(word &^ uintptr(shape.Word-1))
	return ok
}

// peek returns the word at any address, and whether that address is readable.
//
//go:nocheckptr
//go:norace
func peek(address uintptr) (word uintptr, ok bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	return **(**uintptr)(pointer(&address)), true
}
