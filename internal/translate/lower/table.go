package lower

import (
	"go/token"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// This file picks how an element of an array is read, where a plain load would be slow.

// tableElement is elementOf for an index that the program gives.
func (f *function) tableElement(v, index value, pos token.Pos) value {
	if v.uniform && !index.isUniform() && v.typ.Size > 0 {
		// The kernel's parameter is in constant memory, which serves a warp one address at a time.
		v.code, v.needsParens = f.preludeCall("table", "cached", v.typ, v).code, false
		v.uniform = false
	}
	element := f.elementOf(v, index.code, pos)
	if index.foldsWhenUnrolled && isPackedArray(v) {
		// The compiler merges loads of adjacent words into wider ones, but not loads of anything smaller.
		element.lvalue = element.code
		element.code = f.preludeCall("table", "unpacked", element.typ, v, index).code
	}
	if index.foldsWhenUnrolled && index.constant == nil && isRegisterArray(v) {
		// The compiler does not reuse a load across the inline assembly of a comparison or a conversion. One that it repeats
		// on the way out of a loop has no constant index, and so would put the whole array in local memory.
		element.lvalue = element.code
		element.code = f.snapshot(element, pos).code
	}
	return element
}

// isRegisterArray reports whether v is an array of integers that is only read, and that a kernel may keep in registers.
func isRegisterArray(v value) bool {
	t := v.typ
	return t.Kind == shape.Array && v.immutable && !v.uniform && t.Size <= packedLimit && t.Elem.IsInteger()
}

// isPackedArray reports whether v is an array in memory that is only read, and has several elements in each word.
func isPackedArray(v value) bool {
	t := v.typ
	return t.Kind == shape.Array && v.immutable && !v.uniform && t.Size > packedLimit && t.Size%4 == 0 && t.Elem.Size <= 2
}

// packedLimit is the most bytes that a kernel may keep in registers, from where no load is needed.
const packedLimit = 80
