package plan

import (
	"reflect"
	"slices"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// These functions build and inspect the ranges that a plan makes for itself.

// array returns the range of length elements at an address.
func array(element reflect.Type, length int, address uint64) *ranges.Node {
	buffer := &memory.Buffer{ElementSize: int(element.Size()), Len: length, Address: address}
	return &ranges.Node{
		Kind: ranges.Stored, Element: element, Region: memory.Region{Buffer: buffer, Window: memory.Whole(length)},
	}
}

// keepsWhatIsWritten reports whether a destination reads back what was written to it, and so can serve as scratch.
func keepsWhatIsWritten(n *ranges.Node) bool {
	switch n.Kind {
	case ranges.Permuted:
		return keepsWhatIsWritten(n.Children[0])
	case ranges.Zipped:
		return !slices.ContainsFunc(n.Children, func(column *ranges.Node) bool { return !keepsWhatIsWritten(column) })
	}
	return n.Kind == ranges.Stored
}

// appendColumns appends the leaves of a range that is plain memory, perhaps zipped.
func appendColumns(leaves []*ranges.Node, n *ranges.Node) []*ranges.Node {
	if n.Kind == ranges.Stored {
		return append(leaves, n)
	}
	for _, column := range n.Children {
		leaves = appendColumns(leaves, column)
	}
	return leaves
}

// sameColumns reports whether two ranges of one element type are plain memory, zipped in the same way.
func sameColumns(a, b *ranges.Node) bool {
	return a.Kind == b.Kind &&
		(a.Kind == ranges.Stored || a.Kind == ranges.Zipped && slices.EqualFunc(a.Children, b.Children, sameColumns))
}

// countingUp returns the range 0, 1, ... of an integer type.
func countingUp(element reflect.Type, length int) *ranges.Node {
	return &ranges.Node{Kind: ranges.Positions, Element: element, Region: memory.Region{Window: memory.Whole(length)}}
}

// discarding returns a range that forgets what is written to it, with the length and the element type of another.
func discarding(like *ranges.Node) *ranges.Node {
	return &ranges.Node{Kind: ranges.Sink, Element: like.Element, Region: memory.Region{Window: memory.Whole(like.Len())}}
}

// zipped returns two columns as one range. pair is the type of a Pair of their elements.
func zipped(pair reflect.Type, first, second *ranges.Node) *ranges.Node {
	return &ranges.Node{
		Kind: ranges.Zipped, Element: pair, Region: memory.Region{Window: memory.Whole(first.Len())},
		Children: []*ranges.Node{first, second}, Depth: max(first.Depth, second.Depth) + 1,
	}
}

// mapped returns f of each element of a range.
func mapped(result reflect.Type, f any, r *ranges.Node) *ranges.Node {
	return &ranges.Node{
		Kind: ranges.Mapped, Element: result, Region: memory.Region{Window: memory.Whole(r.Len())},
		Read: f, Children: []*ranges.Node{r}, Depth: r.Depth + 1,
	}
}

// permuted returns the values at some indices.
func permuted(values, indices *ranges.Node) *ranges.Node {
	return &ranges.Node{
		Kind: ranges.Permuted, Element: values.Element, Region: memory.Region{Window: memory.Whole(indices.Len())},
		Children: []*ranges.Node{values, indices}, Depth: max(values.Depth, indices.Depth) + 1,
	}
}

// narrowed returns the elements of a range that a window picks.
func narrowed(r *ranges.Node, w memory.Window) *ranges.Node {
	picked := *r
	picked.Region.Window = r.Region.Narrow(w)
	picked.Children = slices.Clone(r.Children)
	for i, child := range r.Children {
		if r.Kind != ranges.Permuted || i == 1 { // Of a Permute, only the indices follow its elements.
			picked.Children[i] = narrowed(child, w)
		}
	}
	return &picked
}

// resized returns a range's first elements. It shortens only the outermost node, which is all that a launch looks at.
func resized(r *ranges.Node, length int) *ranges.Node {
	first := *r
	first.Region.Len = length
	return &first
}

// subrange returns so many elements of a contiguous range, from one on.
func subrange(r *ranges.Node, first, length int) *ranges.Node {
	return array(r.Element, length, r.Region.Address()+uint64(first*r.Size()))
}

// appendInOrder appends the contiguous leaves that are read in order when a range is.
func appendInOrder(leaves []*ranges.Node, n *ranges.Node) []*ranges.Node {
	switch {
	case n.Contiguous():
		return append(leaves, n)
	case n.Kind == ranges.Permuted:
		return appendInOrder(leaves, n.Children[1])
	}
	for _, child := range n.Children {
		leaves = appendInOrder(leaves, child)
	}
	return leaves
}
