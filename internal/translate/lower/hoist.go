package lower

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// This file hoists a Span's bounds checks out of loops, by loop versioning. A check costs more than the access, and
// keeps the compiler from overlapping loads. So the least and the greatest value of an index are computed before the
// loop, by interval arithmetic at run time. If they are in range, a copy of the loop runs that has no such checks.
// Otherwise the checked copy runs, and panics just where Go would, if at all.

// openLoop is a loop that is being compiled.
type openLoop struct {
	node       ast.Node
	conditions []string // What must hold before the loop for its unchecked copy to run. Each may rely on the earlier ones.
	isChecked  string   // The C++ constant that tells the two copies apart.
}

// maxVersionedLines keeps the copies of nested loops from multiplying.
const maxVersionedLines = 200

// versioned calls write, which emits the loop of a node, and repeats that if checks have been hoisted out of it.
func (f *function) versioned(node ast.Node, write func()) {
	loop := &openLoop{node: node}
	start := len(f.lines)
	f.loops = append(f.loops, loop)
	write()
	f.loops = f.loops[:len(f.loops)-1]
	if loop.isChecked == "" {
		return
	}

	lines := slices.Clone(f.lines[start:])
	f.lines = f.lines[:start]
	version := func(isChecked bool, lines []string) []string {
		return slices.Concat([]string{fmt.Sprintf("constexpr bool %s = %t;", loop.isChecked, isChecked)}, lines)
	}
	if len(lines) > maxVersionedLines {
		f.braces("", version(true, lines))
		return
	}
	f.braces("if ("+strings.Join(loop.conditions, " && ")+")", version(false, f.withFreshLabels(lines)))
	f.braces("else", version(true, lines))
}

var labelLine = regexp.MustCompile(`^\s*(\w+):;$`)

// withFreshLabels returns a copy of some lines in which the labels that they define have other names.
func (f *function) withFreshLabels(lines []string) []string {
	text := strings.Join(lines, "\n")
	for _, line := range lines {
		if label := labelLine.FindStringSubmatch(line); label != nil {
			text = regexp.MustCompile(`\b`+label[1]+`\b`).ReplaceAllString(text, f.names.Fresh("label"))
		}
	}
	return strings.Split(text, "\n")
}

// hoistBoundsCheck has the outermost loop that can do so test beforehand that index stays below length. It returns the
// C++ constant that says whether the check is still needed, or "" if no loop can, and the index to use where it is not.
func (f *function) hoistBoundsCheck(index, length value, pos token.Pos) (isChecked string, unchecked value) {
	at := termOf(index)
	if at == nil || length.term == nil || len(f.labels) > 0 {
		return "", index
	}
	for depth := max(at.knownAt, length.term.knownAt); depth < len(f.loops); depth++ {
		h := hoisting{function: f, depth: depth, pos: pos}
		h.narrows = !h.isLinear(at)
		lo, hi, ok := h.extremes(at, productBits)
		if !ok {
			continue
		}
		h.requireAtLeast(lo, 0)
		h.require("%s < %s", hi.operand(), length.term.code)
		unchecked = h.narrowed(index, hi, at)

		loop := f.loops[depth]
		for _, condition := range h.conditions {
			if !slices.Contains(loop.conditions, condition) {
				loop.conditions = append(loop.conditions, condition)
			}
		}
		if loop.isChecked == "" {
			loop.isChecked = f.names.Fresh("checked")
		}
		return loop.isChecked, unchecked
	}
	return "", index
}

// The unchecked copy runs only if the invariants that an index is made of are not negative, and are not too large. Static
// intervals then show that computing its extremes cannot overflow. The factors of a product share productBits.
const productBits, maxInvariantBits = 62, 56

// hoisting computes the extremes of terms before the loop at one depth, and collects the conditions that they rely on.
type hoisting struct {
	*function
	depth      int
	pos        token.Pos
	conditions []string
	narrows    bool // Whether the index is computed in 32 bits: see narrow.go.
}

func (h *hoisting) require(format string, args ...any) {
	h.conditions = append(h.conditions, fmt.Sprintf(format, args...))
}

func (h *hoisting) requireAtLeast(v value, least int64) {
	if v.bounds().lo.Cmp(big.NewInt(least)) < 0 {
		h.require("%s >= %dLL", v.operand(), least)
	}
}

func (h *hoisting) requireAtMost(v value, most int64) {
	if v.bounds().hi.Cmp(big.NewInt(most)) > 0 {
		h.require("%s <= %dLL", v.operand(), most)
	}
}

