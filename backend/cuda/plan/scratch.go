package plan

import (
	"reflect"
	"slices"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

var clearKernel = kernelKind{"clear.cuh", template("Clear")}

// zeroed is reserve for memory that starts at zero.
func (p *Plan) zeroed(size int) uint64 {
	address := p.reserve(size)
	p.clear(address, divideUp(size, chunk), chunk)
	return address
}

// clear zeroes units of up to a chunk. It takes a kernel, since a memset would hold up the next launch.
func (p *Plan) clear(address uint64, units, unitSize int) {
	l := p.add(clearKernel)
	l.constants(unitSize)
	l.address(address)
	l.words(units)
	l.finish(divideUp(units, clearThreads), block{threads: clearThreads, releasesEarly: true})
}

// scratchLike returns scratch memory for n's elements. Zipped columns stay apart, which spares the padding
// between them and lets one kernel serve a sort's passes in both directions.
func (p *Plan) scratchLike(n *ranges.Node) *ranges.Node { return p.scratchColumns(n, n.Len()) }

func (p *Plan) scratchColumns(like *ranges.Node, length int) *ranges.Node {
	switch like.Kind {
	case ranges.Permuted:
		return p.scratchColumns(like.Children[0], length)
	case ranges.Zipped:
		n := &ranges.Node{Kind: ranges.Zipped, Element: like.Element, Region: memory.Region{Window: memory.Whole(length)}}
		for _, column := range like.Children {
			n.Children = append(n.Children, p.scratchColumns(column, length))
		}
		return n
	}
	return p.plainScratch(like.Element, length)
}

func (p *Plan) plainScratch(element reflect.Type, length int) *ranges.Node {
	return array(element, length, p.reserve(length*int(element.Size())))
}

// array returns the range of length elements at an address.
func array(element reflect.Type, length int, address uint64) *ranges.Node {
	buffer := &memory.Buffer{ElementSize: int(element.Size()), Len: length, Address: address}
	return &ranges.Node{
		Kind: ranges.Stored, Element: element, Region: memory.Region{Buffer: buffer, Window: memory.Whole(length)},
	}
}

// keepsWhatIsWritten reports whether a destination can serve as scratch: whether it reads back as written.
func keepsWhatIsWritten(n *ranges.Node) bool {
	switch n.Kind {
	case ranges.Permuted:
		return keepsWhatIsWritten(n.Children[0])
	case ranges.Zipped:
		return !slices.ContainsFunc(n.Children, func(column *ranges.Node) bool { return !keepsWhatIsWritten(column) })
	}
	return n.Kind == ranges.Stored
}

// columns appends the leaves of a range that is plain memory, perhaps zipped.
func columns(n *ranges.Node, leaves []*ranges.Node) []*ranges.Node {
	if n.Kind == ranges.Stored {
		return append(leaves, n)
	}
	for _, column := range n.Children {
		leaves = columns(column, leaves)
	}
	return leaves
}

// sameColumns reports whether two ranges of one element type are plain memory, zipped in the same way.
func sameColumns(a, b *ranges.Node) bool {
	return a.Kind == b.Kind &&
		(a.Kind == ranges.Stored || a.Kind == ranges.Zipped && slices.EqualFunc(a.Children, b.Children, sameColumns))
}
