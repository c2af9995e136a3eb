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

// builtIn starts the names of the functions that panic on behalf of their caller.
var builtIn = []string{
	"runtime.", "testing.", "math/bits.",
	module.Path + "/device.", module.Path + "/backend/cpu.",
}

func panicSite() string {
	for frame := range callstack.Frames() {
		if !slices.ContainsFunc(builtIn, func(prefix string) bool { return strings.HasPrefix(frame.Function, prefix) }) {
			return fmt.Sprintf("%s:%d", frame.File, frame.Line)
		}
	}
	return "unknown place"
}
