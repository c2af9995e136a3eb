package lower

import (
	"fmt"
	"go/constant"
	"go/token"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// value is a C++ expression without side effects, of exactly the type typ, and what is known about it.
type value struct {
	code     string
	compound bool        // Whether code needs parentheses to be an operand.
	typ      *shape.Type // Nil for Go's nil.
	constant constant.Value
	within   *interval // Of an integer; nil for the whole of its type.
	counts   bool      // It is made of constants and the counters of short loops, and no complement: see order.go.

	// A float64 may have a cheaper expression for its conversion to float32.
	single      string
	singleExact bool // Whether that conversion loses nothing.

	frozen   bool // It lies in storage that never changes.
	readOnly bool // It lies in the operator's state.
	indirect bool // It was reached through a pointer or slice.

	// Go keeps a variable for as long as something points to it, and C++ does not. To refuse what would dangle,
	// these are scopes: the one that the value lies in, and the deepest that its references may point into.
	home, reach int
}

func (v value) operand() string {
	if v.compound {
		return "(" + v.code + ")"
	}
	return v.code
}

var likeDeclaration = regexp.MustCompile(`^(u?int|float)\d+\(\w+\(`)

// test returns v as the condition of a statement, where C++ first tries to read uint32(f(int64(a), int64(a))) as a
// declaration of f.
func (v value) test() string {
	if likeDeclaration.MatchString(v.code) {
		return "(" + v.code + ")"
	}
	return v.code
}

// infix returns x op y in C++, of type t.
func infix(t *shape.Type, x value, op token.Token, y value) value {
	return value{code: x.operand() + " " + op.String() + " " + y.operand(), compound: true, typ: t}
}

func prefix(op string, x value) value {
	return value{code: op + x.operand(), compound: true, typ: x.typ}
}

func joinCode(values []value) string {
	codes := make([]string, len(values))
	for i, v := range values {
		codes[i] = v.code
	}
	return strings.Join(codes, ", ")
}

func (v value) isName() bool { return token.IsIdentifier(v.code) }

// zero returns the zero value of t.
func (f *frame) zero(t *shape.Type, pos token.Pos) value {
	return value{code: f.typeName(t, pos) + "{}", typ: t}
}

// snapshot returns what v is now, as a value that is cheap to repeat and that nothing changes.
func (f *frame) snapshot(v value, pos token.Pos) value {
	if v.typ == nil || v.constant != nil || v.typ.Size == 0 || v.frozen && v.isName() {
		return v
	}
	return f.define(f.names.Fresh("t"), v, pos)
}

// define emits a constant of this name.
func (f *frame) define(name string, v value, pos token.Pos) value {
	defined := value{code: name, typ: v.typ, within: v.within, counts: v.counts, frozen: true, home: f.scope, reach: v.reach}
	reference := ""
	if v.frozen && v.typ.IsAggregate() {
		reference = "&"
	}
	f.emit("const %s%s %s = %s;", f.typeName(v.typ, pos), reference, name, v.code)
	return defined
}

// checked prepares v for being tested now and used later.
func (f *frame) checked(v value, pos token.Pos) value {
	if v.isName() && !f.aliased && !f.pinned {
		return v
	}
	return f.snapshot(v, pos)
}

// inTurn evaluates a call now, if a later one could change its arguments.
func (f *frame) inTurn(v value, pos token.Pos) value {
	if !f.aliased {
		return v
	}
	result := f.snapshot(v, pos)
	if v.single != "" {
		result.single, result.singleExact = f.snapshot(value{code: v.single, typ: float32Type}, pos).code, v.singleExact
	}
	return result
}

var (
	int32Type   = shape.Scalar(shape.Int, 4)
	float32Type = shape.Scalar(shape.Float, 4)
)

func (f *frame) integer(n int) value {
	return f.literal(constant.MakeInt64(int64(n)), shape.GoInt, token.NoPos)
}

// literal returns the constant c as a value of type t.
func (f *frame) literal(c constant.Value, t *shape.Type, pos token.Pos) value {
	name := f.typeName(t, pos)
	if c.Kind() == constant.Unknown {
		f.refuse(pos, "write its value out", "a constant that depends on a package that is not registered")
	}
	v := value{typ: t, constant: c}
	switch t.Kind {
	case shape.Bool:
		v.code = c.String()
	case shape.Float:
		v.code = floatLiteral(c, t.Size)
	case shape.Complex:
		c = constant.ToComplex(c)
		v.code = fmt.Sprintf("%s{%s, %s}", name, floatLiteral(constant.Real(c), t.Size/2), floatLiteral(constant.Imag(c), t.Size/2))
	default:
		v.constant = constant.ToInt(c)
		v.within = exactly(v.constant)
		if !v.within.inside(whole(t)) {
			f.refuse(pos, "convert it to a type that holds it first", "the constant %v overflows %s", c, name)
		}
		v.code = integerLiteral(v.constant, t, name)
	}
	v.compound = v.code[0] == '-'
	return v
}

func integerLiteral(c constant.Value, t *shape.Type, name string) string {
	digits := c.ExactString()
	if t.Size < 4 {
		return name + "(" + digits + ")"
	}
	suffix := ""
	if t.Kind == shape.Uint {
		suffix = "U"
	}
	if t.Size == 8 {
		suffix += "LL"
	}
	if limits := whole(t); t.Kind == shape.Int && digits == limits.lo.String() {
		return "-" + limits.hi.String() + suffix + " - 1" // Its magnitude is no literal of the type.
	}
	return digits + suffix
}

func floatLiteral(c constant.Value, size int) string {
	x, _ := constant.Float64Val(constant.ToFloat(c))
	suffix := ""
	if size == 4 {
		rounded, _ := constant.Float32Val(constant.ToFloat(c))
		x, suffix = float64(rounded), "f"
	}
	if x == 0 {
		return "0.0" + suffix // Constants have no negative zero.
	}
	// Hexadecimal is exact, but only a short decimal is readable. Those are also safe from double rounding.
	text := strconv.FormatFloat(x, 'g', -1, 8*size)
	if math.Abs(x) < 1e-10 || math.Abs(x) > 1e10 {
		text = strconv.FormatFloat(x, 'x', -1, 64)
	} else if size == 4 && len(text) > 7 {
		text = strconv.FormatFloat(x, 'g', 9, 64)
	}
	if !strings.ContainsAny(text, ".ep") {
		text += ".0"
	}
	return text + suffix
}
