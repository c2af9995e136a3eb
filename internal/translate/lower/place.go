package lower

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// part returns something of type t that lies inside v.
func (v value) part(suffix string, t *shape.Type) value {
	part := value{code: v.operand() + suffix, typ: t, frozen: v.frozen, readOnly: v.readOnly, indirect: v.indirect, home: v.home, reach: v.reach}
	if t.Size == 0 {
		part.code, part.frozen = "Empty{}", false
	}
	return part
}

// target returns what the pointer or slice v refers to, given its C++.
func (v value) target(code string) value {
	base := value{code: code, readOnly: v.typ.ReadOnly, frozen: v.typ.ReadOnly, indirect: true, home: v.reach, reach: v.reach}
	return base.part("", v.typ.Elem)
}

// elementOf returns an element of an array or slice, unchecked.
func elementOf(v value, index string) value {
	if v.typ.Kind == shape.Slice {
		return v.target(v.operand() + ".at[" + index + "]")
	}
	return v.part(".at["+index+"]", v.typ.Elem)
}

func (f *frame) field(v value, i int, pos token.Pos) value {
	field := v.typ.Fields[i]
	f.typeName(field.Type, pos)
	return v.part("."+field.Member, field.Type)
}

// follow selects fields in turn, through pointers too.
func (f *frame) follow(v value, path []int, pos token.Pos) value {
	for _, i := range path {
		if v.typ.Kind == shape.Pointer {
			v = f.dereference(v, pos)
		}
		v = f.field(v, i, pos)
	}
	return v
}

func (f *frame) dereference(pointer value, pos token.Pos) value {
	if !pointer.typ.NonNil {
		pointer = f.checked(pointer, pos)
		f.panicIf("!"+pointer.code, pos, "nil pointer dereference")
	} else if f.pinned && !pointer.frozen {
		pointer = f.snapshot(pointer, pos)
	}
	return pointer.target("(*" + pointer.operand() + ")")
}

func (f *frame) addressOf(v value, pos token.Pos) value {
	f.aliased = true
	t := shape.PointerTo(v.typ).Qualified(true, v.readOnly)
	f.typeName(t, pos)
	return value{code: "address(" + v.code + ")", typ: t, reach: max(v.home, v.reach)}
}

// allocate returns a new variable, which lasts until the end of the current block, set to v.
func (f *frame) allocate(v value, pos token.Pos) value {
	variable := value{code: f.names.Fresh("t"), typ: v.typ, home: f.scope, reach: v.reach}
	f.emit("%s %s = %s;", f.typeName(v.typ, pos), variable.code, v.code)
	return variable
}

func (f *frame) index(base, index value, pos token.Pos) value {
	switch base.typ.Kind {
	case shape.Pointer:
		base = f.dereference(base, pos)
	case shape.Slice:
		base = f.checked(base, pos)
	}
	index = f.inRange(index, f.length(base, "len"), pos)
	if base.typ.Kind == shape.Array && base.typ.Len == 0 && base.typ.Elem.Size > 0 {
		return f.allocate(f.zero(base.typ.Elem, pos), pos) // This is never reached, but must compile.
	}
	return elementOf(base, index.code)
}

// inRange returns index, having checked it against length.
func (f *frame) inRange(index, length value, pos token.Pos) value {
	if bounds := index.bounds(); bounds.nonNegative() && bounds.hi.Cmp(length.bounds().lo) < 0 {
		if f.pinned {
			return f.snapshot(index, pos)
		}
		return index
	}
	index = f.checked(index, pos)
	f.panicIf(fmt.Sprintf("uint64(%s) >= uint64(%s)", index.code, length.code), pos, "index out of range")
	return index
}

func (f *frame) slice(e *ast.SliceExpr) value {
	pos := e.Lbrack
	base := f.expr(e.X)
	var given [3]*value
	for i, bound := range []ast.Expr{e.Low, e.High, e.Max} {
		if bound != nil {
			given[i] = new(wide(f.expr(bound)))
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
	hi, limit := f.snapshot(*cmp.Or(given[1], &length), pos), capacity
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
		data, t, base = pointer.code+"->at", shape.SliceOf(t.Elem).Qualified(false, base.readOnly), pointer
	}
	code := fmt.Sprintf("%s{%s + %s, int64(%s) - int64(%[3]s), int64(%[5]s) - int64(%[3]s)}", f.typeName(t, pos), data, lo.operand(), hi.code, limit.code)
	return f.snapshot(value{code: code, typ: t, reach: base.reach}, pos)
}

// checkOrder checks that 0 <= a <= b for bounds of a slice, given 0 <= b.
func (f *frame) checkOrder(a, b value, pos token.Pos) {
	if bounds := a.bounds(); !bounds.nonNegative() || bounds.hi.Sign() > 0 && bounds.hi.Cmp(b.bounds().lo) > 0 {
		f.panicIf(fmt.Sprintf("uint64(%s) > uint64(%s)", a.code, b.code), pos, "slice bounds out of range")
	}
}
