package randexpr

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// number is one of Go's numeric types, or bool.
type number struct {
	name   string
	bits   int
	weight int // How often it is drawn. The GPU has most ways to combine instructions at 16 and 32 bits.
}

var (
	boolean = number{name: "bool"}
	numbers = []number{
		{"int8", 8, 2}, {"uint8", 8, 2}, {"int16", 16, 4}, {"uint16", 16, 3}, {"int32", 32, 6}, {"uint32", 32, 3},
		{"int64", 64, 2}, {"uint64", 64, 2}, {"float32", 32, 2}, {"float64", 64, 1},
	}
)

func numberNamed(name string) number {
	if i := slices.IndexFunc(numbers, func(t number) bool { return t.name == name }); i >= 0 {
		return numbers[i]
	}
	return boolean
}

func (t number) isFloat() bool  { return strings.HasPrefix(t.name, "float") }
func (t number) isSigned() bool { return strings.HasPrefix(t.name, "int") }

// limits returns an integer type's least and greatest values, as constant expressions.
func (t number) limits() (least, greatest string) {
	if t.isSigned() {
		return fmt.Sprintf("(-1<<%d)", t.bits-1), fmt.Sprintf("(1<<%d-1)", t.bits-1)
	}
	return "0", fmt.Sprintf("(1<<%d-1)", t.bits)
}

// generator writes expressions in the variables a, b and c. None is constant, can panic, or has a result that Go
// leaves unspecified.
type generator struct {
	*rand.Rand
	input number // The variables' type.
}

// In a form, X stands for an operand, Y for an operand or a constant, K for a constant and P for a condition.
// T is the type, M its value with all bits set, and S a shift count. A form is repeated to make it more frequent.
var (
	sharedForms = []string{
		"(-X)", "(-X)", "(-X)", "(-X)", "(0-X)", "minus(0, X)", "(X+Y)", "(X+Y)", "(X-Y)", "(Y-X)",
		"min(X, Y)", "max(X, Y)", "min(Y, X)", "max(Y, X)", "min(X, X, Y)", "max(X, X, Y)", "min(Y, X, X)", "max(Y, X, X)",
		"max(0, min(X, Y))", "min(max(X, K), K)", "lesser(X, Y)", "greater(Y, X)", "lesser(lesser(X, X), Y)",
		"greater(X, greater(X, Y))", "abs(X)", "choose(P, X, Y)", "(*escaped(X))", "appended(X, X, P)", "boxed(P, X, X)",
		"unlessFailed(X, P)",
	}
	integerForms = slices.Concat(sharedForms, []string{
		"(^X)", "(^X)", "(^X)", "(^X+1)", "(X*M)", "(M-X)", "(X*Y)", "(X&Y)", "(X|Y)", "(X^Y)", "(X&^Y)",
		"(X<<S)", "(X>>S)", "(X/nonzero[T](Y))", "(X%nonzero[T](Y))", "oneIf[T](P)", "onesCount(X)", "greatestOfMany(X, Y)",
		"fromTable(X)", "fromText(X)", "compareTexts(X, X)",
	})
	// The conversion of a product keeps Go from fusing it with a sum.
	floatForms = slices.Concat(sharedForms, []string{
		"T(X*Y)", "T(X*Y)", "T(X*-1)", "T(X/nonzero[T](Y))", "floor(X)", "round(X)", "sqrt(X)", "magnitude(X)",
	})
	conditionForms = []string{"(X==Y)", "(X==Y)", "(X!=Y)", "(X<Y)", "(X<=Y)", "(X>Y)", "(X>=Y)", "(X+X==Y)", "(X>=K)", "(X<K)"}
)

// expression returns an expression of type t, with operations nested at most depth deep.
func (g *generator) expression(t number, depth int) string {
	switch {
	case t == boolean:
		return g.fill(g.pick(conditionForms...), g.resultType(), depth)
	case t != g.input && (depth == 0 || g.IntN(2) == 0):
		return convert(g.expression(g.input, depth), g.input, t)
	case depth == 0:
		return g.pick("a", "b", "c")
	case g.IntN(12) == 0:
		from := g.anyNumber()
		return convert(g.expression(from, depth-1), from, t)
	case depth == 1 && !t.isFloat() && g.IntN(2) == 0:
		return g.fill(g.pick("(-X)", "(-X)", "(^X)"), t, depth)
	case t.isFloat():
		return g.fill(g.pick(floatForms...), t, depth)
	}
	return g.fill(g.pick(integerForms...), t, depth)
}

// fill replaces the placeholders in a form whose operands have type t. A capital after a letter is part of a name.
func (g *generator) fill(form string, t number, depth int) string {
	var text strings.Builder
	for i, r := range form {
		if i > 0 && 'a' <= form[i-1] && form[i-1] <= 'z' {
			text.WriteRune(r)
		} else {
			text.WriteString(g.replacement(r, t, depth))
		}
	}
	return text.String()
}

func (g *generator) replacement(placeholder rune, t number, depth int) string {
	inner := max(0, depth-1-g.IntN(3)/2)
	switch placeholder {
	case 'K':
		return g.constant(t)
	case 'Y':
		if g.IntN(4) == 0 {
			return g.constant(t)
		}
		return g.expression(t, inner)
	case 'X':
		return g.expression(t, inner)
	case 'P':
		return g.fill(g.pick(conditionForms...), t, depth-1)
	case 'T':
		return t.name
	case 'M':
		return "^" + t.name + "(0)"
	case 'S':
		return g.pick("1", fmt.Sprint(g.IntN(t.bits+1)), fmt.Sprint(t.bits-1), g.expression(numberNamed("uint8"), 0))
	}
	return string(placeholder)
}

func (g *generator) constant(t number) string {
	if t.isFloat() {
		return g.pick("0", "1", "(-1)", "0.5", "23", "(-0.1)", "1e30")
	}
	least, greatest := t.limits()
	return g.pick("0", "0", "1", "2", "23", "127", "^"+t.name+"(0)", "^"+t.name+"(8)", least, greatest)
}

// convert keeps a float within the range of the integer type that it becomes.
func convert(e string, from, to number) string {
	if from.isFloat() && !to.isFloat() {
		least, greatest := to.limits()
		e = fmt.Sprintf("within(%s, %s, %s)", e, least, greatest)
	}
	return to.name + "(" + e + ")"
}

// resultType returns a random type, which is most often that of the variables.
func (g *generator) resultType() number {
	if g.IntN(4) == 0 {
		return g.anyNumber()
	}
	return g.input
}

func (g *generator) anyNumber() number {
	for {
		if t := numbers[g.IntN(len(numbers))]; g.IntN(6) < t.weight {
			return t
		}
	}
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }
