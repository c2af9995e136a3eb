package lower

import (
	"fmt"
	"go/ast"
	"go/constant"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// builtin returns the results of a call of one of Go's built-in functions.
func (f *function) builtin(name string, call *ast.CallExpr) []value {
	pos := call.Pos()
	switch name {
	case "panic":
		// The argument is not evaluated, so it may be something that a GPU cannot compute, such as a formatted message.
		cause := "panic called"
		if c := f.fn.Types[call.Args[0]].Value; c != nil && c.Kind() == constant.String {
			cause = constant.StringVal(c)
		} else if c != nil {
			cause = c.String()
		}
		f.panicIf("", pos, cause)
		return nil
	case "make", "new", "append":
		f.refuse(pos, "use a local variable, an array of fixed size or a device.Span", "allocation by %s", name)
	case "len", "cap", "min", "max", "real", "imag", "complex", "copy", "clear":
	default:
		f.refuse(pos, "do that outside the operator", "the built-in function %s", name)
	}

	args := f.exprs(call.Args)
	var result value
	switch name {
	case "len", "cap":
		result = f.length(args[0], name)
	case "min", "max":
		result = f.minOrMax(name, f.typeOf(call), args, pos)
	case "real", "imag":
		result = value{code: args[0].operand() + "." + name[:2], typ: args[0].typ.Elem}
	case "complex":
		t := f.typeOf(call)
		parts := []value{f.coerce(args[0], t.Elem, pos), f.coerce(args[1], t.Elem, pos)}
		result = value{code: fmt.Sprintf("%s{%s}", f.typeName(t, pos), joinCode(parts)), typ: t}
	case "copy":
		f.checkWritable(elementOf(args[0], "0"), pos)
		return []value{f.snapshot(f.preludeCall("slice", name, shape.GoInt, args...), pos)}
	case "clear":
		f.checkWritable(elementOf(args[0], "0"), pos)
		f.emit("%s;", f.preludeCall("slice", name, nil, args...).code)
		return nil
	}
	return []value{f.evaluateInOrder(result, pos)}
}

// lengthRange is the range of every length and capacity.
var lengthRange = &interval{between(0, 0).lo, typeRange(shape.GoInt).hi}

// length returns the "len" or the "cap" of an array, a pointer to one, or a slice.
func (f *function) length(v value, which string) value {
	switch v.typ.Kind {
	case shape.Array:
		return f.integer(v.typ.Len)
	case shape.Pointer:
		return f.integer(v.typ.Elem.Len)
	}
	return value{code: v.operand() + "." + which, typ: shape.GoInt, valueRange: lengthRange}
}
