package translate

import (
	"reflect"
)

// closureOf returns the closure that the func f points to, or nil if f is nil or not a func.
func closureOf(f any) pointer {
	if reflect.ValueOf(f).Kind() != reflect.Func {
		return nil
	}
	return interfaceWords(f)[1]
}

// interfaceWords returns the two words of an interface: its dynamic type and, for a func, its closure.
func interfaceWords(f any) [2]pointer { return *(*[2]pointer)(pointer(&f)) }

// An executable is mapped in one piece: its code, then its read-only data, then its variables. So all its read-only
// data lie between any of its functions and any of its variables, and no part of the heap or of a stack does.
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
