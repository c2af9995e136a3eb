package lower

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"

	"github.com/warpvec/warpvec/internal/translate/pointsto"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

// part returns a field or an element of v, of type t. suffix is the C++ that selects it.
func (v value) part(suffix string, t *shape.Type) value {
	part := value{code: v.operand() + suffix, typ: t, immutable: v.immutable, uniform: v.uniform, in: v.in, refs: v.refs}
	if v.lvalue != "" {
		part.lvalue = v.lvalue + suffix
	}
	if t.Size == 0 {
		part.code = "Empty{}"
		part.immutable = false // It is a temporary, with no storage to refer to.
	}
	return part
}

// member is part for the C++ member of this name.
func (v value) member(name string, t *shape.Type) value {
	member := v.part("."+name, t)
	member.term = v.term.selecting("", "."+name, t)
	return member
}

// pointee returns the place that the pointer, slice or string v refers to, given the C++ for that place.
func (f *function) pointee(v value, code string, pos token.Pos) value {
	f.read(pos, v)
	t := shape.GoByte
	if v.typ.Kind != shape.String {
		t = v.typ.Target()
	}
	return value{code: code, immutable: v.typ.ReadOnly, uniform: v.uniform, in: pointsto.Union(f.targetsOf(v))}.part("", t)
}

// typed returns v as it is, unless it is a pointer or a slice that refers to void in C++. Then it casts that away.
func (f *function) typed(v value, pos token.Pos) value {
	switch {
	case v.typ.Kind == shape.Pointer && v.typ.IsErased():
		v.code, v.needsParens = fmt.Sprintf("static_cast<%s*>(%s)", f.spell(v.typ.Target(), pos), v.code), false
	case v.typ.Kind == shape.Slice && v.typ.IsErased():
		v.code = f.preludeCall("slice", "typed<"+f.spell(v.typ.Target(), pos)+">", nil, v).code
	}
	return v
}

// elementOf returns an element of an array, a slice or a string, without a bounds check.
func (f *function) elementOf(v value, index string, pos token.Pos) value {
	f.spell(v.typ, pos)
	if v.typ.Kind == shape.Array {
		return v.part(".at["+index+"]", v.typ.Elem)
	}
	return f.pointee(v, f.typed(v, pos).operand()+".at["+index+"]", pos)
}

// address returns the C++ for a pointer to the place v.
func (v value) address() string { return "address(" + cmp.Or(v.lvalue, v.code) + ")" }

// firstElement returns the C++ for a pointer to the first element of an array that is a place.
func (f *function) firstElement(array value) string {
	f.aliased = true
	return array.address() + "->at"
}

func (f *function) field(v value, i int, pos token.Pos) value {
	f.spell(v.typ, pos)
	field := v.typ.Fields[i]
	f.spell(field.Type, pos)
	return v.member(field.Member, field.Type)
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

const nilDereference = "nil pointer dereference"

func (f *function) dereference(pointer value, pos token.Pos) value {
	if !pointer.typ.NonNil {
		pointer = f.stabilize(pointer, pos)
		f.panicIf("!"+pointer.code, pos, nilDereference)
	} else if f.inTupleTargets && !pointer.immutable {
		pointer = f.snapshot(pointer, pos)
	}
	target := f.pointee(pointer, "(*"+f.typed(pointer, pos).operand()+")", pos)
	if pointer.typ.NonNil && pointer.typ.ReadOnly && !pointer.typ.IsErased() {
		target.term = pointer.term.selecting("(*", ")", target.typ)
	}
	return target
}

func (f *function) addressOf(v value, pos token.Pos) value {
	f.aliased = true
	if v.in == nil {
		v = f.allocate(v, pos)
	}
	t := shape.PointerTo(v.typ).Qualified(true, v.immutable)
	f.typeName(t, pos)
	pointer := reference(v.address(), t, v.in)
	pointer.uniform = v.uniform
	if t.IsErased() {
		pointer.code = "static_cast<void*>(" + pointer.code + ")"
	}
	return pointer
}

func (f *function) index(base, index value, pos token.Pos) value {
	f.spell(base.typ, pos)
	switch base.typ.Kind {
	case shape.Pointer:
		base = f.dereference(base, pos)
	case shape.Slice, shape.String:
		base = f.stabilize(base, pos)
	}
	index = f.boundsCheck(index, f.length(base, "len"), pos)
	if base.typ.Kind == shape.Array && base.typ.Len == 0 && base.typ.Elem.Size > 0 {
		return f.allocate(f.zero(base.typ.Elem, pos), pos) // This is never reached, but must compile.
	}
	return f.tableElement(base, index, pos)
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
	case shape.Slice, shape.String:
		base = f.snapshot(base, pos)
	}
	length, capacity := f.length(base, "len"), f.length(base, "cap")
	lo := f.snapshot(*cmp.Or(given[0], new(f.integer(0))), pos)
	hi := f.snapshot(*cmp.Or(given[1], &length), pos)
	limit := capacity
	if given[2] != nil {
		limit = f.snapshot(*given[2], pos)
		f.checkOrder(limit, capacity, pos, badSlice)
	}
	if given[1] != nil {
		f.checkOrder(hi, limit, pos, badSlice)
	}
	f.checkOrder(lo, hi, pos, badSlice)

	data, t, targets, most := f.typed(base, pos).code+".at", base.typ, f.targetsOf(base), base.mostElements()
	if t.Kind == shape.Array {
		if t.Len == 0 {
			return f.sliceOf(f.typeOf(e), nil, pos)
		}
		data, targets, most = f.firstElement(base), base.in, t.Len
		t = shape.SliceOf(t.Elem).Qualified(false, base.immutable)
	}
	code := fmt.Sprintf("%s{%s + %s, int64(%s) - int64(%[3]s)", f.typeName(t, pos), data, lo.operand(), hi.code)
	if t.Kind == shape.Slice {
		code += fmt.Sprintf(", int64(%s) - int64(%s)", limit.code, lo.operand())
	}
	part := reference(code+"}", t, targets).withCapacity(most)
	part.uniform = base.uniform
	return f.snapshot(part, pos)
}

const badSlice = "slice bounds out of range"

// checkOrder emits a check that 0 <= a <= b for two bounds of a slice, where b is known not to be negative.
func (f *function) checkOrder(a, b value, pos token.Pos, cause string) {
	if bounds := a.bounds(); !bounds.nonNegative() || bounds.hi.Sign() > 0 && bounds.hi.Cmp(b.bounds().lo) > 0 {
		f.panicIf(fmt.Sprintf("uint64(%s) > uint64(%s)", a.code, b.code), pos, cause)
	}
}
