// Package bind lets the translator see into the closures that ops.Bind returns, without their source.
//
// Each such closure captures one pointer, to a Record of the bound value and the function. Where the compiler puts that
// pointer in the closure is not assumed: Register searches for its value, the first time that it meets the closure's code.
package bind

import (
	"reflect"
	"sync"
	"unsafe"
)

// Header starts every Record and describes the rest of it.
type Header struct {
	Identity unsafe.Pointer // Equal for all records of one type. The translator expects it in the first word.
	Type     reflect.Type   // The type of the whole Record.
}

// Record is a value and the function, of type F, that takes it as its first argument.
type Record[P, F any] struct {
	Header
	Func  F
	Value P
}

// New makes a Record.
func New[P, F any](value P, f F) *Record[P, F] {
	t := reflect.TypeFor[Record[P, F]]()
	return &Record[P, F]{Header{reflect.ValueOf(t).UnsafePointer(), t}, f, value}
}

var offsets sync.Map // From a closure's code to the offset of its record.

// Register notes the code of closure, a func that captures only r, as that of a bound operator, and returns closure. If
// the record's function is nil, it returns nil.
func Register[P, F, C any](r *Record[P, F], closure C) (none C) {
	if reflect.ValueOf(r.Func).IsNil() {
		return none
	}
	register(&r.Header, *(*unsafe.Pointer)(unsafe.Pointer(&closure)))
	return closure
}

func register(header *Header, closure unsafe.Pointer) {
	code := *(*uintptr)(closure)
	if _, known := offsets.Load(code); known {
		return
	}
	// Besides the record's address, the closure holds at most a dictionary of type arguments.
	const word = unsafe.Sizeof(code)
	for offset := word; offset <= 2*word; offset += word {
		if *(*uintptr)(unsafe.Add(closure, offset)) == uintptr(unsafe.Pointer(header)) {
			offsets.Store(code, offset)
			return
		}
	}
}

// Offset says whether closures with this code are bound operators, and where they hold the pointer to their Record.
func Offset(code uintptr) (offset uintptr, bound bool) {
	found, bound := offsets.Load(code)
	offset, _ = found.(uintptr)
	return offset, bound
}
