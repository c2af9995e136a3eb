package lower

import (
	"slices"

	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// Callee says what the func values of one type call. It is zero if that is not known.
type Callee struct {
	Function *source.Function // As for [Closure], with Captures.
	Captures []Capture
	Method   *source.Method // As for [Method].
	Partial  bool           // As for [Partial], with Mode.
	Mode     HoldMode
}

// CalleeOf returns what was given to the function that made t.
func CalleeOf(t *shape.Type) Callee {
	switch c := t.Callee.(type) {
	case *closure:
		return Callee{Function: c.fn, Captures: c.captures}
	case *method:
		return Callee{Method: c.Method}
	case *partial:
		return Callee{Partial: true, Mode: c.mode}
	}
	return Callee{}
}

// IsInPrelude reports whether a GPU runs a function of the prelude in place of fn's source.
func IsInPrelude(fn *source.Function) bool {
	return fn.Standard() && fn.Body == nil || slices.Contains(inPrelude[fn.Path()], fn.Name)
}
