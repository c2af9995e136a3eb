package lower

import (
	"go/token"
	"math"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// A GPU's integers have 32 bits. An index that is linear in a loop's counter costs nothing in 64 bits either, as it becomes
// a pointer that steps along. But one that is clamped or wrapped around, as a stencil's is, costs three times as much. So
// the unchecked copy of a loop computes such an index in 32 bits, and runs only if that is exact.

// isLinear reports whether t is made of counters and invariants by sums and products alone.
func (h *hoisting) isLinear(t *term) bool {
	switch {
	case t.depth <= h.depth || t.op == opCount:
		return true
	case t.op == opMin || t.op == opMax || t.op == token.REM || t.op == token.QUO || t.op == token.SHR:
		return false
	}
	return h.isLinear(t.x) && h.isLinear(t.y)
}

// in32Bits returns t modulo 2³², at the present point of the loop. extremes must have accepted t.
func (h *hoisting) in32Bits(t *term, bits int) value {
	switch {
	case t.constant != nil:
		return h.literal(t.constant, int32Type, h.pos)
	case t.depth <= h.depth || t.op == opCount:
		return value{code: "int32(" + t.code + ")", typ: int32Type}
	}
	bits = h.operandBits(t, bits)
	x, y := h.in32Bits(t.x, bits), h.in32Bits(t.y, bits)
	switch t.op {
	case opConvert:
		return x
	case token.ADD, token.SUB, token.MUL, token.AND, token.SHL:
		return h.binary(t.op, x, y, h.pos)
	}

	// The other operations look at all of their operands' bits.
	for _, operand := range []*term{t.x, t.y} {
		lo, hi, _ := h.extremes(operand, bits)
		h.requireAtLeast(lo, math.MinInt32)
		h.requireAtMost(hi, math.MaxInt32)
	}
	switch t.op {
	case opMin:
		return h.extreme("min", x, y)
	case opMax:
		return h.extreme("max", x, y)
	case token.REM: // extremes has required positive operands.
		return value{code: "int32(uint32(" + x.code + ") % uint32(" + y.code + "))", typ: int32Type}
	}
	return h.binary(t.op, x, y, h.pos)
}

// narrowed returns the index as the unchecked copy of the loop computes it. It is at most hi.
func (h *hoisting) narrowed(index, hi value, t *term) value {
	if !h.narrows {
		return index
	}
	h.requireAtMost(hi, math.MaxUint32)
	return value{code: "int64(uint32(" + h.in32Bits(t, productBits).code + "))", typ: shape.GoInt}
}
