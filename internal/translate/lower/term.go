package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// term says how a value relates to the loops around it, so that a check on it can move out of them: see hoist.go.
//
// A loop's depth is the number of loops around it. A term is known at a depth if its least and greatest values in all
// the iterations of the loop there can be computed before that loop.
type term struct {
	typ *shape.Type

	// code, if it is set, has the term's one value in the loops at this depth and deeper.
	code     string
	depth    int
	constant constant.Value

	// If op is set, the term is x op y, for a binary operator or one of those below.
	op   token.Token
	x, y *term

	knownAt int // The least depth at which it is known.
	size    int // Its operations, at all levels.
}

// The operations of a term that have no operator in Go.
const (
	opMin     = token.LSS
	opMax     = token.GTR
	opConvert = token.ASSIGN // The term is x, in another type, and y means nothing.
	opCount   = token.RANGE  // The term is a loop's counter, which lies between x and y.
)

// maxTermSize keeps the checks before a loop short.
const maxTermSize = 32

// invariant returns the term of code, which does not change in the loops at this depth and deeper.
func invariant(code string, t *shape.Type, depth int) *term {
	return &term{typ: t, code: code, depth: depth, knownAt: depth}
}

// termOf returns v's term, or nil if it has none.
func termOf(v value) *term {
	if v.constant == nil || !v.typ.IsInteger() {
		return v.term
	}
	t := invariant(v.code, v.typ, 0)
	t.constant = v.constant
	return t
}

// derive returns the term x op y of type t, or nil if an operand has none.
func derive(t *shape.Type, x *term, op token.Token, y *term) *term {
	if x == nil || y == nil || x.size+y.size >= maxTermSize {
		return nil
	}
	return &term{typ: t, depth: math.MaxInt, op: op, x: x, y: y, knownAt: max(x.knownAt, y.knownAt), size: x.size + y.size + 1}
}

// deriveFrom notes that the integer v is x op y.
func (v *value) deriveFrom(x value, op token.Token, y value) {
	v.term = derive(v.typ, termOf(x), op, termOf(y))
	v.uniform = x.isUniform() && y.isUniform()
}

// named returns the term of a name that is given to t inside so many loops. t may be nil. It is kept only if it is known
// outside the innermost of them, since a variable that it is made of might otherwise change while the name lasts.
func (t *term) named(name string, typ *shape.Type, depth int) *term {
	switch {
	case t == nil || t.knownAt >= depth && t.constant == nil:
		return invariant(name, typ, depth)
	case t.op == token.ILLEGAL:
		return t
	}
	both := *t
	both.code, both.depth = name, depth
	return &both
}

// selecting returns the term of a part of t, such as a field, whose code has t's between a prefix and a suffix. t may be nil.
func (t *term) selecting(prefix, suffix string, typ *shape.Type) *term {
	if t == nil || t.code == "" {
		return nil
	}
	return invariant(prefix+t.code+suffix, typ, t.depth)
}

// variableTerm returns the term of a local or captured variable at this point, or nil if any call might change it.
func (f *function) variableTerm(v *types.Var, place value) *term {
	use := f.usage.Of(v)
	if !place.immutable && (use.Addressed || use.Captured) {
		return nil
	}
	changesIn := func(loop ast.Node) bool {
		isInside := func(change source.Change) bool { return source.Contains(loop, change.Node.Pos()) }
		return source.Contains(loop, v.Pos()) || slices.ContainsFunc(f.usage.ChangesOf(v), isInside)
	}
	depth := 0
	for depth < len(f.loops) && changesIn(f.loops[depth].node) {
		depth++
	}
	return invariant(place.operand(), place.typ, depth)
}

// counterTerm returns the term of the counter of a loop that starts at first, and goes on while counter test end. It moves
// by a step, which direction adds or subtracts. The result is nil if the loop does not move towards its end.
func (f *function) counterTerm(counter value, first *term, test token.Token, end *term, direction token.Token, step *term) *term {
	t := counter.typ
	backwards, towardsEnd := token.SUB, test == token.LSS || test == token.LEQ
	if direction == token.SUB {
		backwards, towardsEnd = token.ADD, test == token.GTR || test == token.GEQ
	}
	if !towardsEnd || step == nil || step.op != token.ILLEGAL || step.constant != nil && constant.Sign(step.constant) < 0 {
		return nil
	}
	last := end
	if test == token.LSS || test == token.GTR {
		last = derive(t, end, backwards, termOf(f.integer(1)))
	}
	// The step past the last value must not wrap. Taking it and coming back has that tested.
	last = derive(t, derive(t, last, direction, step), backwards, step)
	if depth := len(f.loops) - 1; first == nil || first.knownAt > depth {
		first = invariant(counter.code, t, depth) // Before its loop, the counter holds its first value.
	}
	if direction == token.SUB {
		first, last = last, first
	}
	return derive(t, first, opCount, last).named(counter.code, t, len(f.loops))
}
