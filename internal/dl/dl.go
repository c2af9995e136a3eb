// Package dl loads C libraries at run time and calls their functions, so that a program builds without the CUDA toolkit
// and starts without a driver. It is the module's only cgo.
package dl

import "errors"

// ErrUnsupported is wrapped by Open's error in a build that cannot load any library, where installing one would not
// help.
var ErrUnsupported = errors.New("this build has no GPU support")

// Library is a loaded shared library.
type Library uintptr

// Func is a C function whose arguments are all integers or pointers, at most [maxArgs] of them.
type Func uintptr

const maxArgs = 9

// Call calls f. Arguments may be Go pointers, converted to uintptr in the call expression itself.
//
//go:uintptrescapes
func (f Func) Call(args ...uintptr) uintptr { return invoke(0, 0, f, args) }

// CallAfter calls first(arg) and then f on the same thread, with no chance for the goroutine to move in between. If
// first returns a status other than 0, CallAfter returns that and does not call f. The caller must make sure that any
// Go memory that args point to is on the heap and stays alive.
func (f Func) CallAfter(first Func, arg uintptr, args []uintptr) uintptr {
	return invoke(first, arg, f, args)
}

// CallOnLargeStack is Call on a new thread with a stack of largeStack bytes. The stacks of Go's threads follow
// ulimit -s, and have only 2 MiB where that is unlimited.
//
//go:uintptrescapes
func (f Func) CallOnLargeStack(args ...uintptr) (uintptr, error) { return invokeOnLargeStack(f, args) }

// largeStack is a size of address space. Only the part that is used takes memory.
const largeStack = 64 << 20
