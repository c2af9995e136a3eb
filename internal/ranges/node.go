// Package ranges describes ranges, and the calls that use them, to the backends and to the queue.
//
// Its terms:
//
//   - A [Node] is a range without its static type. Nodes form a tree, whose leaves are stored or counted elements and
//     whose other nodes map, zip or permute their children. A GPU's kernel is generated from that tree.
//   - A [View] is a node with its element type, and with the [Reader] and [Writer] through which the CPU reaches its
//     elements, one [Block] at a time.
//   - A [Call] lists the ranges and operators that one call of an algorithm uses. Checking it yields its accesses.
//   - An [Access] is a region of a buffer that a call reads or writes. The queue orders calls by their accesses.
//
// A range built from bad arguments is still a range. It carries the error, which the call that uses it returns.
package ranges

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/translate"
)

// Kind says what a node does. Slicing, striding and reversing have no kind: they narrow the leaves' windows.
type Kind int

// The kinds of node.
const (
	Stored    Kind = iota // The elements of Region.
	Positions             // The positions in Region's window, as ints.
	Sink                  // Stores nothing. It passes each position and value to Write, if that is set.
	Mapped                // Read applied to its children's elements. A write applies Write and goes to its only child.
	Zipped                // A pair or triple of its children's elements.
	Permuted              // The first child, at the indices in the second. A third child has the element for the index -1.
)

// Node is an immutable range without its static type.
type Node struct {
	Kind        Kind
	Element     reflect.Type
	Region      memory.Region // Region.Len is the length, even for a kind of node that has no buffer.
	Read, Write any           // Operators, or nil.
	Children    []*Node
	Depth       int   // The number of levels below this node.
	descendants int   // The number of nodes below it, counted once for each use, up to maxParts.
	Unstorable  error // If the element holds a string, the error for a call that would store one.
	Err         error // The error of bad arguments, here or below. If it is set, no other field is meaningful.
}

// Len returns the number of elements.
func (n *Node) Len() int { return n.Region.Len }

// Size returns the bytes in one element.
func (n *Node) Size() int { return int(n.Element.Size()) }

// Contiguous reports whether the node is adjacent elements in memory, in order.
func (n *Node) Contiguous() bool { return n.Kind == Stored && n.Region.Step == 1 }

// HasDefault reports whether the node is a Permuted that has an element for the index -1.
func (n *Node) HasDefault() bool { return n.Kind == Permuted && len(n.Children) == 3 }

// maxParts limits the nodes in a tree. A node may use the same child twice, so a few nested calls could otherwise build
// a tree that takes exponential time to walk.
const maxParts = 10_000

// Derive returns a node of the given length over children. It carries the first error among them.
func Derive[T any](kind Kind, length int, children ...*Node) Node {
	n := Node{Kind: kind, Element: reflect.TypeFor[T](), Children: children}
	for _, child := range children {
		n.Refuse(child.Err)
		n.Depth = max(n.Depth, child.Depth+1)
		n.descendants = min(n.descendants+child.descendants+1, maxParts)
	}
	if n.descendants == maxParts {
		n.Refuse(fmt.Errorf("%w: a range is made of %d others or more", errs.TooLarge, maxParts))
	}
	if err := CheckElement(n.Element); err != nil {
		n.Unstorable = err
		n.Refuse(checkReadable(n.Element))
	}
	n.Region.Window = memory.Whole(length)
	return n
}

// Refuse makes err, if not nil, the node's error, unless it has one already.
func (n *Node) Refuse(err error) {
	if n.Err == nil {
		n.Err = err
	}
}

// MaxElementSize is the most bytes that an element may have. Each of a GPU's threads may need room for a few.
const MaxElementSize = 32 << 10

// CheckElement returns an error unless t can be an element that is stored.
func CheckElement(t reflect.Type) error {
	if err := checkSize(t); err != nil {
		return err
	}
	return translate.CheckElement(t)
}

// checkReadable is CheckElement for a range that is only read, whose elements may hold strings.
func checkReadable(t reflect.Type) error {
	_, err := translate.Type(t)
	return cmp.Or(checkSize(t), err)
}

func checkSize(t reflect.Type) error {
	switch {
	case t.Size() == 0:
		return fmt.Errorf("%w: %v has size zero", errs.ElementType, t)
	case t.Size() > MaxElementSize:
		return fmt.Errorf("%w: %v has %d bytes, and an element may have %d", errs.TooLarge, t, t.Size(), MaxElementSize)
	}
	return nil
}

// CheckOperator returns an error if the func f is nil.
func CheckOperator(f any) error {
	if reflect.ValueOf(f).IsNil() {
		return fmt.Errorf("%w: nil operator", errs.Argument)
	}
	return nil
}

// CheckLength returns an error if n is negative.
func CheckLength(n int) error {
	if n < 0 {
		return fmt.Errorf("%w: negative length %d", errs.Argument, n)
	}
	return nil
}
