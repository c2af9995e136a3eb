package formula

import (
	"cmp"
	"encoding/binary"
	"math"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// Environment is the memory that a formula of one element loads from, on the host.
type Environment struct {
	Elements []byte // Each starts Stride bytes after the one before.
	Stride   int
	State    []byte
	Spans    map[int][]byte // The elements of each, by its place in the state.
}

// Program computes a formula in Go. It takes each step for a whole block of elements, which spreads the cost of interpreting.
type Program struct {
	steps    []Node
	operands [][3][]uint64
	results  [][]uint64
}

// NewProgram returns a program for blocks of up to so many elements. It is for one goroutine at a time.
func NewProgram(root Term, blockLength int) *Program {
	p := &Program{}
	results := map[Term][]uint64{}
	for _, t := range Steps(root) {
		n := t.Node()
		results[t] = make([]uint64, blockLength)
		if n.Op == Constant {
			fill(results[t], n.Value)
			if t != root {
				continue
			}
		}
		p.steps = append(p.steps, n)
		p.operands = append(p.operands, [3][]uint64{results[n.Operands[0]], results[n.Operands[1]], results[n.Operands[2]]})
		p.results = append(p.results, results[t])
	}
	return p
}

// Run returns the bits of the formula's value for each of the first count elements. They are valid until the next Run.
func (p *Program) Run(env *Environment, count int) []uint64 {
	for i := range p.steps {
		p.steps[i].compute(p.results[i][:count], p.operands[i], env)
	}
	return p.results[len(p.results)-1][:count]
}

func fill(out []uint64, value uint64) {
	for i := range out {
		out[i] = value
	}
}

// compute does the node's operation on each element of a block.
func (n *Node) compute(out []uint64, operands [3][]uint64, env *Environment) {
	x, y, z := operands[0], operands[1], operands[2]
	switch n.Op {
	case Constant:
	case Load:
		n.load(out, x, y, env)
	case Select:
		for i := range out {
			out[i] = z[i] ^ (y[i]^z[i])&-x[i]
		}
	case Bitcast:
		copy(out, x)
	case Convert:
		convert(out, x, n.Type, n.Operands[0].Type())
	case Call:
		functions[n.Function].compute(out, x, y)
	default:
		switch t := n.Operands[0].Type(); {
		case t == Float32:
			computeFloats[float32](n.Op, out, x, y)
		case t == Float64:
			computeFloats[float64](n.Op, out, x, y)
		case t.Kind == shape.Int:
			computeIntegers[int64](n.Op, out, x, y)
		default:
			computeIntegers[uint64](n.Op, out, x, y)
		}
	}
	if t := n.Type; t.Size < 8 && t != Bool {
		for i, bits := range out {
			out[i] = t.wrap(bits)
		}
	}
}

func (n *Node) load(out, offsets, valid []uint64, env *Environment) {
	var bytes []byte
	stride := 0
	switch n.Memory.Input {
	case A:
		bytes, stride = env.Elements, env.Stride
	case Held:
		bytes = env.State
	case Spans:
		bytes = env.Spans[n.Memory.SpanAt]
	default:
		bytes = []byte(n.Memory.Table)
	}
	for i := range out {
		if valid[i] == 0 {
			out[i] = 0
			continue
		}
		switch from := bytes[i*stride+int(offsets[i]):]; n.Type.Size {
		case 1:
			out[i] = uint64(from[0])
		case 2:
			out[i] = uint64(binary.NativeEndian.Uint16(from))
		case 4:
			out[i] = uint64(binary.NativeEndian.Uint32(from))
		default:
			out[i] = binary.NativeEndian.Uint64(from)
		}
	}
}

func oneIf(condition bool) uint64 {
	if condition {
		return 1
	}
	return 0
}

func computeIntegers[T int64 | uint64](op Op, out, xs, ys []uint64) {
	for i := range out {
		switch x, y := xs[i], ys[i]; op {
		case Add:
			out[i] = x + y
		case Sub:
			out[i] = x - y
		case Mul:
			out[i] = x * y
		case Div:
			out[i] = uint64(T(x) / T(y|oneIf(y == 0)))
		case Rem:
			out[i] = uint64(T(x) % T(y|oneIf(y == 0)))
		case And:
			out[i] = x & y
		case Or:
			out[i] = x | y
		case Xor:
			out[i] = x ^ y
		case ShiftLeft:
			out[i] = x << y
		case ShiftRight:
			out[i] = uint64(T(x) >> y)
		case Equal:
			out[i] = oneIf(x == y)
		default:
			out[i] = oneIf(T(x) < T(y))
		}
	}
}

// isSingle reports whether T is float32, which rounds this sum to 1.
func isSingle[T constraints.Float]() bool { return T(1)+T(0x1p-30) == 1 }

func floatOf[T constraints.Float](bits uint64) T {
	if isSingle[T]() {
		return T(math.Float32frombits(uint32(bits)))
	}
	return T(math.Float64frombits(bits))
}

func bitsOf[T constraints.Float](x T) uint64 {
	if isSingle[T]() {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(float64(x))
}

func computeFloats[T constraints.Float](op Op, out, xs, ys []uint64) {
	for i := range out {
		switch x, y := floatOf[T](xs[i]), floatOf[T](ys[i]); op {
		case Add:
			out[i] = bitsOf(x + y)
		case Sub:
			out[i] = bitsOf(x - y)
		case Mul:
			out[i] = bitsOf(x * y)
		case Div:
			out[i] = bitsOf(x / y)
		case Equal:
			out[i] = oneIf(x == y)
		case Less:
			out[i] = oneIf(x < y)
		default:
			out[i] = oneIf(cmp.Less(x, y))
		}
	}
}

func convert(out, xs []uint64, to, from Type) {
	for i := range out {
		switch x := xs[i]; {
		case from == Float32:
			out[i] = converted(floatOf[float32](x), to)
		case from == Float64:
			out[i] = converted(floatOf[float64](x), to)
		case from.Kind == shape.Int:
			out[i] = converted(int64(x), to)
		default:
			out[i] = converted(x, to)
		}
	}
}

func converted[T constraints.Integer | constraints.Float](x T, to Type) uint64 {
	switch {
	case to == Float32:
		return bitsOf(float32(x))
	case to == Float64:
		return bitsOf(float64(x))
	case to.Kind == shape.Int:
		return uint64(int64(x))
	}
	return uint64(x)
}
