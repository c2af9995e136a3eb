package sortkey

import (
	"go/token"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/formula"
	"github.com/warpvec/warpvec/internal/translate/lower"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

var plainOps = map[token.Token]formula.Op{
	token.ADD: formula.Add, token.SUB: formula.Sub, token.MUL: formula.Mul, token.QUO: formula.Div, token.REM: formula.Rem,
	token.AND: formula.And, token.OR: formula.Or, token.XOR: formula.Xor, token.SHL: formula.ShiftLeft, token.SHR: formula.ShiftRight,
}

func zeroLike(t formula.Term) formula.Term { return formula.Integer(t.Type(), 0) }

func isLess(x, y formula.Term) formula.Term { return formula.Binary(formula.Less, x, y) }

func isAtMost(x, y formula.Term) formula.Term {
	return formula.Binary(formula.Or, isLess(x, y), formula.Binary(formula.Equal, x, y))
}

func unary(op token.Token, v value) value {
	switch x := v.number(); {
	case op == token.NOT:
		v.term = formula.Not(x)
	case op == token.XOR:
		v.term = formula.Binary(formula.Xor, x, formula.Integer(x.Type(), math.MaxUint64))
	case op == token.SUB && v.typ.Kind == shape.Float: // Subtracting from -0 gives each zero the other sign.
		v.term = formula.Binary(formula.Sub, formula.Float(x.Type(), math.Copysign(0, -1)), x)
	case op == token.SUB:
		v.term = formula.Binary(formula.Sub, zeroLike(x), x)
	}
	return v
}

func (r *reader) binary(op token.Token, left, right value, reached formula.Term) value {
	switch op {
	case token.EQL:
		return boolean(r.equal(left, right))
	case token.NEQ:
		return boolean(formula.Not(r.equal(left, right)))
	case token.AND_NOT:
		op, right = token.AND, unary(token.XOR, right)
	}
	x, y := left.number(), right.number()
	switch op {
	case token.LSS:
		return boolean(isLess(x, y))
	case token.GTR:
		return boolean(isLess(y, x))
	case token.LEQ:
		return boolean(isAtMost(x, y))
	case token.GEQ:
		return boolean(isAtMost(y, x))
	case token.QUO, token.REM:
		if left.typ.IsInteger() {
			r.expect(formula.Not(formula.Binary(formula.Equal, y, zeroLike(y))), reached)
		}
	case token.SHL, token.SHR:
		require(left.typ.IsInteger() && right.typ.IsInteger())
		if right.typ.Kind == shape.Int {
			r.expect(formula.Not(isLess(y, zeroLike(y))), reached)
		}
		y = formula.As(formula.Convert, formula.Uint, y)
	}
	return value{typ: left.typ, term: formula.Binary(plainOps[op], x, y)}
}

func (r *reader) equal(x, y value) formula.Term {
	if isScalar(x.typ) {
		return formula.Binary(formula.Equal, x.term, y.number())
	}
	all := formula.True
	for i := range partCount(x.typ) {
		if x.typ.Kind != shape.Struct || x.typ.Fields[i].Name != "_" {
			all = formula.Binary(formula.And, all, r.equal(r.part(x, i), r.part(y, i)))
		}
	}
	return all
}

func (r *reader) convert(v value, to *shape.Type, reached formula.Term) value {
	if !isScalar(to) {
		require(isCompound(to) && to.Decl == v.typ.Decl && to.Holds == 0)
		v.typ = to
		return v
	}
	x, t := v.number(), scalarType(to)
	if v.typ.Kind == shape.Float && to.IsInteger() { // Go does not say what becomes of a float that is out of range.
		lo, hi := -1.0, math.Ldexp(1, t.Bits())
		if to.Kind == shape.Int {
			lo, hi = -hi/2, hi/2
		}
		r.expect(formula.Binary(formula.And, isLess(formula.Float(x.Type(), lo), x), isLess(x, formula.Float(x.Type(), hi))), reached)
	}
	return value{typ: to, term: formula.As(formula.Convert, t, x)}
}

func (r *reader) builtin(name string, args []value) value {
	v := args[0]
	switch name {
	case "len":
		return value{typ: shape.GoInt, term: integer(partCount(v.dereferenced().typ))}
	case "real":
		return r.part(v, 0)
	case "imag":
		return r.part(v, 1)
	}
	require(name == "min" || name == "max")
	for _, next := range args[1:] {
		v.term = extreme(name == "max", v.number(), next.number())
	}
	return v
}

// extreme returns the built-in min or max.
func extreme(isMax bool, x, y formula.Term) formula.Term {
	lesser, greater, signOfZeros := x, y, formula.Or
	if isMax {
		lesser, greater, signOfZeros = y, x, formula.And
	}
	t := x.Type()
	if t.Kind != shape.Float {
		return formula.Choose(isLess(x, y), lesser, greater)
	}
	tied := formula.Binary(signOfZeros, formula.As(formula.Bitcast, t.Unsigned(), x), formula.As(formula.Bitcast, t.Unsigned(), y))
	neither := formula.Choose(formula.Binary(formula.Equal, x, y), formula.As(formula.Bitcast, t, tied), formula.Float(t, math.NaN()))
	return formula.Choose(isLess(x, y), lesser, formula.Choose(isLess(y, x), greater, neither))
}

// faithful lists the functions of package math whose source in the translator gives the very results of Go's own.
var faithful = []string{"NaN", "IsNaN", "Inf", "IsInf", "Signbit", "Max", "Min"}

// intrinsic returns the results of a call of fn, and true, if those do not come from its source.
func (r *reader) intrinsic(fn *source.Function, reached formula.Term, args []value) ([]value, bool) {
	name := path.Base(fn.Path()) + "." + fn.Name
	var result value
	switch {
	case fn.Path() == shape.DevicePackage:
		require(len(args) > 0 && args[0].typ.Kind == shape.Span)
		result = r.spanMethod(fn.Name, args[0], args[1:], reached)
	case fn.Path() == "cmp" && fn.Name == "Less" && args[0].typ.Kind == shape.Float:
		result = boolean(formula.Binary(formula.Before, args[0].term, args[1].term))
	case fn.Path() == "cmp" && fn.Name == "Less":
		result = boolean(isLess(args[0].number(), args[1].number()))
	case fn.Path() == "cmp" && fn.Name == "Or":
		require(len(args) > 0 && (args[0].typ.IsInteger() || args[0].typ.Kind == shape.Bool))
		result = args[len(args)-1]
		for _, arg := range slices.Backward(args[:len(args)-1]) {
			result = r.choose(formula.Binary(formula.Equal, arg.term, zeroLike(arg.term)), result, arg)
		}
	case lower.IsInPrelude(fn):
		result = callInPrelude(name, args, fn.Shape(fn.Signature))
	default:
		// The CPU calls the program's own code, which the translator's versions of other functions only come close to.
		isOwnVersion := fn.Standard() && fn.Path() != "cmp" && fn.Path() != "math/bits"
		require(!fn.DiffersFromBuild() && !isOwnVersion || fn.Path() == "math" && slices.Contains(faithful, fn.Name))
		return nil, false
	}
	return []value{result}, true
}

func callInPrelude(name string, args []value, signature *shape.Type) value {
	require(len(signature.Results) == 1)
	t := signature.Results[0]
	var terms []formula.Term
	for _, arg := range args {
		terms = append(terms, arg.number())
	}
	if strings.HasPrefix(name, "math.Float") { // Float32bits and its kin.
		return value{typ: t, term: formula.As(formula.Bitcast, scalarType(t), terms[0])}
	}
	call, ok := formula.CallOf(name, terms...)
	require(ok)
	return value{typ: t, term: call}
}

func (r *reader) spanMethod(name string, span value, args []value, reached formula.Term) value {
	switch name {
	case "Len":
		return value{typ: shape.GoInt, term: span.term}
	case "At":
		return r.element(span, args[0], reached)
	}
	require(name == "Slice")
	hi, hiInRange := r.checkedIndex(args[1], formula.Binary(formula.Add, span.term, integer(1)), reached)
	lo, loInRange := r.checkedIndex(args[0], formula.Binary(formula.Add, hi, integer(1)), reached)
	span.at = span.at.plus(formula.Binary(formula.Mul, lo, integer(span.typ.Elem.Size)))
	span.at.valid = formula.Binary(formula.And, span.at.valid, formula.Binary(formula.And, loInRange, hiInRange))
	span.term = formula.Binary(formula.Sub, hi, lo)
	return span
}
