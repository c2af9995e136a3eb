package randfunc

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// kind is a category of types. The order matters: numbers lie between boolean and array, and aggregates from array on.
type kind int

const (
	boolean kind = iota
	signed
	unsigned
	float
	complexNumber
	array
	structure
)

// goType is a type that generated functions use.
type goType struct {
	name   string
	kind   kind
	bits   int
	length int       // Of an array.
	parts  []*goType // An array's element, a struct's fields, or the parts of a complex number.
}

var (
	boolType    = &goType{name: "bool"}
	intType     = &goType{name: "int", kind: signed, bits: 64}
	uint64Type  = &goType{name: "uint64", kind: unsigned, bits: 64}
	float32Type = &goType{name: "float32", kind: float, bits: 32}
	float64Type = &goType{name: "float64", kind: float, bits: 64}

	integers = []*goType{
		intType, uint64Type, {name: "int8", kind: signed, bits: 8}, {name: "int16", kind: signed, bits: 16},
		{name: "int32", kind: signed, bits: 32}, {name: "int64", kind: signed, bits: 64}, {name: "small", kind: signed, bits: 8},
		{name: "uint8", kind: unsigned, bits: 8}, {name: "uint16", kind: unsigned, bits: 16}, {name: "uint32", kind: unsigned, bits: 32},
	}
	reals     = append([]*goType{float32Type, float64Type}, integers...)
	complexes = []*goType{
		{name: "complex64", kind: complexNumber, parts: []*goType{float32Type}},
		{name: "complex128", kind: complexNumber, parts: []*goType{float64Type}},
	}
	scalars = append(append([]*goType{boolType, float32Type, float64Type}, complexes...), reals...)
)

func (t *goType) isInteger() bool { return t.kind == signed || t.kind == unsigned }

// declareType adds an array or struct type, with a method that hashes it and one that changes it.
func (g *generator) declareType() {
	t := &goType{name: g.fresh("T"), kind: array, length: 1 + g.IntN(5), parts: []*goType{g.anyType()}}
	definition := fmt.Sprintf("[%d]%s", t.length, t.parts[0].name)
	if g.chance(2) {
		t.kind = structure
		t.length = 0
		definition = "struct {\n"
		for range g.IntN(4) {
			t.parts = append(t.parts, g.anyType())
		}
		for i, field := range t.parts {
			definition += fmt.Sprintf("f%d %s\n", i, field.name)
			if g.chance(6) {
				definition += pick(g, "_ [0]int32\n", "_ struct{}\n", "_ uint16\n")
			}
		}
		definition += "}"
	}
	g.line("type %s %s", t.name, definition)
	g.line("func (x %s) hash() (h uint64) {", t.name)
	for _, part := range t.partsOf("x") {
		g.line("h = mix(h, %s)", part.hash())
	}
	g.line("return\n}")
	g.line("func (x *%s) set(h uint64) uint64 {", t.name)
	part := pick(g, t.partsOf("x")...)
	g.line("old := x.hash()\n%s = %s\nreturn old\n}", part.name, g.from("h", part.goType))
	g.aggregates = append(g.aggregates, t)
}

// variable is a place that holds a value.
type variable struct {
	name string
	*goType
	fixed bool // Whether it must not be assigned, as it controls a loop.
}

func (t *goType) partsOf(name string) []variable {
	var parts []variable
	for i := range t.length {
		parts = append(parts, variable{name: fmt.Sprintf("%s[%d]", name, i), goType: t.parts[0]})
	}
	for i := 0; t.kind == structure && i < len(t.parts); i++ {
		parts = append(parts, variable{name: fmt.Sprintf("%s.f%d", name, i), goType: t.parts[i]})
	}
	return parts
}

// hash returns an expression of type uint64 that depends on all of v.
func (v variable) hash() string {
	switch v.kind {
	case boolean:
		return "fromBool(" + v.name + ")"
	case signed, unsigned:
		return "uint64(" + v.name + ")"
	case float:
		return "fromFloat(float64(" + v.name + "))"
	case complexNumber:
		return "fromComplex(complex128(" + v.name + "))"
	}
	return v.name + ".hash()"
}

// from turns bits, an expression of type uint64, into one of type t that is not constant.
func (g *generator) from(bits string, t *goType) string {
	switch t.kind {
	case boolean:
		return fmt.Sprintf("(%s&%d != 0)", bits, 1<<g.IntN(4))
	case signed, unsigned:
		return t.name + "(" + bits + ")"
	case float:
		return t.name + "(toFloat(" + bits + "))"
	case complexNumber:
		return fmt.Sprintf("complex(%s, %s)", g.from(bits, t.parts[0]), g.from(bits+">>5", t.parts[0]))
	}
	return g.literal(t, func(part *goType) string { return g.from(fmt.Sprintf("(%s>>%d)", bits, g.IntN(9)), part) })
}

// literal returns a composite literal of type t in which some parts are set, by key and in any order.
func (g *generator) literal(t *goType, value func(*goType) string) string {
	parts := t.partsOf("")
	var elements []string
	for _, i := range g.Perm(len(parts))[:min(len(parts), 1+g.IntN(3))] {
		elements = append(elements, strings.Trim(parts[i].name, ".[]")+": "+value(parts[i].goType))
	}
	return "(" + t.name + "{" + strings.Join(elements, ", ") + "})"
}

// constant returns an untyped constant, not zero, that the numeric type t holds.
func (g *generator) constant(t *goType) string {
	switch {
	case t.kind == complexNumber:
		return fmt.Sprintf("(%s + %di)", g.constant(float32Type), g.IntN(4))
	case t.kind == float:
		return pick(g, "1", "2", "(-1)", "0.1", "1e-40", "3e38", "math.Pi", strconv.FormatFloat(g.Float64()*1000+1, 'g', -1, 64))
	case t.kind == signed && g.chance(3):
		return fmt.Sprintf("(%d)", pick(g, -1, -2, -7, int64(math.MinInt64)>>(64-t.bits)))
	}
	largest := uint64(math.MaxUint64) >> (64 - t.bits)
	if t.kind == signed {
		largest >>= 1
	}
	return strconv.FormatUint(pick(g, 1, 2, 3, 7, 10, 64, largest, 1+g.Uint64N(largest)), 10)
}
