package lower

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// This file has the few uses of package unsafe that mean the same on a GPU.

const unsafeAdvice = "convert with math.Float32bits and its like, or with encoding/binary"

// throughUnsafe returns p, if e has the form T(unsafe.Pointer(p)) and p is a pointer. Otherwise it returns nil.
func (f *function) throughUnsafe(e ast.Expr) ast.Expr {
	outer, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok || !f.fn.Types[outer.Fun].IsType() {
		return nil
	}
	inner, ok := ast.Unparen(outer.Args[0]).(*ast.CallExpr)
	if !ok || !f.fn.Types[inner.Fun].IsType() || f.typeOf(inner) != shape.UnsafePointer || f.typeOf(inner.Args[0]).Kind != shape.Pointer {
		return nil
	}
	return inner.Args[0]
}

// castPointer returns t(unsafe.Pointer(pointer)). C++ lets only bytes share memory with a value of another type.
func (f *function) castPointer(pointer value, t *shape.Type, pos token.Pos) value {
	if t.IsInteger() {
		return value{code: "uint64(" + pointer.code + ")", typ: t}
	}
	if t.Kind == shape.Pointer {
		from, to := pointer.typ.Target(), t.Target()
		isBytes := to.Decl == shape.GoByte.Decl || to.Kind == shape.Array && to.Elem.Decl == shape.GoByte.Decl
		if from.Decl == to.Decl && from.Callees == "" || isBytes && from.Holds == 0 && to.Size <= from.Size {
			return reference(fmt.Sprintf("%s(%s)", f.typeName(t, pos), pointer.code), t, f.targetsOf(pointer))
		}
	}
	f.refuse(pos, unsafeAdvice, "this use of unsafe.Pointer")
	return value{}
}

// star returns the value of *x. If x is a cast through unsafe.Pointer and the value is only read, that is a copy.
func (f *function) star(e *ast.StarExpr) value {
	operand, pos := f.throughUnsafe(e.X), e.Pos()
	if operand == nil || !f.isOnlyRead(e) {
		return f.dereference(f.expr(e.X), pos)
	}
	from, t := f.dereference(f.expr(operand), pos), f.typeOf(e)
	switch {
	case t.Kind == shape.String && from.typ.Decl == shape.SliceOf(shape.GoByte).Decl:
		return f.snapshot(f.stringIn(from, t), pos)
	case t.Decl == shape.SliceOf(shape.GoByte).Decl && isStringWithCapacity(from.typ):
		text, capacity := f.field(from, 0, pos), f.field(from, 1, pos)
		code := fmt.Sprintf("%s{const_cast<uint8*>(%s.at), %[2]s.len, %s}", f.typeName(t, pos), text.code, capacity.code)
		return f.snapshot(reference(code, t, f.targetsOf(text)), pos)
	case t.Decl == from.typ.Decl:
		return f.coerce(from, t, pos)
	case t.Holds != 0 || from.typ.Holds != 0 || t.Size > from.typ.Size || t.Size == 0:
		f.refuse(pos, unsafeAdvice, "this use of unsafe.Pointer")
	}
	return f.snapshot(f.preludeCall("bytes", "load_as<"+f.typeName(t, pos)+">", t, f.addressOf(from, pos)), pos)
}

// isStringWithCapacity reports whether t is struct { string; int }, which older code casts to a []byte.
func isStringWithCapacity(t *shape.Type) bool {
	return len(t.Fields) == 2 && t.Fields[0].Type.Kind == shape.String && t.Fields[1].Type.Decl == shape.GoInt.Decl
}

// isOnlyRead reports whether the place e is plainly used for its value.
func (f *function) isOnlyRead(e ast.Expr) bool {
	switch parent := f.fn.Parent(e).(type) {
	case *ast.ParenExpr:
		return f.isOnlyRead(parent)
	case *ast.AssignStmt:
		return !slices.Contains(parent.Lhs, e)
	case *ast.ReturnStmt, *ast.BinaryExpr, *ast.CallExpr, *ast.ValueSpec, *ast.CompositeLit, *ast.KeyValueExpr:
		return true
	}
	return false
}

// unsafeCall returns the result of a function of package unsafe.
func (f *function) unsafeCall(name string, call *ast.CallExpr) value {
	t, pos := f.typeOf(call), call.Pos()
	switch name {
	case "Sizeof": // It is not a constant if it depends on a type parameter.
		operand := f.typeOf(call.Args[0])
		f.spell(operand, pos)
		return f.literal(constant.MakeInt64(int64(operand.Size)), t, pos)
	case "SliceData", "StringData":
		v := f.expr(call.Args[0])
		return reference(fmt.Sprintf("%s(%s.at)", f.typeName(t, pos), v.operand()), t, f.targetsOf(v))
	case "Slice", "String":
		args := f.exprs(call.Args)
		pointer := f.snapshot(args[0], pos)
		length := f.snapshot(f.convert(args[1], shape.GoInt, pos), pos)
		f.panicIf(fmt.Sprintf("%s < 0 || (!%s && %[1]s > 0)", length.operand(), pointer.operand()), pos, "unsafe."+name+": len out of range")
		fields := []value{pointer, length}
		if name == "Slice" {
			fields = append(fields, length)
		}
		return reference(fmt.Sprintf("%s{%s}", f.typeName(t, pos), joinCode(fields)), t, f.targetsOf(pointer))
	}
	f.refuse(pos, unsafeAdvice, "unsafe.%s", name)
	return value{}
}
