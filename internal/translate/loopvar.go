package translate

import (
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"unsafe"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// Up to Go 1.21 all rounds of a range loop share its variables, so a closure holds them by address. The version comes
// from a go.mod, of which a running program keeps no record. But a closure that holds no such address shows that its
// package is of a later one.

// provesByValue reports whether a closure that holds a variable of type t at this offset if it does so by value is
// known not to hold its address instead.
func provesByValue(closure pointer, offset int, t *shape.Type) bool {
	if t.Size == 0 { // Its address would not be in the heap.
		return false
	}
	aligned := shape.AlignUp(offset, shape.Word)
	padding := unsafe.Slice((*byte)(unsafe.Add(closure, offset)), aligned-offset) // If an address follows.
	if slices.ContainsFunc(padding, func(b byte) bool { return b != 0 }) {
		return true
	}
	address, ok := peek(uintptr(closure) + uintptr(aligned))
	// The program's code lies at addresses that are common as integers, and the heap lies far above those.
	if !ok || uint64(address) <= math.MaxUint32 && uint64(uintptr(closure)) > math.MaxUint32 {
		return true
	}
	first, ok := peek(address &^ uintptr(shape.Word-1))
	if !ok {
		return true
	}
	// It is an address, as the value of a func or a pointer is too. By address, it would point to another of those.
	switch leadingPart(t).Kind {
	case shape.Func:
		f := runtime.FuncForPC(first)
		return f != nil && f.Entry() == first
	case shape.Pointer:
		_, isAddress := peek(first)
		return first != 0 && !isAddress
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

// peek returns the word at any address, and whether there is memory to read there.
//
//go:nocheckptr
//go:norace
func peek(address uintptr) (word uintptr, ok bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	return **(**uintptr)(pointer(&address)), true
}
