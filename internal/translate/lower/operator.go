package lower

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

func (f *frame) unary(e *ast.UnaryExpr) value {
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
		return value{code: x.code, compound: x.compound, typ: x.typ}
	case e.Op == token.NOT:
		return prefix("!", x)
	case e.Op == token.XOR:
		f.noteComplement()
		return narrow(prefix("~", x))
	case x.typ.IsInteger():
		f.noteComplement()
		return f.helper("integer", "neg", x.typ, x)
	case x.typ.Kind == shape.Complex:
		f.deps = append(f.deps, cxx.Header("complex"))
	}
	return prefix("-", x)
}

// narrow undoes the promotion of small integers in C++.
func narrow(v value) value {
	if v.typ.Size < 4 {
		v.code, v.compound = v.typ.Decl.Short+"("+v.code+")", false
	}
	return v
}

// wide returns a small integer as an int32, to be ordered or converted: see the prelude. Other values stay as they are.
func wide(v value) value {
	if !v.typ.IsInteger() || v.typ.Size >= 4 {
		return v
	}
	widened := value{code: "wide(" + v.code + ")", typ: int32Type, within: v.bounds(), counts: v.isKnownOnceUnrolled()}
	if v.constant != nil {
		widened.code = v.constant.ExactString()
	}
	return widened
}

// logical returns x && y or x || y.
func (f *frame) logical(op token.Token, x value, right func() value) value {
	var y value
	var prelude []string
	if f.costing(func() { prelude = f.aside(func() { y = right() }) }) <= cheapOperand {
		f.lines = append(f.lines, prelude...)
		return eager(op, x, y)
	}
	if len(prelude) == 0 && !f.aliased {
		return infix(x.typ, x, op, y)
	}
	result := value{code: f.names.Fresh("t"), typ: x.typ, frozen: true}
	f.emit("bool %s = %s;", result.code, x.code)
	test := "if (" + result.code + ")"
	if op == token.LOR {
		test = "if (!" + result.code + ")"
	}
	f.braces(test, append(prelude, fmt.Sprintf("%s = %s;", result.code, y.code)))
	return result
}

// rightOperand is expr, except that a constant shift count may be of any kind and size.
func (f *frame) rightOperand(op token.Token, e ast.Expr) value {
	if c := f.fn.Types[e].Value; c != nil && c.Kind() != constant.Unknown && (op == token.SHL || op == token.SHR) {
		count, exact := constant.Uint64Val(constant.ToInt(c))
		if !exact {
			count = 64
		}
		return f.literal(constant.MakeUint64(min(count, 64)), int32Type, e.Pos())
	}
	return f.expr(e)
}

func (f *frame) binary(op token.Token, x, y value, pos token.Pos) value {
	switch {
	case op == token.SHL || op == token.SHR:
		return f.shift(op, x, y, pos)
	case x.typ == nil || x.constant != nil:
		x = f.coerce(x, y.typ, pos)
	case y.typ == nil || y.constant != nil:
		y = f.coerce(y, x.typ, pos)
	}
	if x.typ.Kind == shape.Complex {
		f.deps = append(f.deps, cxx.Header("complex"))
	}
	if (op == token.QUO || op == token.REM) && (y.constant == nil || !x.typ.IsInteger()) {
		f.cost += dear
	}
	switch op {
	case token.EQL, token.NEQ:
		return f.equality(op, x, y, pos)
	case token.LSS, token.LEQ, token.GTR, token.GEQ:
		return f.ordering(op, x, y)
	}
	if !x.typ.IsInteger() {
		f.scales = f.scales || op == token.MUL || op == token.QUO
		return infix(x.typ, x, op, y)
	}
	exact := combine(op, x.bounds(), y.bounds()).as(x.typ)
	v := f.arithmetic(op, x, y, exact != nil, pos)
	v.within = exact
	if mayComplement(op, y) {
		f.noteComplement()
	} else {
		v.counts = x.isKnownOnceUnrolled() && y.isKnownOnceUnrolled()
	}
	return v
}

