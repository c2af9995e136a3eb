// Package formula holds pure functions of one or two elements, as graphs of operations on numbers. A formula can be compared
// with another, computed in Go, and written as C++.
//
// A term is a node of such a graph. Equal terms are the same value, so == compares whole formulas. Every term is total: where
// Go would panic, as on a division by zero, it has some value that means nothing.
package formula

import (
	"math"
	"reflect"
	"unique"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// Type is a boolean, an integer or a float.
type Type struct {
	Kind shape.Kind
	Size int
}

// Some types.
var (
	Bool    = Type{shape.Bool, 1}
	Int     = Type{shape.Int, 8}
	Uint    = Type{shape.Uint, 8}
	Float32 = Type{shape.Float, 4}
	Float64 = Type{shape.Float, 8}
)

var goTypes = map[Type]reflect.Type{
	{shape.Int, 1}: reflect.TypeFor[int8](), {shape.Uint, 1}: reflect.TypeFor[uint8](),
	{shape.Int, 2}: reflect.TypeFor[int16](), {shape.Uint, 2}: reflect.TypeFor[uint16](),
	{shape.Int, 4}: reflect.TypeFor[int32](), {shape.Uint, 4}: reflect.TypeFor[uint32](),
	Int: reflect.TypeFor[int64](), Uint: reflect.TypeFor[uint64](),
	Float32: reflect.TypeFor[float32](), Float64: reflect.TypeFor[float64](), Bool: reflect.TypeFor[bool](),
}

// GoType returns the type in Go.
func (t Type) GoType() reflect.Type { return goTypes[t] }

// Bits returns the type's size in bits.
func (t Type) Bits() int { return 8 * t.Size }

// Unsigned returns the unsigned integer of the same size.
func (t Type) Unsigned() Type { return Type{shape.Uint, t.Size} }

// wrap puts a value in the form in which all are held: in 64 bits, with an integer's sign extended.
func (t Type) wrap(bits uint64) uint64 {
	unused := (64 - t.Bits()) & 63
	if t.Kind == shape.Int {
		return uint64(int64(bits<<unused) >> unused)
	}
	return bits << unused >> unused
}

// Op is what a term computes from its operands.
type Op uint8

// The operations. Unless a comment says otherwise, they are Go's.
const (
	Constant Op = iota
	Load        // The value at an offset in some Memory, if the second operand is true.
	Select      // The second operand if the first is true, and otherwise the third.
	Convert
	Bitcast // The same bits as another type.
	Call    // A function of package math or math32.
	Add
	Sub
	Mul
	Div
	Rem
	And // This and the next two also take booleans.
	Or
	Xor
	ShiftLeft // The count is a Uint, here and in ShiftRight.
	ShiftRight
	Equal
	Less
	Before // cmp.Less of floats.
)

// Inputs is a set of the things on which a term depends.
type Inputs uint8

// The inputs. A term with none but Held is the same for all elements, and the host can compute it.
const (
	A     Inputs = 1 << iota // The first element.
	B                        // The second.
	Held                     // The state of the operator from which the term was made.
	Spans                    // The elements of a Span in that state.
)

// Memory is something that a term can load from.
type Memory struct {
	Input  Inputs // One of them, or none for a table.
	SpanAt int    // Where the Span lies in the state.
	Table  string // Constant bytes.
}

// Term is a value that depends on some inputs. The zero Term stands for none.
type Term struct{ handle unique.Handle[Node] }

// Node is the contents of a term.
type Node struct {
	Op       Op
	Type     Type
	Inputs   Inputs
	Operands [3]Term

	Value    uint64 // Of a Constant.
	Memory   Memory // Of a Load.
	Function string // Of a Call, as in "math.Sin".
}

// Node returns what the term is made of.
func (t Term) Node() Node { return t.handle.Value() }

// Type returns the type of the term's value.
func (t Term) Type() Type { return t.Node().Type }

// Inputs returns what the term depends on.
func (t Term) Inputs() Inputs { return t.Node().Inputs }

// IsConstant reports whether the term's value is known.
func (t Term) IsConstant() bool { return t.Node().Op == Constant }

// Arguments returns the operands that the node has.
func (n *Node) Arguments() []Term {
	count := 0
	for count < len(n.Operands) && n.Operands[count] != (Term{}) {
		count++
	}
	return n.Operands[:count]
}

// The boolean constants.
var (
	False = Integer(Bool, 0)
	True  = Integer(Bool, 1)
)

// Integer returns the constant with these bits.
func Integer(t Type, bits uint64) Term {
	return Term{unique.Make(Node{Op: Constant, Type: t, Value: t.wrap(bits)})}
}

// Float returns a floating-point constant.
func Float(t Type, x float64) Term {
	if t == Float32 {
		return Integer(t, uint64(math.Float32bits(float32(x))))
	}
	return Integer(t, math.Float64bits(x))
}

// Make returns the term for a node, whose Inputs it works out. It folds constants, and the conditions that they decide.
func Make(n Node) Term {
	if simpler, ok := n.simplified(); ok {
		return simpler
	}
	n.Inputs = n.Memory.Input
	isConstant := n.Inputs == 0
	var operands [3][]uint64
	for i, operand := range n.Arguments() {
		n.Inputs |= operand.Inputs()
		isConstant = isConstant && operand.IsConstant()
		operands[i] = []uint64{operand.Node().Value}
	}
	// A GPU's functions may round otherwise than the host's, so calls are left to each.
	if !isConstant || n.Op == Constant || n.Op == Call {
		return Term{unique.Make(n)}
	}
	var result [1]uint64
	n.compute(result[:], operands, &Environment{})
	return Integer(n.Type, result[0])
}

func (n *Node) simplified() (Term, bool) {
	x, y, z := n.Operands[0], n.Operands[1], n.Operands[2]
	neutral, absorbing := True, False
	if n.Op == Or {
		neutral, absorbing = False, True
	}
	isLogical := n.Type == Bool && (n.Op == And || n.Op == Or)
	switch {
	case n.Op == Select && (x == True || y == z), isLogical && (x == neutral || y == absorbing || x == y):
		return y, true
	case n.Op == Select && x == False:
		return z, true
	case isLogical && (y == neutral || x == absorbing), (n.Op == Convert || n.Op == Bitcast) && x.Type() == n.Type:
		return x, true
	}
	return Term{}, false
}

// Binary returns x op y.
func Binary(op Op, x, y Term) Term {
	t := x.Type()
	if op >= Equal {
		t = Bool
	}
	return Make(Node{Op: op, Type: t, Operands: [3]Term{x, y}})
}

// Not returns !x.
func Not(x Term) Term { return Binary(Xor, x, True) }

// Choose returns x if the condition holds, and otherwise y.
func Choose(condition, x, y Term) Term {
	return Make(Node{Op: Select, Type: x.Type(), Operands: [3]Term{condition, x, y}})
}

// As returns x under Convert or Bitcast.
func As(op Op, t Type, x Term) Term { return Make(Node{Op: op, Type: t, Operands: [3]Term{x}}) }

// Steps returns a term and all that it is made of, each once and after its operands.
func Steps(root Term) []Term {
	var steps []Term
	seen := map[Term]bool{}
	var visit func(Term)
	visit = func(t Term) {
		if seen[t] {
			return
		}
		seen[t] = true
		n := t.Node()
		for _, operand := range n.Arguments() {
			visit(operand)
		}
		steps = append(steps, t)
	}
	visit(root)
	return steps
}

// Mirror returns the same formula with its two elements exchanged.
func Mirror(root Term) Term {
	mirrored := map[Term]Term{}
	for _, t := range Steps(root) {
		n := t.Node()
		if n.Memory.Input == A || n.Memory.Input == B {
			n.Memory.Input ^= A | B
		}
		for i, operand := range n.Arguments() {
			n.Operands[i] = mirrored[operand]
		}
		mirrored[t] = Make(n)
	}
	return mirrored[root]
}
