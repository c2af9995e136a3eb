package cpu

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/callstack"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/module"
	"github.com/warpvec/warpvec/internal/ranges"
)

// runOperators runs work and passes a panic or a Goexit to fail, as an error with the operator's file and line.
func runOperators(fail func(error), work func()) {
	returned := false
	defer func() {
		switch cause := recover().(type) {
		case nil:
			if !returned {
				fail(fmt.Errorf("%w: %s: runtime.Goexit was called", errs.Panic, panicSite()))
			}
		case ranges.Failure:
			fail(cause.Err)
		default:
			fail(fmt.Errorf("%w: %s: %v", errs.Panic, panicSite(), cause))
		}
	}()
	work()
	returned = true
}

// libraryPrefixes match the functions that panic on behalf of their caller, and so are not the place to report.
var libraryPrefixes = []string{
	"runtime.", "testing.", "math/bits.",
	module.Path + "/device.", module.Path + "/backend/cpu.",
}

// panicSite returns the file and line of the user's code that is panicking on this goroutine.
func panicSite() string {
	for frame := range callstack.Frames() {
		matches := func(prefix string) bool { return strings.HasPrefix(frame.Function, prefix) }
		if !slices.ContainsFunc(libraryPrefixes, matches) {
			return fmt.Sprintf("%s:%d", frame.File, frame.Line)
		}
	}
	return "unknown place"
}
