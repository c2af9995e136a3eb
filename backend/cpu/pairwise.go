package cpu

import (
	"math"
	"reflect"
)

// A plain loop rounds a float sum once for each operand, and soon stops adding anything to a large one. Pairwise
// summation combines operands in a balanced tree, so the error grows with the logarithm of their number. They keep their
// order, so it suits any associative operator.

// floatLeaf is how many floats make a leaf of the tree. A plain loop combines those, so the tree adds little time.
const floatLeaf = 64

// pairwise computes a total in such a tree, which it builds from left to right as the operands arrive.
type pairwise[T any] struct {
	op         func(T, T) T
	leafLength int

	leaves   int // The number of full leaves.
	subtrees []T // The totals of the complete subtrees: one for each set bit of leaves, the largest first.

	leaf       T   // The total of the leaf that is being filled.
	leafFilled int // The number of operands in that leaf.
}

// newPairwise returns an empty tree. Operands without floats are not rounded, so they all go in a single leaf.
func newPairwise[T any](op func(T, T) T) pairwise[T] {
	if holdsFloats(reflect.TypeFor[T]()) {
		return pairwise[T]{op: op, leafLength: floatLeaf}
	}
	return pairwise[T]{op: op, leafLength: math.MaxInt}
}

// addLeaf appends the total of a full leaf, and joins subtrees of equal size as a binary counter carries.
func (p *pairwise[T]) addLeaf(sum T) {
	p.leaves++
	for n := p.leaves; n%2 == 0; n /= 2 {
		last := len(p.subtrees) - 1
		sum = p.op(p.subtrees[last], sum)
		p.subtrees = p.subtrees[:last]
	}
	p.subtrees = append(p.subtrees, sum)
}

func (p *pairwise[T]) add(operands ...T) {
	for len(operands) > 0 {
		if p.leafFilled == p.leafLength {
			p.addLeaf(p.leaf)
			p.leafFilled = 0
		}
		part := operands[:min(len(operands), p.leafLength-p.leafFilled)]
		if p.leafFilled == 0 {
			p.leaf = foldSlice(part[0], part[1:], p.op)
		} else {
			p.leaf = foldSlice(p.leaf, part, p.op)
		}
		p.leafFilled += len(part)
		operands = operands[len(part):]
	}
}

// finish returns the total of the operands, of which there must be at least one, and empties the tree.
func (p *pairwise[T]) finish() T {
	sum := p.leaf
	for i := len(p.subtrees) - 1; i >= 0; i-- {
		sum = p.op(p.subtrees[i], sum)
	}
	p.clear()
	return sum
}

func (p *pairwise[T]) clear() {
	p.leaves = 0
	p.subtrees = p.subtrees[:0]
	p.leafFilled = 0
}

func foldSlice[T any](sum T, values []T, op func(T, T) T) T {
	for _, x := range values {
		sum = op(sum, x)
	}
	return sum
}

func holdsFloats(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Float32, reflect.Float64, reflect.Complex64, reflect.Complex128:
		return true
	case reflect.Array:
		return holdsFloats(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if holdsFloats(field.Type) {
				return true
			}
		}
	default:
	}
	return false
}
