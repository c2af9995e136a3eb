package cpu

import (
	"math"
	"reflect"
)

// A plain loop rounds a float sum once for each operand, and soon stops adding anything to a large one. Pairwise
// summation combines operands in a balanced tree, so the error grows with the logarithm of their number. They keep their
// order, so it suits any associative operator.

// floatLeaf is how many floats a plain loop combines, which makes the tree's cost small.
const floatLeaf = 64

// pairwise is a tree that is built from left to right.
type pairwise[T any] struct {
	op         func(T, T) T
	leafLength int

	leaves   int
	subtrees []T // What the complete ones come to: one for each set bit of leaves, the largest first.

	leaf       T   // What the operands after those come to,
	leafFilled int // and their number.
}

// newPairwise returns an empty tree. Operands without floats are not rounded, so they make one endless leaf.
func newPairwise[T any](op func(T, T) T) pairwise[T] {
	if holdsFloats(reflect.TypeFor[T]()) {
		return pairwise[T]{op: op, leafLength: floatLeaf}
	}
	return pairwise[T]{op: op, leafLength: math.MaxInt}
}

// addLeaf takes what a whole leaf comes to.
func (p *pairwise[T]) addLeaf(sum T) {
	p.leaves++
	for n := p.leaves; n%2 == 0; n /= 2 {
		last := len(p.subtrees) - 1
		sum, p.subtrees = p.op(p.subtrees[last], sum), p.subtrees[:last]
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

// finish returns what the operands come to, and empties the tree. There is at least one.
func (p *pairwise[T]) finish() T {
	sum := p.leaf
	for i := len(p.subtrees) - 1; i >= 0; i-- {
		sum = p.op(p.subtrees[i], sum)
	}
	p.clear()
	return sum
}

func (p *pairwise[T]) clear() { p.leaves, p.subtrees, p.leafFilled = 0, p.subtrees[:0], 0 }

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
