package lower

import (
	"fmt"
	"go/ast"
	"go/token"

	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/global"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

// stringLiteral returns a constant string of type t.
func (f *function) stringLiteral(text string, t *shape.Type, pos token.Pos) value {
	if text == "" {
		return f.zero(t, pos).withCapacity(0)
	}
	code := fmt.Sprintf("String{%s, %d}", f.dataAddress(global.Text(text), pos), len(text))
	return reference(code, t, f.graph.In(constantRegion)).withCapacity(len(text))
}

// useStrings includes the prelude's functions for strings, for code that reads these strings or slices.
func (f *function) useStrings(pos token.Pos, operands ...value) {
	f.deps = append(f.deps, cxx.Header("heap"), cxx.Header("string"))
	f.read(pos, operands...)
	f.noteLoop(nil)
}

// stringOperation returns x op y for two strings.
func (f *function) stringOperation(op token.Token, x, y value, pos token.Pos) value {
	f.useStrings(pos, x, y)
	switch op {
	case token.ADD:
		most := -1
		if x.mostElements() >= 0 && y.mostElements() >= 0 {
			most = x.mostElements() + y.mostElements()
		}
		return f.fromHeap("concatenate", x.typ, demandFor(shape.GoByte, most), pos, x, y).withCapacity(most)
	case token.EQL:
		return f.evaluateInOrder(f.preludeCall("string", "same", shape.GoBool, x, y), pos)
	case token.NEQ:
		return prefix("!", f.stringOperation(token.EQL, x, y, pos))
	}
	order := f.evaluateInOrder(f.preludeCall("string", "compare", int32Type, x, y), pos)
	return infix(shape.GoBool, order, op, value{code: "0"})
}

// comparand is expr for an operand of a comparison. There string(b) need not copy b, unless b could be changed by next,
// the operand that is evaluated after it, if any.
func (f *function) comparand(e, next ast.Expr) value {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok || !f.fn.Types[call.Fun].IsType() || f.typeOf(call).Kind != shape.String || next != nil && f.hasCall(next) {
		return f.expr(e)
	}
	if from := f.typeOf(call.Args[0]); from.Kind != shape.Slice || from.Target().Size != 1 {
		return f.expr(e)
	}
	return f.stringIn(f.expr(call.Args[0]), f.typeOf(call))
}

// stringIn returns a string of type t that shares the memory of a slice of bytes.
func (f *function) stringIn(bytes value, t *shape.Type) value {
	f.deps = append(f.deps, cxx.Header("heap"), cxx.Header("string"))
	return reference("string_in("+bytes.code+")", t, f.targetsOf(bytes)).withCapacity(bytes.mostElements())
}

// bytesIn is the inverse of stringIn. The slice must only be read.
func (f *function) bytesIn(s value) value {
	f.deps = append(f.deps, cxx.Header("heap"), cxx.Header("string"))
	return reference("bytes_in("+s.code+")", shape.SliceOf(shape.GoByte), f.targetsOf(s))
}

// convertString returns t(v), where one of the two types is a string and the other is not.
func (f *function) convertString(v value, t *shape.Type, pos token.Pos) value {
	f.useStrings(pos, v)
	most := v.mostElements()
	switch {
	case v.typ.IsInteger():
		const longestRune = 4
		integer := value{code: "uint64(" + v.code + ")"}
		return f.fromHeap("string_of_rune", t, demandFor(shape.GoByte, longestRune), pos, integer).withCapacity(longestRune)
	case t.Kind == shape.String && v.typ.Target().Size > 1:
		return f.fromHeap("string_of_runes", t, demandFor(shape.GoRune, most), pos, v)
	case t.Kind == shape.String:
		return f.stringOperation(token.ADD, f.stringIn(v, t), f.stringLiteral("", t, pos), pos)
	case t.Target().Size > 1:
		return f.fromHeap("runes_of", t, demandFor(shape.GoRune, most), pos, v).withCapacity(most)
	}
	copied := f.stringOperation(token.ADD, v, f.stringLiteral("", v.typ, pos), pos)
	return reference(f.bytesIn(copied).code, t, f.targetsOf(copied)).withCapacity(most)
}

// rangeOverString emits a loop over the runes of a string.
func (f *function) rangeOverString(s *ast.RangeStmt, label string) {
	pos := s.X.Pos()
	text := f.snapshot(f.expr(s.X), pos)
	f.useStrings(pos, text)
	index := value{code: f.names.Fresh("i"), typ: shape.GoInt, immutable: true, valueRange: lengthRange}
	next, decoded := f.names.Fresh("i"), f.names.Fresh("t")
	head := fmt.Sprintf("for (int64 %s = 0, %s = 0; %[1]s < %[3]s.len; %[1]s = %[2]s)", index.code, next, text.operand())
	f.inLoop(s, func() {
		f.loop(head, label, pos, nil, func() {
			f.emit("const Decoded %s = decode(%s, %s);", decoded, text.code, index.code)
			f.emit("%s += %s.width;", next, decoded)
			f.rangeBody(s, index, func() value { return value{code: decoded + ".rune", typ: shape.GoRune} })
		}, nil)
	})
}

// extremeString returns the "min" or the "max" of strings.
func (f *function) extremeString(which string, t *shape.Type, args []value, pos token.Pos) value {
	better := token.LSS
	if which == "max" {
		better = token.GTR
	}
	result := f.allocate(f.coerce(args[0], t, pos), pos)
	for _, arg := range args[1:] {
		f.block("if ("+f.stringOperation(better, arg, result, pos).code+")", func() { f.store(result, arg, pos) })
	}
	return result
}
