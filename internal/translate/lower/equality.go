package lower

import (
	"fmt"
	"go/constant"
	"go/token"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

// equality returns x == y or x != y.
func (f *function) equality(op token.Token, x, y value, pos token.Pos) value {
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
		f.deps = append(f.deps, equal)
		f.cost += t.Size
		v := value{code: equal.Short + "(" + joinCode([]value{x, y}) + ")", typ: shape.GoBool}
		if op == token.NEQ {
			return prefix("!", v)
		}
		return v
	}
	return infix(shape.GoBool, x, op, y)
}

// equalFunction returns a C++ function that is == for an array or struct type. Comparing bytes would not do, since
// padding and blank fields do not count, and NaN differs from itself.
func (f *function) equalFunction(t *shape.Type, pos token.Pos) *cxx.Decl {
	g := f.newFunction(nil)
	a, b := value{code: "a", typ: t}, value{code: "b", typ: t}
	body := g.collect(func() {
		if t.Kind == shape.Array {
			differ := g.equality(token.NEQ, elementOf(a, "i"), elementOf(b, "i"), pos)
			g.emit("for (int32 i = 0; i < %d; i++) if (%s) return false;", t.Len, differ.code)
		}
		result := value{code: "true"}
		for i, field := range t.Fields {
			if field.Name == "_" || field.Type.Size == 0 {
				continue
			}
			same := g.equality(token.EQL, g.field(a, i, pos), g.field(b, i, pos), pos)
			if t.Size <= cheapOperand {
				result = eagerLogical(token.LAND, result, same)
			} else {
				g.emit("if (%s) return false;", prefix("!", same).code)
			}
		}
		g.emit("return %s;", result.code)
	})
	g.braces(fmt.Sprintf("GO_INLINE bool %s(const %s& a, const %[2]s& b)", cxx.Self, g.typeName(t, pos)), body)
	return cxx.Define("equal", strings.Join(g.lines, "\n")+"\n", g.deps...)
}
