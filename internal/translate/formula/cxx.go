package formula

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

// Functor returns a C++ functor that computes a formula of one element. It has an operator's state, of the given size. For an
// element of which the formula `valid` is false, it reports a fault.
func Functor(result, valid Term, stateSize int) *cxx.Decl {
	w := writer{names: map[Term]string{}, deps: []*cxx.Decl{cxx.Header("complement"), cxx.Header("formula")}}
	for _, t := range slices.Concat(Steps(valid), Steps(result)) {
		if w.names[t] == "" {
			n := t.Node()
			w.names[t] = fmt.Sprint("t", len(w.names))
			fmt.Fprintf(&w.body, "    const %v %s = %s;\n", n.Type.GoType(), w.names[t], w.expression(&n))
		}
	}
	text := fmt.Sprintf(`struct %s {
  uint64 state[%d];
  template <class T> GO_INLINE %v operator()(Fault& fault, const T& x) const {
%s    if (!%s) fault.site = 1;
    return %s;
  }
};
`, cxx.Self, stateSize/8, result.Type().GoType(), w.body.String(), w.names[valid], w.names[result])
	return cxx.Define("key", text, w.deps...)
}

type writer struct {
	names map[Term]string // Go's names of the types are also those of the prelude.
	body  strings.Builder
	deps  []*cxx.Decl
}

// cxxFunctions has the function in prelude/formula.cuh for each operation on two numbers.
var cxxFunctions = [...]string{
	Add: "add", Sub: "sub", Mul: "mul", Div: "div", Rem: "rem", And: "bit_and", Or: "bit_or", Xor: "bit_xor",
	ShiftLeft: "shift_left", ShiftRight: "shift_right", Equal: "equal", Less: "less", Before: "before",
}

func (w *writer) expression(n *Node) string {
	var names []string
	for _, operand := range n.Arguments() {
		names = append(names, w.names[operand])
	}
	arguments, t := strings.Join(names, ", "), n.Type.GoType()
	switch n.Op {
	case Constant:
		return fmt.Sprintf("bit_cast<%v>(%v(%#xull))", t, n.Type.Unsigned().GoType(), n.Value)
	case Load:
		return fmt.Sprintf("formula::load<%v>(%s, %s)", t, w.address(n.Memory), arguments)
	case Select:
		return fmt.Sprintf("choose(%s)", arguments)
	case Convert:
		return fmt.Sprintf("%v(%s)", t, arguments)
	case Bitcast:
		return fmt.Sprintf("bit_cast<%v>(%s)", t, arguments)
	case Call:
		header, name, _ := strings.Cut(n.Function, ".")
		w.deps = append(w.deps, cxx.Header(header))
		return fmt.Sprintf("%s::%s(%s)", header, name, arguments)
	}
	return fmt.Sprintf("formula::%s(%s)", cxxFunctions[n.Op], arguments)
}

func (w *writer) address(m Memory) string {
	switch m.Input {
	case A:
		return "&x"
	case Held:
		return "state"
	case Spans:
		return fmt.Sprintf("(const void*)state[%d]", m.SpanAt/8)
	}
	padded := make([]byte, shape.AlignUp(len(m.Table), 8))
	copy(padded, m.Table)
	var words strings.Builder
	for word := range slices.Chunk(padded, 8) {
		fmt.Fprintf(&words, "%#xull,", binary.LittleEndian.Uint64(word))
	}
	table := cxx.Define("table", fmt.Sprintf("GO_DATA uint64 %s[] = {%s};\n", cxx.Self, words.String()))
	w.deps = append(w.deps, table)
	return table.Short
}
