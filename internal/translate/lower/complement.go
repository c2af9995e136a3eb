package lower

import (
	"go/token"

	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

// NVRTC's optimiser can loop for ever on a min or max of a bitwise complement. So in any kernel that might compute a
// complement, comparisons of integers are made opaque to it: see the prelude's complement.cuh. Comparisons that decide
// how a loop unrolls stay visible, since a local array lives in registers only if all its indices become constants.

// noteComplement records an operation on integers that the optimiser might turn into a complement. It includes the
// header that makes opaque comparisons take effect.
func (f *function) noteComplement() { f.deps = append(f.deps, cxx.Header("complement")) }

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

// isKnownOnceUnrolled reports whether v becomes a constant when the short loops around it are unrolled, and involves no
// complement.
func (v value) isKnownOnceUnrolled() bool { return v.constant != nil || v.foldsWhenUnrolled }

// needsOpaque reports whether a comparison of x and y must be made opaque.
func needsOpaque(x, y value) bool {
	return x.typ.IsInteger() && (!x.isKnownOnceUnrolled() || !y.isKnownOnceUnrolled())
}

// ordering returns x op y, where op is <, <=, > or >=.
func (f *function) ordering(op token.Token, x, y value) value {
	hides := needsOpaque(x, y) && !f.inLoopCondition
	hidden := &x
	if x.constant != nil {
		hidden = &y
	}
	x, y = widen(x), widen(y)
	if hides {
		*hidden = value{code: "opaque(" + hidden.code + ")", typ: hidden.typ}
	}
	return infix(shape.GoBool, x, op, y)
}

// minOrMax returns the "min" or the "max" of args.
func (f *function) minOrMax(which string, t *shape.Type, args []value, pos token.Pos) value {
	if t.Kind == shape.String {
		return f.extremeString(which, t, args, pos)
	}
	pick, op := lesser, opMin
	if which == "max" {
		pick, op = greater, opMax
	}
	result := widen(f.coerce(args[0], t, pos))
	for _, arg := range args[1:] {
		a, b := result, widen(f.coerce(arg, t, pos))
		hides := needsOpaque(a, b)
		name := which
		if hides {
			name = "opaque_" + which
		}
		result = f.preludeCall("order", name, a.typ, a, b)
		if t.IsInteger() {
			result.valueRange = corners(a.bounds(), b.bounds(), pick)
			result.foldsWhenUnrolled = !hides
			result.deriveFrom(a, op, b)
		}
	}
	result.typ = t
	return narrow(result)
}
