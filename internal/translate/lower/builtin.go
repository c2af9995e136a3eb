package lower

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"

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
		f.skipped = append(f.skipped, call)
		f.panicIf("", pos, cause)
		return nil
	case "new":
		return []value{f.newCall(call)}
	case "make":
		return []value{f.makeCall(call)}
	case "append":
		return []value{f.appendCall(call)}
	case "Add", "Offsetof", "Sizeof", "Slice", "SliceData", "String", "StringData":
		return []value{f.unsafeCall(name, call)}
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
		if to, from := f.slicedArray(call.Args[0]), f.slicedArray(call.Args[1]); to != "" && from != "" && to != from {
			name = "copy_forward" // To compare the addresses would move both arrays out of registers.
		}
		return []value{f.snapshot(f.copyCall(name, args[0], "0", args[1], pos), pos)}
	case "clear":
		f.write(f.elementOf(args[0], "0", pos), value{}, pos)
		f.emit("%s;", f.preludeCall("slice", name, nil, f.typed(args[0], pos)).code)
		return nil
	}
	return []value{f.evaluateInOrder(result, pos)}
}

// slicedArray returns the name of the array variable that an expression is a slice of, or "" if it is none.
func (f *function) slicedArray(e ast.Expr) string {
	if slice, ok := e.(*ast.SliceExpr); ok {
		if array, ok := slice.X.(*ast.Ident); ok && f.typeOf(array).Kind == shape.Array {
			return array.Name
		}
	}
	return ""
}

// copyCall returns the call, not yet emitted, of the prelude's function that copies a slice or a string to the slice to, from
// an index on.
func (f *function) copyCall(name string, to value, index string, from value, pos token.Pos) value {
	if from.typ.Kind == shape.String {
		from = f.bytesIn(from)
	}
	f.write(f.elementOf(to, index, pos), f.elementOf(from, "0", pos), pos)
	to = f.typed(to, pos)
	if index != "0" {
		to.code = fmt.Sprintf("tail(%s, %s)", to.code, index)
	}
	return f.preludeCall("slice", name, shape.GoInt, to, f.typed(from, pos))
}

// lengthRange is the range of every length and capacity.
var lengthRange = &interval{between(0, 0).lo, typeRange(shape.GoInt).hi}

// length returns the "len" or the "cap" of an array, a pointer to one, a slice or a string.
func (f *function) length(v value, which string) value {
	switch v.typ.Kind {
	case shape.Array:
		return f.integer(v.typ.Len)
	case shape.Pointer:
		return f.integer(v.typ.Target().Len)
	case shape.String:
		if v.constant != nil {
			return f.integer(len(constant.StringVal(v.constant)))
		}
		which = "len"
	}
	return value{code: v.operand() + "." + which, typ: shape.GoInt, valueRange: lengthRange, uniform: v.uniform}
}
