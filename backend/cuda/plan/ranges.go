package plan

import (
	"fmt"
	"reflect"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	absentTemplate       = template("Absent")
	denseTemplate        = template("Dense")
	discardTemplate      = template("Discard")
	leafListTemplate     = template("LeafList")
	mappedTemplate       = template("Mapped")
	mappedOutputTemplate = template("MappedOutput")
	permutedTemplate     = template("Permuted")
	permutedOrTemplate   = template("PermutedOr")
	positionsTemplate    = template("Positions")
	sinkTemplate         = template("Sink")
	stridedTemplate      = template("Strided")
	vectorizedTemplate   = template("Vectorized")
	zippedTemplate       = template("Zipped")
)

// vectorizedLeaves collects the contiguous leaves that a kernel moves several elements at a time: see
// range/vectorized.cuh.
type vectorizedLeaves struct {
	nodes     []*ranges.Node // The outputs, and then the inputs.
	outputs   int
	scattered bool // Whether the kernel also writes memory that is not contiguous.
}

func (v *vectorizedLeaves) inputs() []*ranges.Node { return v.nodes[v.outputs:] }

// direction is whether a range is read or written.
type direction bool

const (
	reading direction = false
	writing direction = true
)

// maxDepth keeps ranges within NVRTC's limit on nested templates.
const maxDepth = 150

// input adds a range that the kernel reads.
func (l *Launch) input(name string, n *ranges.Node) { l.addRange(name, n, reading, nil) }

// output adds a range that the kernel writes.
func (l *Launch) output(name string, n *ranges.Node) { l.addRange(name, n, writing, nil) }

// optional adds a range, or an Absent if n is nil.
func (l *Launch) optional(name string, n *ranges.Node, dir direction) {
	if n == nil {
		l.placeholder(name, absentTemplate)
	} else {
		l.addRange(name, n, dir, nil)
	}
}

// addRange adds a range as a member, and its type as a template argument: see range/ranges.cuh. If leaves is not nil,
// the range's contiguous leaves are vectorized and collected there.
func (l *Launch) addRange(name string, n *ranges.Node, dir direction, leaves *vectorizedLeaves) {
	if n.Depth > maxDepth {
		l.plan.fail(fmt.Errorf("%w: ranges are nested %d deep, and a GPU takes %d", errs.TooLarge, n.Depth, maxDepth))
		return
	}
	switch n.Kind {
	case ranges.Stored:
		l.stored(name, n, dir, leaves)
	case ranges.Positions:
		l.begin(name, positionsTemplate)
		l.element(n.Element)
		l.constants(oneIf(n.Region.Step == 1))
		l.index("first", n.Region.First)
		l.index("step", n.Region.Step)
		l.end()
	case ranges.Sink:
		l.sink(name, n)
	case ranges.Mapped:
		if dir == reading {
			l.mapped(name, n.Element, n.Read, n.Children, leaves)
			return
		}
		l.begin(name, mappedOutputTemplate)
		l.operator("f", n.Write)
		l.addRange("destination", n.Children[0], writing, leaves)
		l.end()
	case ranges.Zipped:
		l.begin(name, zippedTemplate)
		l.element(n.Element)
		l.columns("columns", n.Children, dir, leaves)
		l.end()
	case ranges.Permuted:
		l.permuted(name, n, dir, leaves)
	}
}

func (l *Launch) stored(name string, n *ranges.Node, dir direction, leaves *vectorizedLeaves) {
	switch {
	case !n.Contiguous():
		l.begin(name, stridedTemplate)
		l.pointer("memory.cells", n.Region.Address())
		l.index("step", n.Region.Step)
		if leaves != nil && dir == writing {
			leaves.scattered = true
		}
	case leaves == nil:
		l.begin(name, denseTemplate)
		l.pointer("cells", n.Region.Address())
	default:
		l.begin(name, vectorizedTemplate)
		l.constants(len(leaves.nodes))
		l.pointer("cells", n.Region.Address())
		leaves.nodes = append(leaves.nodes, n)
		if dir == writing {
			leaves.outputs++
		}
	}
	l.element(n.Element)
	l.end()
}

func (l *Launch) sink(name string, n *ranges.Node) {
	if n.Write == nil {
		l.begin(name, discardTemplate)
		l.element(n.Element)
		l.index("unused", 0)
	} else {
		l.begin(name, sinkTemplate)
		l.index("positions.first", n.Region.First)
		l.index("positions.step", n.Region.Step)
		l.operator("f", n.Write)
	}
	l.end()
}

func (l *Launch) mapped(name string, result reflect.Type, f any, sources []*ranges.Node, leaves *vectorizedLeaves) {
	l.begin(name, mappedTemplate)
	l.element(result)
	l.operator("f", f)
	l.columns("sources", sources, reading, leaves)
	l.end()
}

func (l *Launch) permuted(name string, n *ranges.Node, dir direction, leaves *vectorizedLeaves) {
	values, indices := n.Children[0], n.Children[1]
	if dir == writing && leaves != nil {
		leaves.scattered = true
		leaves = nil // The indices are an input, and no input may be numbered among the outputs.
	}
	if n.HasDefault() {
		l.begin(name, permutedOrTemplate)
	} else {
		l.begin(name, permutedTemplate)
	}
	l.element(n.Element)
	l.addRange("values", values, dir, nil)
	l.addRange("indices", indices, reading, leaves)
	l.word("length", uint64(values.Len()))
	if n.HasDefault() {
		l.input("missing", n.Children[2])
	}
	l.end()
	l.plan.canFault = true // An index may be out of range.
}

// columns adds a Columns, which holds one or more ranges as a head and a tail. Their types become template arguments of
// the enclosing type.
func (l *Launch) columns(name string, nodes []*ranges.Node, dir direction, leaves *vectorizedLeaves) {
	l.enter(name)
	l.addRange("head", nodes[0], dir, leaves)
	if len(nodes) > 1 {
		l.columns("tail", nodes[1:], dir, leaves)
	}
	l.leave()
}

// leafList adds a LeafList as a template argument. Its leaves are numbered from first on.
func (l *Launch) leafList(nodes []*ranges.Node, first int) {
	l.open(leafListTemplate)
	for i, leaf := range nodes {
		l.open(vectorizedTemplate)
		l.constants(first + i)
		l.element(leaf.Element)
		l.close()
	}
	l.close()
}

// leafData adds the member leaf_data: the address of element i of each leaf, and then a null.
func (l *Launch) leafData(nodes []*ranges.Node, i int) {
	for number, leaf := range nodes {
		l.pointerAt("leaf_data", number, leaf.Region.Address()+uint64(i*leaf.Size()))
	}
	l.pointerAt("leaf_data", len(nodes), 0)
}
