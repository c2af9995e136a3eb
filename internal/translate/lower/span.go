package lower

import (
	"fmt"
	"go/token"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

// spanFunctions are the methods and functions of package device that take a Span.
var spanFunctions = []string{
	"Len", "At", "Set", "Slice",
	"AtomicLoad", "AtomicStore", "AtomicSwap", "AtomicCompareAndSwap", "AtomicAdd", "AtomicMin", "AtomicMax", "AtomicAnd", "AtomicOr",
}

// spanCall compiles a call of one of the spanFunctions.
func (f *function) spanCall(name string, span value, args []value, pos token.Pos) []value {
	if !span.immutable {
		span = f.stabilize(span, pos)
	}
	length := span.member("len", shape.GoInt)
	length.valueRange = lengthRange
	switch name {
	case "Len":
		return []value{length}
	case "Slice":
		return []value{f.sliceSpan(span, length, args[0], args[1], pos)}
	}

	element := f.spanElement(span, args[0], length, pos)
	if name != "At" && name != "AtomicLoad" {
		readsAsItWrites := args[1].immutable && args[1].typ.IsAggregate()
		f.noteWrite(pos == f.statementCall && !readsAsItWrites)
	}
	switch name {
	case "At":
		return []value{f.loadElement(element, pos)}
	case "Set":
		f.store(element, args[1], pos)
		return nil
	}
	f.deps = append(f.deps, cxx.Header("order"))
	f.instructions += atomicInstructions
	call := f.preludeCall("atomic", name, element.typ, slices.Concat([]value{{code: "&" + element.code}}, args[1:])...)
	if name == "AtomicStore" {
		f.emit("%s;", call.code)
		return nil
	}
	return []value{f.snapshot(call, pos)}
}

// spanElement emits a bounds check, and returns the element's place.
func (f *function) spanElement(span, index, length value, pos token.Pos) value {
	index = f.stabilize(index, pos)
	outside := fmt.Sprintf("uint64(%s) >= uint64(%s)", index.code, length.code)
	if isChecked, unchecked := f.hoistBoundsCheck(index, length, pos); isChecked != "" {
		outside = isChecked + " && " + outside
		if unchecked.code != index.code {
			index = value{code: fmt.Sprintf("%s ? %s : %s", isChecked, index.operand(), unchecked.code)}
		}
	}
	f.panicIf(outside, pos, "index out of range")
	return f.preludeCall("span", "element", span.typ.Elem, span, index)
}

func (f *function) sliceSpan(span, length, lo, hi value, pos token.Pos) value {
	lo, hi = f.snapshot(lo, pos), f.snapshot(hi, pos)
	f.checkOrder(hi, length, pos, badSlice)
	f.checkOrder(lo, hi, pos, badSlice)
	return f.snapshot(f.preludeCall("span", "part", span.typ, span, lo, hi), pos)
}

// stringInSpan returns the string that shares a Span's bytes.
func (f *function) stringInSpan(bytes value, pos token.Pos) value {
	bytes = f.snapshot(bytes, pos)
	return reference(fmt.Sprintf("String{%s.at, %[1]s.len}", bytes.operand()), shape.GoString, f.graph.In(columnRegion))
}
