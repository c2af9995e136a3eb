package lower

import (
	"fmt"
	"go/ast"
	"go/token"

	"github.com/warpvec/warpvec/internal/translate/pointsto"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

// This file has the built-in functions that allocate: new, make and append.

func (f *function) newCall(call *ast.CallExpr) value {
	t, pos := f.typeOf(call).Target(), call.Pos()
	first := f.zero(t, pos)
	if !f.fn.Types[call.Args[0]].IsType() {
		first = f.coerce(f.expr(call.Args[0]), t, pos)
	}
	return f.addressOf(f.allocate(first, pos), pos)
}

func (f *function) makeCall(call *ast.CallExpr) value {
	t, pos := f.typeOf(call), call.Pos()
	name := f.typeName(t, pos)
	var sizes []value
	for _, size := range call.Args[1:] {
		sizes = append(sizes, f.snapshot(widen(f.expr(size)), pos))
	}
	length, capacity := sizes[0], sizes[len(sizes)-1]
	if !capacity.bounds().inside(lengthRange) {
		f.panicIf(fmt.Sprintf("int64(%s) < 0", capacity.code), pos, "make: size out of range")
	}
	if len(sizes) > 1 {
		f.checkOrder(length, capacity, pos, "make: len out of range")
	}
	most := -1
	if limit := capacity.bounds().hi; limit.IsInt64() && limit.Int64() <= int64(maxValueSize/t.Target().Size) {
		most = int(limit.Int64())
	}
	if capacity.constant != nil && most > 0 {
		array := f.allocate(f.zero(shape.ArrayOf(most, t.Target()), pos), pos)
		made := reference(fmt.Sprintf("%s{%s, int64(%s), %d}", name, f.firstElement(array), length.code, most), t, array.in)
		return made.withCapacity(most)
	}
	if capacity.constant == nil && most > maxRepeated/t.Target().Size {
		most = -1
	}
	made := f.fromHeap("make<"+f.typeName(t.Target(), pos)+">", t, demandFor(t.Target(), most), pos, length, capacity)
	return made.withCapacity(most)
}

func (f *function) appendCall(call *ast.CallExpr) value {
	t, pos := f.typeOf(call), call.Pos()
	args := f.exprs(call.Args)
	base := f.snapshot(f.coerce(args[0], t, pos), pos)
	added := args[1:]
	switch {
	case len(added) == 0 || call.Ellipsis.IsValid() && added[0].typ == nil:
		return base
	case call.Ellipsis.IsValid():
		more := f.snapshot(added[0], pos)
		result := f.extend(base, f.length(more, "len"), pos)
		f.emit("%s;", f.copyCall("copy", result, f.length(base, "len").code, more, pos).code)
		return result
	}
	for i, element := range added {
		added[i] = f.snapshot(f.coerce(element, t.Target(), pos), pos)
	}
	result := f.extend(base, f.integer(len(added)), pos)
	for i, element := range added {
		f.store(f.elementOf(result, fmt.Sprintf("%s.len + %d", base.code, i), pos), element, pos)
	}
	return result
}

// extend returns the slice base with n more elements, which are not yet set. It moves to a heap if it must.
func (f *function) extend(base, n value, pos token.Pos) value {
	t := base.typ.Qualified(false, false)
	heap, grown := f.heapFor(site{pos, t.Key}, demandFor(t.Target(), -1))
	f.graph.Store(pointsto.Only(grown), f.refsOf(f.elementOf(base, "0", pos)), t.Target().References)
	name := f.names.Fresh("t")
	f.emit("Slice<%s> %s = %s;", f.typeName(t.Target(), pos), name, f.typed(base, pos).code)
	f.panicIf(fmt.Sprintf("!extend(%s, %s, %s)", heap, name, n.code), pos, outOfMemory)
	result := reference(name, t, pointsto.Union(f.targetsOf(base), pointsto.Only(grown)))
	result.immutable = true
	if t.IsErased() {
		result.code = f.preludeCall("slice", "erased", t, result).code
		result.immutable = false
	}
	return f.snapshot(result, pos)
}
