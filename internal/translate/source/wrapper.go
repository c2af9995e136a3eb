package source

import (
	"reflect"
	"runtime"
	"strings"
	"sync"
)

// WrappedFunction returns the symbol of a generic function if code is known to be the wrapper that the compiler makes when generic
// code uses that as a value, and otherwise "". Its closure holds nothing but a dictionary of type arguments, unlike that of a
// literal or of a method value. A wrapper is recognised only if instructions of the function were inlined into it.
func WrappedFunction(code uintptr) string {
	if !literalsLookDifferent() {
		return ""
	}
	return seemsToWrap(code)
}

func seemsToWrap(code uintptr) string {
	for pc := code; ; pc++ {
		// Unless an address is the last one, CallersFrames lists all the calls inlined there, but leaves out wrappers.
		frames := runtime.CallersFrames([]uintptr{pc + 1, 0})
		outermost, more := frames.Next()
		for more {
			outermost, more = frames.Next()
		}
		if outermost.Entry != code {
			return ""
		}
		if outermost.Func == nil { // The frame is inlined, so the function around it was left out.
			_, name := splitSymbol(outermost.Function)
			if !strings.HasSuffix(outermost.Function, "[...]") || strings.Contains(name, ".") {
				return ""
			}
			return outermost.Function
		}
	}
}

// literalsLookDifferent tests the running program's runtime, which does not promise to list frames in that way.
var literalsLookDifferent = sync.OnceValue(func() bool {
	return seemsToWrap(reflect.ValueOf(timesLiteral(3)).Pointer()) == ""
})

//go:noinline
func timesLiteral[T ~int](k T) func(T) T { return func(x T) T { return times(k, x) } }

func times[T ~int](k, x T) T { return k * x }
