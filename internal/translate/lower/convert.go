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
	case v.typ == nil:
		return f.zero(t, pos)
	case v.constant != nil && v.typ.Decl != t.Decl:
		return f.literal(v.constant, t, pos)
	case v.typ.Decl != t.Decl:
		f.refuse(pos, "give the types involved names that no other type has",
			"a value is not of the type that its source suggests")
	case !equallyReadOnly(v.typ, t):
		f.refuse(pos, "copy what it points to into a local variable first",
			"a pointer into a captured or bound value is mixed with pointers that could be written through")
	}
	v.typ = t
	return v
}

func equallyReadOnly(a, b *shape.Type) bool {
	isReference := a.Kind == b.Kind && (a.Kind == shape.Pointer || a.Kind == shape.Slice)
	return !isReference || a.ReadOnly == b.ReadOnly && equallyReadOnly(a.Elem, b.Elem)
}

// coerceInitial is coerce for the initial value of a variable. The variable's type keeps those facts about the value
// that will stay true: which functions it holds, whether it is read-only, and whether it is not nil.
func (f *function) coerceInitial(v value, t *shape.Type, use source.Use, pos token.Pos) value {
	switch {
	case v.typ == nil || t.Problem != "":
	case t.Holds&shape.Funcs != 0:
		t = v.typ.Named(t.Name)
	case t.Kind == shape.Pointer || t.Kind == shape.Slice:
		t = t.Qualified(v.typ.NonNil && !use.Changes(), v.typ.ReadOnly)
	}
	return f.coerce(v, t, pos)
}

// convert returns t(v).
func (f *function) convert(v value, t *shape.Type, pos token.Pos) value {
	if v.typ != nil && v.typ.Kind == shape.Slice && t.Kind != shape.Slice && t.Problem == "" {
		return f.sliceToArray(v, t, pos)
	}
	if v.typ == nil || t.Kind < shape.Int || t.Kind > shape.Complex || v.typ.Decl == t.Decl {
		return f.coerceInitial(v, t, source.Use{}, pos)
	}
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
	} else if v.typ.Kind == shape.Float && t.Size == 8 {
		converted.asFloat32, converted.exactAsFloat32 = v.operand(), true
	}
	return converted
}

// sliceToArray converts a slice to an array, or to a pointer to one.
func (f *function) sliceToArray(slice value, t *shape.Type, pos token.Pos) value {
	array := t
	if t.Kind == shape.Pointer {
		array = t.Elem
	}
	slice = f.stabilize(slice, pos)
	f.panicIf(fmt.Sprintf("%s.len < %d", slice.code, array.Len), pos, "the slice is shorter than the array it is converted to")
	nonNil := t.Kind == shape.Array || array.Len > 0
	pointer := value{typ: shape.PointerTo(array).Qualified(nonNil, slice.typ.ReadOnly), targetScope: slice.targetScope}
	pointer.code = fmt.Sprintf("reinterpret_cast<%s>(%s.at)", f.typeName(pointer.typ, pos), slice.code)
	if t.Kind == shape.Pointer {
		return pointer
	}
	return f.snapshot(f.dereference(pointer, pos), pos)
}
