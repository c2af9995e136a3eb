package lower

import (
	"go/token"
	"go/types"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// At returns a copy, which for a large element would go to the thread's stack. So such an element is borrowed instead: it
// is read where it lies. That is the same unless the function writes through a Span while it still uses the element, since
// any two Spans may share memory. If it might, the function is compiled again with copies.

// loans is what a function has borrowed so far.
type loans struct {
	exist    bool
	depth    int                 // The fewest loops around any of them.
	declared map[*types.Var]bool // The variables that have been declared since the first.
	stale    bool                // Whether a write has followed one.
	broken   bool                // Whether one may be used after a write.
}

// loadElement returns the present value of a Span's element.
func (f *function) loadElement(element value, pos token.Pos) value {
	if element.typ.Size == 0 {
		return f.zero(element.typ, pos)
	}
	if element.typ.Size > copyLimit && !f.copiesElements && len(f.labels) == 0 {
		element.immutable = true
		if !f.loans.exist {
			f.loans = loans{exist: true, depth: len(f.loops), declared: map[*types.Var]bool{}}
		}
		f.loans.depth = min(f.loans.depth, len(f.loops))
	}
	return f.snapshot(element, pos)
}

// noteWrite records a write through a Span. isLast says that it is the last thing that its statement does.
func (f *function) noteWrite(isLast bool) {
	f.writes = true
	if l := &f.loans; l.exist {
		l.stale = true
		l.broken = l.broken || !isLast || len(f.loops) > l.depth
	}
}

func (l *loans) noteDeclaration(v *types.Var) {
	if l.exist {
		l.declared[v] = true
	}
}

// noteUse records a use of a variable, which may be an element, be part of one, or refer to one.
func (l *loans) noteUse(v *types.Var, place value) {
	mayBeElement := l.declared[v] && place.immutable && place.typ.IsAggregate() && place.typ.Kind != shape.Span
	mayRefer := place.typ.Holds&shape.References != 0 && (l.declared[v] || !place.uniform)
	l.broken = l.broken || l.stale && (mayBeElement || mayRefer)
}
