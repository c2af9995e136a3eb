package lower

import (
	"go/token"

	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

// NVRTC can hang on a min or max of a complement, so comparisons of integers are hidden from its optimiser in any kernel
// that might compute one: see the prelude's complement.cuh. Those that decide how a loop unrolls stay visible, since
// a local array lives in registers only if all its indices become constants.

// noteComplement accounts for an operation on integers from which the optimiser might make a complement.
func (f *frame) noteComplement() { f.deps = append(f.deps, cxx.Header("complement")) }

// mayComplement reports whether x op y needs noteComplement. Division is among these as x / -1 is a negation.
func mayComplement(op token.Token, y value) bool {
	switch op {
	case token.XOR, token.AND_NOT:
		return true
	case token.SUB:
		return y.constant == nil
	case token.MUL, token.QUO:
		return y.constant == nil || !y.bounds().inside(between(0, 1<<7-1))
	}
	return false
}

// isKnownOnceUnrolled reports whether v is a constant in each round of the short loops around it, and no complement.
func (v value) isKnownOnceUnrolled() bool { return v.constant != nil || v.counts }

func needsHiding(x, y value) bool {
	return x.typ.IsInteger() && !(x.isKnownOnceUnrolled() && y.isKnownOnceUnrolled())
}

// ordering returns x op y, where op is <, <=, > or >=.
func (f *frame) ordering(op token.Token, x, y value) value {
	hides, hidden := needsHiding(x, y) && !f.inLoopCondition, &x
	if x.constant != nil {
		hidden = &y
	}
	x, y = wide(x), wide(y)
	if hides {
		*hidden = value{code: "opaque(" + hidden.code + ")", typ: hidden.typ}
	}
	return infix(shape.GoBool, x, op, y)
}

// extreme returns the "min" or the "max" of args.
func (f *frame) extreme(which string, t *shape.Type, args []value, pos token.Pos) value {
	pick := lesser
	if which == "max" {
		pick = greater
	}
	result := wide(f.coerce(args[0], t, pos))
	for _, arg := range args[1:] {
		a, b := result, wide(f.coerce(arg, t, pos))
		hides, name := needsHiding(a, b), which
		if hides {
			name = "opaque_" + which
		}
		result = f.helper("order", name, a.typ, a, b)
		if t.IsInteger() {
			result.within, result.counts = corners(a.bounds(), b.bounds(), pick), !hides
		}
	}
	result.typ = t
	return narrow(result)
}
