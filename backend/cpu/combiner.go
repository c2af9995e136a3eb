package cpu

import (
	"math"
	"reflect"
)

// combiner is an associative operator, with the loops that apply it to blocks.
type combiner[T any] struct {
	op func(T, T) T
	loops[T]

	// How many operands a loop may take without rounding too often, and how many if it has heads: see pairwise.go.
	leafLength, leafLengthWithHeads int
}

// loops take at least one value. Their results are passed in slices, so that one loop can serve all named types of a kind.
type loops[T any] struct {
	// fold sets total[0] to the total of the values.
	fold func(total, values []T)
	// scan writes the running totals of the values, which start anew at each head. heads may be nil, and out may be values.
	scan func(out, values []T, heads flags)
	// prepend sets each element of out to the total of prefix[0] and a value.
	prepend func(out, values, prefix []T)
}

func newCombiner[T any](op func(T, T) T) *combiner[T] {
	c := &combiner[T]{op: op, leafLength: math.MaxInt, leafLengthWithHeads: math.MaxInt}
	var isStandard bool
	c.loops, isStandard = standardLoops(op)
	if holdsFloats(reflect.TypeFor[T]()) {
		c.leafLength, c.leafLengthWithHeads = floatLeaf, floatLeaf
		switch name := standardName(op); {
		case name == "Min" || name == "Max":
			c.leafLength, c.leafLengthWithHeads = math.MaxInt, math.MaxInt
		case isStandard: // Its loops combine four operands at a time.
			c.leafLength *= 4
		}
	}
	if !isStandard {
		c.loops = loops[T]{
			fold:    func(total, values []T) { total[0] = foldSlice(values[0], values[1:], op) },
			scan:    func(out, values []T, heads flags) { scanSlice(out, values, heads, op) },
			prepend: func(out, values, prefix []T) { prependSlice(out, values, prefix[0], op) },
		}
	}
	return c
}

func foldSlice[T any](sum T, values []T, op func(T, T) T) T {
	for ; len(values) >= 8; values = values[8:] {
		x := (*[8]T)(values)
		sum = op(op(op(op(sum, x[0]), x[1]), x[2]), x[3])
		sum = op(op(op(op(sum, x[4]), x[5]), x[6]), x[7])
	}
	for _, x := range values {
		sum = op(sum, x)
	}
	return sum
}

func scanSlice[T any](out, values []T, heads flags, op func(T, T) T) {
	out = out[:len(values)]
	sum := values[0]
	out[0] = sum
	if heads == nil {
		for out, values = out[1:], values[1:]; len(values) >= 4; out, values = out[4:], values[4:] {
			to, from := (*[4]T)(out), (*[4]T)(values) // Each call spills the variables in use, and these are fewer.
			to[0] = op(sum, from[0])
			to[1] = op(to[0], from[1])
			to[2] = op(to[1], from[2])
			sum = op(to[2], from[3])
			to[3] = sum
		}
		for i, x := range values {
			sum = op(sum, x)
			out[i] = sum
		}
		return
	}
	heads = heads[:len(values)]
	for i := 1; i < len(values); i++ {
		if heads[i] != 0 {
			sum = values[i]
		} else {
			sum = op(sum, values[i])
		}
		out[i] = sum
	}
}

func prependSlice[T any](out, values []T, prefix T, op func(T, T) T) {
	for ; len(values) >= 4; out, values = out[4:], values[4:] {
		to, from := (*[4]T)(out), (*[4]T)(values)
		to[0] = op(prefix, from[0])
		to[1] = op(prefix, from[1])
		to[2] = op(prefix, from[2])
		to[3] = op(prefix, from[3])
	}
	for i, x := range values {
		out[i] = op(prefix, x)
	}
}
