package lower

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// part returns a field or an element of v, of type t. suffix is the C++ that selects it.
func (v value) part(suffix string, t *shape.Type) value {
	part := value{
		code: v.operand() + suffix, typ: t,
		immutable: v.immutable, readOnly: v.readOnly, indirect: v.indirect,
		scope: v.scope, targetScope: v.targetScope,
	}
	if t.Size == 0 {
		part.code = "Empty{}"
		part.immutable = false // It is a temporary, with no storage to refer to.
	}
	return part
}

// pointee returns the place that the pointer or slice v refers to, given the C++ for that place.
func (v value) pointee(code string) value {
	base := value{
		code: code, readOnly: v.typ.ReadOnly, immutable: v.typ.ReadOnly, indirect: true,
		scope: v.targetScope, targetScope: v.targetScope,
	}
	return base.part("", v.typ.Elem)
}

// elementOf returns an element of an array or slice, without a bounds check.
func elementOf(v value, index string) value {
	if v.typ.Kind == shape.Slice {
		return v.pointee(v.operand() + ".at[" + index + "]")
	}
	return v.part(".at["+index+"]", v.typ.Elem)
}

func (f *function) field(v value, i int, pos token.Pos) value {
	field := v.typ.Fields[i]
	f.typeName(field.Type, pos)
	return v.part("."+field.Member, field.Type)
}

// selectPath selects the fields with these indices in turn, and dereferences any pointers on the way.
func (f *function) selectPath(v value, path []int, pos token.Pos) value {
	for _, i := range path {
		if v.typ.Kind == shape.Pointer {
			v = f.dereference(v, pos)
		}
		v = f.field(v, i, pos)
	}
	return v
}

func (f *function) dereference(pointer value, pos token.Pos) value {
	if !pointer.typ.NonNil {
		pointer = f.stabilize(pointer, pos)
		f.panicIf("!"+pointer.code, pos, "nil pointer dereference")
	} else if f.inTupleTargets && !pointer.immutable {
		pointer = f.snapshot(pointer, pos)
	}
	return pointer.pointee("(*" + pointer.operand() + ")")
}

func (f *function) addressOf(v value, pos token.Pos) value {
	f.aliased = true
	t := shape.PointerTo(v.typ).Qualified(true, v.readOnly)
	f.typeName(t, pos)
	return value{code: "address(" + v.code + ")", typ: t, targetScope: max(v.scope, v.targetScope)}
}

// allocate emits a new variable that is set to v, and returns it. It lasts until the end of the current block.
func (f *function) allocate(v value, pos token.Pos) value {
	variable := value{code: f.names.Fresh("t"), typ: v.typ, scope: f.scope, targetScope: v.targetScope}
	f.emit("%s %s = %s;", f.typeName(v.typ, pos), variable.code, v.code)
	return variable
}

func (f *function) index(base, index value, pos token.Pos) value {
	switch base.typ.Kind {
	case shape.Pointer:
		base = f.dereference(base, pos)
	case shape.Slice:
		base = f.stabilize(base, pos)
	}
	index = f.boundsCheck(index, f.length(base, "len"), pos)
	if base.typ.Kind == shape.Array && base.typ.Len == 0 && base.typ.Elem.Size > 0 {
		return f.allocate(f.zero(base.typ.Elem, pos), pos) // This is never reached, but must compile.
	}
	return elementOf(base, index.code)
}

// boundsCheck emits a check that index is less than length, unless intervals prove that, and returns the index to use.
func (f *function) boundsCheck(index, length value, pos token.Pos) value {
	if bounds := index.bounds(); bounds.nonNegative() && bounds.hi.Cmp(length.bounds().lo) < 0 {
		if f.inTupleTargets {
			return f.snapshot(index, pos)
		}
		return index
	}
	index = f.stabilize(index, pos)
	f.panicIf(fmt.Sprintf("uint64(%s) >= uint64(%s)", index.code, length.code), pos, "index out of range")
	return index
}

// slice returns the value of a slice expression, after checking its bounds.
func (f *function) slice(e *ast.SliceExpr) value {
	pos := e.Lbrack
	base := f.expr(e.X)
	var given [3]*value
	for i, bound := range []ast.Expr{e.Low, e.High, e.Max} {
		if bound != nil {
			given[i] = new(widen(f.expr(bound)))
		}
	}
	switch base.typ.Kind {
	case shape.Pointer:
		base = f.dereference(base, pos)
	case shape.Slice:
		base = f.snapshot(base, pos)
	}
	length, capacity := f.length(base, "len"), f.length(base, "cap")
	lo := f.snapshot(*cmp.Or(given[0], new(f.integer(0))), pos)
	hi := f.snapshot(*cmp.Or(given[1], &length), pos)
	limit := capacity
	if given[2] != nil {
		limit = f.snapshot(*given[2], pos)
		f.checkOrder(limit, capacity, pos)
	}
	if given[1] != nil {
		f.checkOrder(hi, limit, pos)
	}
	f.checkOrder(lo, hi, pos)

	data, t := base.code+".at", base.typ
	if base.typ.Kind == shape.Array {
		if base.typ.Len == 0 {
			return f.sliceOf(f.typeOf(e), nil, pos)
		}
		pointer := f.addressOf(base, pos)
		data = pointer.code + "->at"
		t = shape.SliceOf(t.Elem).Qualified(false, base.readOnly)
		base = pointer
	}
	code := fmt.Sprintf("%s{%s + %s, int64(%s) - int64(%[3]s), int64(%[5]s) - int64(%[3]s)}",
		f.typeName(t, pos), data, lo.operand(), hi.code, limit.code)
	return f.snapshot(value{code: code, typ: t, targetScope: base.targetScope}, pos)
}

// checkOrder emits a check that 0 <= a <= b for two bounds of a slice expression, where b is known not to be negative.
func (f *function) checkOrder(a, b value, pos token.Pos) {
	if bounds := a.bounds(); !bounds.nonNegative() || bounds.hi.Sign() > 0 && bounds.hi.Cmp(b.bounds().lo) > 0 {
		f.panicIf(fmt.Sprintf("uint64(%s) > uint64(%s)", a.code, b.code), pos, "slice bounds out of range")
	}
}