// extremes returns the least and the greatest value that t may have in the loop, as ints, and whether it could.
func (h *hoisting) extremes(t *term, bits int) (lo, hi value, ok bool) {
	switch {
	case t.constant != nil:
		if !exactly(t.constant).inside(typeRange(int32Type)) {
			return lo, hi, false
		}
		lo = h.literal(t.constant, shape.GoInt, h.pos)
		return lo, lo, true
	case t.depth <= h.depth:
		limit := new(big.Int).Lsh(one, uint(min(max(bits, 1), maxInvariantBits)))
		h.require("uint64(%s) < %#xull", t.code, limit)
		lo = value{code: "int64(" + t.code + ")", typ: shape.GoInt, valueRange: &interval{new(big.Int), predecessor(limit)}}
		return lo, lo, true
	}

	lo, hi, ok = h.operation(t, bits)
	if !ok || lo.valueRange == nil || hi.valueRange == nil {
		return lo, hi, false
	}
	// The arithmetic here does not wrap, so neither may Go's.
	if t.typ.Kind == shape.Uint {
		h.requireAtLeast(lo, 0)
	}
	if limits := typeRange(t.typ); t.typ.Size < 8 {
		h.requireAtLeast(lo, limits.lo.Int64())
		h.requireAtMost(hi, limits.hi.Int64())
	}
	return lo, hi, true
}

// operation is extremes for a term that has operands. It does not test for overflow.
func (h *hoisting) operation(t *term, bits int) (lo, hi value, ok bool) {
	bits = h.operandBits(t, bits)
	xLo, xHi, xOK := h.extremes(t.x, bits)
	yLo, yHi, yOK := h.extremes(t.y, bits)
	if !xOK || !yOK {
		return lo, hi, false
	}
	compute := func(x, y value) value { return h.binary(t.op, x, y, h.pos) }
	isScale := func(lo, hi value) bool { return lo.code == hi.code && lo.bounds().nonNegative() }
	isPositiveConstant := yLo.constant != nil && yLo.bounds().lo.Sign() > 0

	switch t.op {
	case opConvert:
		return xLo, xHi, true
	case opCount:
		return xLo, yHi, true
	case opMin:
		return h.extreme("min", xLo, yLo), h.extreme("min", xHi, yHi), true
	case opMax:
		return h.extreme("max", xLo, yLo), h.extreme("max", xHi, yHi), true
	case token.ADD:
		return compute(xLo, yLo), compute(xHi, yHi), true
	case token.SUB:
		return compute(xLo, yHi), compute(xHi, yLo), true
	case token.MUL:
		if !isScale(xLo, xHi) && !isScale(yLo, yHi) {
			h.requireAtLeast(xLo, 0)
			h.requireAtLeast(yLo, 0)
		}
		return compute(xLo, yLo), compute(xHi, yHi), true
	case token.QUO, token.SHL, token.SHR:
		if isPositiveConstant {
			return compute(xLo, yLo), compute(xHi, yLo), true
		}
	case token.REM:
		h.requireAtLeast(xLo, 0)
		h.requireAtLeast(yLo, 1)
		return h.integer(0), h.binary(token.SUB, yHi, h.integer(1), h.pos), true
	case token.AND:
		h.requireAtLeast(yLo, 0)
		return h.integer(0), yHi, true
	}
	return lo, hi, false
}

// operandBits returns how many bits the operands of t may have, if t may have so many.
func (h *hoisting) operandBits(t *term, bits int) int {
	switch {
	case h.narrows && (t.op == opMin || t.op == opMax): // Their sums then fit an int32 with no further test.
		return min(bits, 30)
	case t.op == token.MUL && t.x.constant != nil:
		return bits - constant.BitLen(t.x.constant)
	case t.op == token.MUL && t.y.constant != nil:
		return bits - constant.BitLen(t.y.constant)
	case t.op == token.MUL || t.op == token.SHL:
		return bits / 2
	}
	return bits
}

// extreme returns the "min" or the "max" of two values, in 32 bits if they fit.
func (h *hoisting) extreme(which string, x, y value) value {
	if short := typeRange(int32Type); x.typ != int32Type && x.bounds().inside(short) && y.bounds().inside(short) {
		x, y = h.convert(x, int32Type, h.pos), h.convert(y, int32Type, h.pos)
		return h.convert(h.extreme(which, x, y), shape.GoInt, h.pos)
	}
	return h.minOrMax(which, x.typ, []value{x, y}, h.pos)
}
