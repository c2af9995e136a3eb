package lower

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"

	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

func (f *function) unary(e *ast.UnaryExpr) value {
	if e.Op == token.ARROW {
		f.refuse(e.Pos(), "do that outside the operator", "a receive from a channel")
	}
	x := f.expr(e.X)
	switch {
	case e.Op == token.AND:
		if _, fresh := ast.Unparen(e.X).(*ast.CompositeLit); fresh {
			x = f.allocate(x, e.Pos())
		}
		return f.addressOf(x, e.Pos())
	case e.Op == token.ADD:
		return value{code: x.code, needsParens: x.needsParens, typ: x.typ}
	case e.Op == token.NOT:
		return prefix("!", x)
	case e.Op == token.XOR:
		f.noteComplement()
		return narrow(prefix("~", x))
	case x.typ.IsInteger():
		f.noteComplement()
		negated := f.preludeCall("integer", "neg", x.typ, x)
		negated.term, negated.uniform = derive(x.typ, termOf(f.integer(0)), token.SUB, termOf(x)), x.uniform
		return negated
	case x.typ.Kind == shape.Complex:
		f.deps = append(f.deps, cxx.Header("complex"))
	}
	return prefix("-", x)
}

// narrow converts the result of a C++ operation back to its type, if C++ has promoted that to int.
func narrow(v value) value {
	if v.typ.Size < 4 {
		v.code, v.needsParens = v.typ.Decl.Short+"("+v.code+")", false
	}
	return v
}

// widen returns an 8- or 16-bit integer as an int32, to be compared or converted, and any other value as it is. That
// avoids a fault in NVIDIA's assembler: see wide in the prelude's core.cuh.
func widen(v value) value {
	if !v.typ.IsInteger() || v.typ.Size >= 4 {
		return v
	}
	widened := value{code: "wide(" + v.code + ")", typ: int32Type, valueRange: v.bounds(), foldsWhenUnrolled: v.isKnownOnceUnrolled()}
	widened.term, widened.uniform = termOf(v), v.uniform
	if v.constant != nil {
		widened.code = v.constant.ExactString()
	}
	return widened
}

// logical returns x && y or x || y, where right compiles y. If y is cheap and has no effects, it is evaluated without a
// branch. If it needs statements, they go inside an if.
func (f *function) logical(op token.Token, x value, right func() value) value {
	var y value
	var setup []string
	cost := f.costOf(func() { setup = f.collect(func() { y = right() }) })
	if cost <= cheapOperand {
		f.lines = append(f.lines, setup...)
		return eagerLogical(op, x, y)
	}
	if len(setup) == 0 && !f.aliased {
		return infix(x.typ, x, op, y)
	}
	result := value{code: f.names.Fresh("t"), typ: x.typ, immutable: true}
	f.emit("bool %s = %s;", result.code, x.code)
	test := "if (" + result.code + ")"
	if op == token.LOR {
		test = "if (!" + result.code + ")"
	}
	f.braces(test, append(setup, fmt.Sprintf("%s = %s;", result.code, y.code)))
	return result
}

// rightOperand is expr for the right operand of op. A constant shift count may be of any numeric kind and any size, so
// it is clamped to 64.
func (f *function) rightOperand(op token.Token, e ast.Expr) value {
	if c := f.fn.Types[e].Value; c != nil && c.Kind() != constant.Unknown && (op == token.SHL || op == token.SHR) {
		count, exact := constant.Uint64Val(constant.ToInt(c))
		if !exact {
			count = 64
		}
		return f.literal(constant.MakeUint64(min(count, 64)), int32Type, e.Pos())
	}
	return f.expr(e)
}

