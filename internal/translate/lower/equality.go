package lower

import (
	"fmt"
	"go/constant"
	"go/token"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

// compareWithNil returns v == nil or v != nil.
func (f *function) compareWithNil(op token.Token, v value, pos token.Pos) value {
	f.spell(v.typ, pos)
	zero := f.zero(v.typ, pos)
	switch {
	case v.typ.Callee != nil:
		return f.literal(constant.MakeBool((v.typ.Callee == absent{}) == (op == token.EQL)), shape.GoBool, pos)
	case v.typ.Kind == shape.Interface:
		v, zero = value{code: v.operand() + ".tag"}, value{code: "0"}
	case v.typ.Kind != shape.Pointer:
		v, zero = value{code: v.operand() + ".at"}, value{code: zero.code + ".at"}
	}
	return infix(shape.GoBool, v, op, zero)
}

// equality returns x == y or x != y.
func (f *function) equality(op token.Token, x, y value, pos token.Pos) value {
	t := x.typ
	f.spell(t, pos)
	f.read(pos, x, y) // A pointer of the host's says nothing about the copy that the operator has.
	if t.Kind == shape.Pointer || t.Kind == shape.Interface {
		f.comparesPointers = f.position(pos)
	}
	var same value
	switch {
	case t.Holds&shape.Spans != 0:
		f.refuse(pos, "bind a bool that says what you need to know", "a comparison of Spans")
	case t.Size == 0:
		return f.literal(constant.MakeBool(op == token.EQL), shape.GoBool, pos)
	case t.Kind == shape.String:
		return f.stringOperation(op, x, y, pos)
	case t.Kind == shape.Interface:
		same = f.sameInterface(x, y, pos)
	case t.IsAggregate():
		same = f.sameAggregate(x, y, pos)
	case t.Kind == shape.Complex:
		f.deps = append(f.deps, cxx.Header("complex"))
		fallthrough
	default:
		return infix(shape.GoBool, x, op, y)
	}
	if op == token.NEQ {
		return prefix("!", same)
	}
	return same
}

// sameAggregate returns x == y for two arrays or structs.
func (f *function) sameAggregate(x, y value, pos token.Pos) value {
	equal := f.equalFunction(x.typ, pos)
	f.addCallee(equal)
	f.cost += x.typ.Size
	if !equal.faults {
		return value{code: equal.decl.Short + "(" + joinCode([]value{x, y}) + ")", typ: shape.GoBool}
	}
	same := f.snapshot(value{code: equal.decl.Short + "(fault, " + joinCode([]value{x, y}) + ")", typ: shape.GoBool}, pos)
	f.emit("if (fault.site) %s", f.faultReturn())
	return same
}

// equalFunction returns a C++ function that is == for an array or struct type. Comparing bytes would not do, since
// padding and blank fields do not count, and NaN differs from itself.
func (f *function) equalFunction(t *shape.Type, pos token.Pos) *instance {
	g := f.newFunction(f.fn)
	g.callSite, g.results = f.callSite, []*shape.Type{shape.GoBool}
	a, b := value{code: "a", typ: t}, value{code: "b", typ: t}
	body := g.collect(func() {
		if t.Kind == shape.Array {
			g.block(fmt.Sprintf("for (int32 i = 0; i < %d; i++)", t.Len), func() {
				g.emit("if (%s) return false;", g.equality(token.NEQ, g.elementOf(a, "i", pos), g.elementOf(b, "i", pos), pos).code)
			})
		}
		result := value{code: "true"}
		for i, field := range t.Fields {
			if field.Name == "_" || field.Type.Size == 0 {
				continue
			}
			same := g.equality(token.EQL, g.field(a, i, pos), g.field(b, i, pos), pos)
			if t.Size <= cheapOperand && t.Holds == 0 {
				result = eagerLogical(token.LAND, result, same)
			} else {
				g.emit("if (%s) return false;", prefix("!", same).code)
			}
		}
		g.emit("return %s;", result.code)
	})
	params := fmt.Sprintf("const %s& a, const %[1]s& b", g.typeName(t, pos))
	if g.faults {
		params = "Fault& fault, " + params
	}
	g.braces(fmt.Sprintf("GO_INLINE bool %s(%s)", cxx.Self, params), body)
	if t.Holds == 0 {
		g.cost = 0 // The caller counts its size.
	}
	return &instance{effects: g.effects, decl: cxx.Define("equal", strings.Join(g.lines, "\n")+"\n", g.deps...)}
}
