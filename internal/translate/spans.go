package translate

import (
	"github.com/warpvec/warpvec/internal/memory"
)

// Spans returns the Spans that the func f captures or has bound, as far as they can be found, even if f cannot be
// translated. It allocates only for the result.
//
// Every call of an algorithm, on either backend, passes each of its operators here, so Spans avoids reading source
// where it can. It needs none for a func that captures nothing, nor for ops.Bind of such a func and of values without
// Spans. It does need the source of a closure that captures anything, once, because a running program has no record of
// the types of captures. In generic code every closure captures a dictionary of type arguments, which cannot be told
// from a variable, so there only those that [source.WrappedFunction] recognises are spared.
func Spans(f any) []memory.SpanUse {
	if closure := closureOf(f); closure == nil || isStatic(closure) {
		return nil
	}
	var room [maxInlineBases]pointer
	tr, bases := find(f, needSpans, room[:0])
	return tr.spansIn(bases)
}
