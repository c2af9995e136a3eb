package cpu

import (
	"reflect"
)

// A plain loop rounds a float sum once for each operand, and soon stops adding anything to a large one. Pairwise
// summation combines operands in a balanced tree, so the error grows with the logarithm of their number. They keep their
// order, so it suits any associative operator.

// floatLeaf is how many floats make a leaf of the tree. A plain loop combines those, so the tree adds little time.
const floatLeaf = 64

// pairwise computes a total in such a tree, which it builds from left to right as the operands arrive. Operands without floats
// are not rounded, so its leaves then have any length.
type pairwise[T any] struct {
	*combiner[T]
	leaves   int
	subtrees []T // The totals of the complete subtrees: one for each set bit of leaves, the largest first.
	leaf     []T // Room for the total of one leaf.
}

func (c *combiner[T]) newTree() *pairwise[T] { return &pairwise[T]{combiner: c, leaf: make([]T, 1)} }

func (p *pairwise[T]) isEmpty() bool { return p.leaves == 0 }

// addLeaf appends the total of a leaf, and joins subtrees of equal size as a binary counter carries.
func (p *pairwise[T]) addLeaf(sum T) {
	p.leaves++
	last := len(p.subtrees)
	for n := p.leaves; n%2 == 0; n /= 2 {
		last--
		sum = p.op(p.subtrees[last], sum)
	}
	p.subtrees = append(p.subtrees[:last], sum)
}

func (p *pairwise[T]) add(operands []T) {
	for len(operands) > 0 {
		length := min(len(operands), p.leafLength)
		p.fold(p.leaf, operands[:length])
		p.addLeaf(p.leaf[0])
		operands = operands[length:]
	}
}

// total returns that of the operands so far, of which there must be at least one.
func (p *pairwise[T]) total() T {
	sum := p.subtrees[len(p.subtrees)-1]
	for i := len(p.subtrees) - 2; i >= 0; i-- {
		sum = p.op(p.subtrees[i], sum)
	}
	return sum
}

// finish returns the total, and empties the tree.
func (p *pairwise[T]) finish() T {
	defer p.clear()
	return p.total()
}

func (p *pairwise[T]) clear() { p.leaves, p.subtrees = 0, p.subtrees[:0] }

// totalOf returns that of some operands, by way of the tree if they are many. The tree must be empty.
func (p *pairwise[T]) totalOf(operands []T) T {
	const maxCalled = 4 // For so few, a standard operator's loop saves less than it takes to reach.
	switch {
	case len(operands) <= maxCalled:
		return foldSlice(operands[0], operands[1:], p.op)
	case len(operands) <= p.leafLength:
		p.fold(p.leaf, operands)
		return p.leaf[0]
	}
	p.add(operands)
	return p.finish()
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