// binary returns x op y, for any binary operator but && and ||.
func (f *function) binary(op token.Token, x, y value, pos token.Pos) value {
	switch {
	case op == token.SHL || op == token.SHR:
		return f.shift(op, x, y, pos)
	case x.typ == nil:
		return f.compareWithNil(op, y, pos)
	case y.typ == nil:
		return f.compareWithNil(op, x, pos)
	case x.typ.Kind == shape.Interface && y.typ.Kind != shape.Interface:
		y = f.coerce(y, x.typ, pos)
	case x.constant != nil || y.typ.Kind == shape.Interface:
		x = f.coerce(x, y.typ, pos)
	case y.constant != nil:
		y = f.coerce(y, x.typ, pos)
	}
	if x.typ.Kind == shape.String {
		return f.stringOperation(op, x, y, pos)
	}
	if x.typ.Kind == shape.Complex {
		f.deps = append(f.deps, cxx.Header("complex"))
	}
	if (op == token.QUO || op == token.REM) && (y.constant == nil || !x.typ.IsInteger()) {
		f.cost += expensive
		f.instructions += divisionInstructions
	}
	switch op {
	case token.EQL, token.NEQ:
		return f.equality(op, x, y, pos)
	case token.LSS, token.LEQ, token.GTR, token.GEQ:
		return f.ordering(op, x, y)
	}
	if !x.typ.IsInteger() {
		f.multipliesFloats = f.multipliesFloats || op == token.MUL || op == token.QUO
		return infix(x.typ, x, op, y)
	}
	exact := combine(op, x.bounds(), y.bounds()).ifFits(x.typ)
	v := f.arithmetic(op, x, y, exact != nil, pos)
	v.valueRange = exact
	v.deriveFrom(x, op, y)
	if mayComplement(op, y) {
		f.noteComplement()
	} else {
		v.foldsWhenUnrolled = x.isKnownOnceUnrolled() && y.isKnownOnceUnrolled()
	}
	return v
}

// wrappingHelpers names the functions in the prelude's integer.cuh that wrap on overflow, as Go does.
var wrappingHelpers = map[token.Token]string{token.ADD: "add", token.SUB: "sub", token.MUL: "mul", token.QUO: "quo", token.REM: "rem"}

// arithmetic returns x op y for integers. It uses the C++ operator where that means the same, and otherwise a helper.
func (f *function) arithmetic(op token.Token, x, y value, cannotWrap bool, pos token.Pos) value {
	native := cannotWrap || x.typ.Kind == shape.Uint && x.typ.Size >= 4
	if op == token.QUO || op == token.REM {
		if y.bounds().contains(0) {
			y = f.stabilize(y, pos)
			f.panicIf(y.code+" == 0", pos, "integer divide by zero")
		}
		// The helpers also speed up a division of 64 bits by a variable.
		native = !y.bounds().contains(-1) && (x.typ.Size < 8 || y.constant != nil)
	}
	if name, wraps := wrappingHelpers[op]; wraps && !native {
		return f.preludeCall("integer", name, x.typ, x, y)
	}
	if op == token.AND_NOT {
		op = token.AND
		y = value{code: "~" + y.operand()}
	}
	return narrow(infix(x.typ, x, op, y))
}

// shift returns x << count or x >> count. C++ leaves counts beyond the width undefined, so those need a helper.
func (f *function) shift(op token.Token, x, count value, pos token.Pos) value {
	if !count.bounds().nonNegative() {
		count = f.stabilize(count, pos)
		f.panicIf(count.code+" < 0", pos, "negative shift amount")
	}
	var v value
	switch short := count.bounds().inside(between(0, 8*x.typ.Size-1)); {
	case short && (op == token.SHR || x.typ.Kind == shape.Uint):
		v = narrow(infix(x.typ, x, op, count))
	case op == token.SHL:
		v = f.preludeCall("integer", "shl", x.typ, x, count)
	default:
		v = f.preludeCall("integer", "shr", x.typ, x, count)
	}
	v.valueRange = combine(op, x.bounds(), count.bounds()).ifFits(x.typ)
	v.deriveFrom(x, op, count)
	return v
}
