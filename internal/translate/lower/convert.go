package lower

import (
	"fmt"
	"go/token"

	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// coerce makes Go's implicit conversion of v to a type t to which it is assignable.
func (f *function) coerce(v value, t *shape.Type, pos token.Pos) value {
	f.typeName(t, pos)
	switch {
	case v.typ == nil && t.Callees == "":
		return f.zero(t, pos)
	case v.typ == nil:
		f.refuseMixedFuncs(pos)
	case t.Kind == shape.Interface && v.typ.Kind != shape.Interface:
		return f.toInterface(v, t, pos)
	case v.typ.Callee != nil && t.Callee == nil:
		return f.dynamicFunc(v, t, pos)
	case v.typ.Callees != t.Callees:
		f.refuseMixedFuncs(pos)
	case v.constant != nil && v.typ.Decl != t.Decl:
		return f.literal(v.constant, t, pos)
	case v.typ.Decl != t.Decl:
		f.refuseLayout(pos)
	}
	v.typ = t
	return v
}

func (f *function) refuseLayout(pos token.Pos) {
	f.refuse(pos, "give the types involved names that no other type has, and run go generate again if it is in use",
		"a value is not of the type that its source suggests")
}

// coerceInitial is coerce for the initial value of a variable. The variable's type keeps those facts about the value
// that will stay true: which functions it holds, whether it is read-only, and whether it is not nil.
func (f *function) coerceInitial(v value, t *shape.Type, use source.Use, pos token.Pos) value {
	if v.typ == nil || t.Problem != "" || t.Kind == shape.Interface {
		return f.coerce(v, t, pos)
	}
	if v.typ.Callees != "" && (t.Kind != shape.Func || !use.Changes()) {
		t = v.typ.Named(t.Name)
	}
	if t.Kind == shape.Pointer || t.Kind == shape.Slice {
		t = t.Qualified(v.typ.NonNil && !use.Changes(), v.typ.ReadOnly && !use.Changes())
	}
	return f.coerce(v, t, pos)
}

// convert returns t(v).
func (f *function) convert(v value, t *shape.Type, pos token.Pos) value {
	switch {
	case v.typ == nil || t.Problem != "" || t.Kind == shape.Interface || v.typ.Decl == t.Decl:
		return f.coerceInitial(v, t, source.Use{}, pos)
	case v.typ.Kind == shape.String || t.Kind == shape.String:
		return f.convertString(v, t, pos)
	case v.typ.Kind == shape.Slice && t.Kind != shape.Slice:
		return f.sliceToArray(v, t, pos)
	case t.Kind < shape.Int || t.Kind > shape.Complex:
		return f.coerceInitial(v, t, source.Use{}, pos)
	}
	f.spell(v.typ, pos)
	name := f.typeName(t, pos)
	switch {
	case v.constant != nil && (t.Kind == shape.Complex || !t.IsInteger() && v.typ.IsInteger()):
		return f.literal(v.constant, t, pos) // The type checker folds this unless t is a type parameter.
	case t.Kind == shape.Complex:
		return f.preludeCall("complex", "resize<"+t.Elem.Decl.Short+">", t, v)
	case t.IsInteger() && v.typ.Kind == shape.Float:
		return f.preludeCall("truncate", "truncate<"+name+">", t, v)
	case t.Kind == shape.Float && v.asFloat32 != "":
		return value{code: v.asFloat32, typ: t}
	}
	if t.Size > v.typ.Size {
		v = widen(v)
	}
	converted := value{code: name + "(" + v.code + ")", typ: t}
	if t.IsInteger() {
		converted.valueRange = v.bounds().ifFits(t)
		converted.deriveFrom(v, opConvert, f.integer(0))
	} else if v.typ.Kind == shape.Float && t.Size == 8 {
		converted.asFloat32, converted.exactAsFloat32 = v.operand(), true
	}
	return converted
}

// sliceToArray converts a slice to an array, or to a pointer to one.
func (f *function) sliceToArray(slice value, t *shape.Type, pos token.Pos) value {
	array := t
	if t.Kind == shape.Pointer {
		array = t.Target()
	}
	slice = f.stabilize(slice, pos)
	f.panicIf(fmt.Sprintf("%s.len < %d", slice.code, array.Len), pos, "the slice is shorter than the array it is converted to")
	nonNil := t.Kind == shape.Array || array.Len > 0
	pointer := reference("", shape.PointerTo(array).Qualified(nonNil, slice.typ.ReadOnly), f.targetsOf(slice))
	pointer.code = fmt.Sprintf("reinterpret_cast<%s>(%s.at)", f.typeName(pointer.typ, pos), slice.code)
	if t.Kind == shape.Pointer {
		return f.coerceInitial(pointer, t, source.Use{}, pos)
	}
	return f.snapshot(f.dereference(pointer, pos), pos)
}
