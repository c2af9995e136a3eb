package lower

import (
	"fmt"
	"go/constant"
	"go/token"
	"math"
	"strconv"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

func (f *function) integer(n int) value {
	return f.literal(constant.MakeInt64(int64(n)), shape.GoInt, token.NoPos)
}

// literal returns the constant c as a value of type t.
func (f *function) literal(c constant.Value, t *shape.Type, pos token.Pos) value {
	name := f.typeName(t, pos)
	if c.Kind() == constant.Unknown {
		f.refuse(pos, source.GenerateAdvice, "a constant that depends on a package whose source is not known")
	}
	v := value{typ: t, constant: c}
	switch t.Kind {
	case shape.Bool:
		v.code = c.String()
	case shape.String:
		v = f.stringLiteral(constant.StringVal(c), t, pos)
		v.constant = c
	case shape.Float:
		v.code = floatLiteral(c, t.Size)
	case shape.Complex:
		c = constant.ToComplex(c)
		v.code = fmt.Sprintf("%s{%s, %s}", name, floatLiteral(constant.Real(c), t.Size/2), floatLiteral(constant.Imag(c), t.Size/2))
	default:
		v.constant = constant.ToInt(c)
		v.valueRange = exactly(v.constant)
		if !v.valueRange.inside(typeRange(t)) {
			f.refuse(pos, "convert it to a type that holds it first", "the constant %v overflows %s", c, name)
		}
		v.code = integerLiteral(v.constant, t, name)
	}
	v.needsParens = v.code[0] == '-'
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
	if limits := typeRange(t); t.Kind == shape.Int && digits == limits.lo.String() {
		return "-" + limits.hi.String() + suffix + " - 1" // C++ has no negative literals, and its magnitude overflows.
	}
	return digits + suffix
}

func floatLiteral(c constant.Value, size int) string {
	x, _ := constant.Float64Val(constant.ToFloat(c))
	suffix := ""
	if size == 4 {
		rounded, _ := constant.Float32Val(constant.ToFloat(c))
		x = float64(rounded)
		suffix = "f"
	}
	if x == 0 {
		return "0.0" + suffix // Constants have no negative zero.
	}
	// Decimal is easier to read, so hexadecimal is kept for extreme magnitudes. A float32 that has no short decimal
	// gets nine digits, which are safe from double rounding.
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