var wrappingHelpers = map[token.Token]string{token.ADD: "add", token.SUB: "sub", token.MUL: "mul", token.QUO: "quo", token.REM: "rem"}

// arithmetic returns an operation on integers, with the operator of C++ where that means the same.
func (f *frame) arithmetic(op token.Token, x, y value, cannotWrap bool, pos token.Pos) value {
	native := cannotWrap || x.typ.Kind == shape.Uint && x.typ.Size >= 4
	if op == token.QUO || op == token.REM {
		if y.bounds().contains(0) {
			y = f.checked(y, pos)
			f.panicIf(y.code+" == 0", pos, "integer divide by zero")
		}
		native = !y.bounds().contains(-1)
	}
	if name, wraps := wrappingHelpers[op]; wraps && !native {
		return f.helper("integer", name, x.typ, x, y)
	}
	if op == token.AND_NOT {
		op, y = token.AND, value{code: "~" + y.operand()}
	}
	return narrow(infix(x.typ, x, op, y))
}

func (f *frame) shift(op token.Token, x, count value, pos token.Pos) value {
	if !count.bounds().nonNegative() {
		count = f.checked(count, pos)
		f.panicIf(count.code+" < 0", pos, "negative shift amount")
	}
	var v value
	switch short := count.bounds().inside(between(0, 8*x.typ.Size-1)); {
	case short && (op == token.SHR || x.typ.Kind == shape.Uint):
		v = narrow(infix(x.typ, x, op, count))
	case op == token.SHL:
		v = f.helper("integer", "shl", x.typ, x, count)
	default:
		v = f.helper("integer", "shr", x.typ, x, count)
	}
	v.within = combine(op, x.bounds(), count.bounds()).as(x.typ)
	return v
}

// equality returns x == y or x != y.
func (f *frame) equality(op token.Token, x, y value, pos token.Pos) value {
	switch t := x.typ; {
	case t.Holds&(shape.Spans|shape.Funcs) != 0 && t.Kind != shape.Pointer:
		f.refuse(pos, "bind a bool that says what you need to know", "a comparison of Spans or funcs")
	case t.Size == 0:
		return f.literal(constant.MakeBool(op == token.EQL), shape.GoBool, pos)
	case t.Kind == shape.Complex:
		f.deps = append(f.deps, cxx.Header("complex"))
	case t.Kind == shape.Slice:
		x, y = value{code: x.operand() + ".at"}, value{code: y.operand() + ".at"}
	case t.IsAggregate():
		equal := f.equalFunction(t, pos)
		f.deps, f.cost = append(f.deps, equal), f.cost+t.Size
		v := value{code: equal.Short + "(" + joinCode([]value{x, y}) + ")", typ: shape.GoBool}
		if op == token.NEQ {
			return prefix("!", v)
		}
		return v
	}
	return infix(shape.GoBool, x, op, y)
}

// equalFunction returns == for an array or struct type. Padding and blank fields do not count, and NaN differs.
func (f *frame) equalFunction(t *shape.Type, pos token.Pos) *cxx.Decl {
	g := f.newFrame(nil)
	a, b := value{code: "a", typ: t}, value{code: "b", typ: t}
	body := g.aside(func() {
		if t.Kind == shape.Array {
			differ := g.equality(token.NEQ, elementOf(a, "i"), elementOf(b, "i"), pos)
			g.emit("for (int32 i = 0; i < %d; i++) if (%s) return false;", t.Len, differ.code)
		}
		result := value{code: "true"}
		for i, field := range t.Fields {
			if field.Name == "_" || field.Type.Size == 0 {
				continue
			}
			if same := g.equality(token.EQL, g.field(a, i, pos), g.field(b, i, pos), pos); t.Size <= cheapOperand {
				result = eager(token.LAND, result, same)
			} else {
				g.emit("if (%s) return false;", prefix("!", same).code)
			}
		}
		g.emit("return %s;", result.code)
	})
	g.braces(fmt.Sprintf("GO_INLINE bool %s(const %s& a, const %[2]s& b)", cxx.Self, g.typeName(t, pos)), body)
	return cxx.Define("equal", strings.Join(g.lines, "\n")+"\n", g.deps...)
}
