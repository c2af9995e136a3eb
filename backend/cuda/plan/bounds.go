package plan

import (
	"math/bits"

	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	searchTreeTemplate = template("SearchTree")

	buildSearchTreeKernel = kernelTemplate{"device/bounds.cuh", template("BuildSearchTree")}
	boundsKernel          = kernelTemplate{"device/bounds.cuh", template("Bounds")}
)

// Bounds plans a binary search of sorted for each needle's lower bound or, if upper is set, its upper bound.
func (p *Plan) Bounds(dst, sorted, needles *ranges.Node, less ranges.Comparator, upper bool) {
	p.suppose(&dst, &sorted, &needles)
	tree := p.buildSearchTree(sorted, needles.Len())
	l := p.add(boundsKernel)
	l.output("out", dst)
	l.element(dst.Element)
	l.input("needles", needles)
	l.operator("less", less.Func)
	tree.addTo(l)
	l.constants(oneIf(upper))
	l.index("needle_count", needles.Len())
	l.index("n", sorted.Len())
	l.finish(divideUp(needles.Len(), boundsThreads), block{threads: boundsThreads})
}

// searchTree is SearchTree in device/bounds.cuh, with the range that it samples.
type searchTree struct {
	sorted             *ranges.Node
	nodeBits, leafBits int
	address            uint64
	nodes, levels      int
}

func (t searchTree) leaves() int { return t.sorted.Len() >> t.leafBits }

// addTo adds the members sorted, tree and faults.
func (t searchTree) addTo(l *Launch) {
	l.input("sorted", t.sorted)
	l.begin("tree", searchTreeTemplate)
	l.element(t.sorted.Element)
	l.constants(t.nodeBits)
	l.pointer("nodes", t.address)
	l.index("node_count", t.nodes)
	l.index("levels", t.levels)
	l.index("leaf_bits", t.leafBits)
	l.index("leaves", t.leaves())
	l.end()
	l.faults()
}

// buildSearchTree plans a tree if there are enough needles to pay for it. Otherwise it returns one with no levels.
func (p *Plan) buildSearchTree(sorted *ranges.Node, needles int) searchTree {
	t := searchTree{sorted: sorted}
	t.nodeBits, t.leafBits = p.tuneSearchTree(sorted, needles)
	if t.nodeBits == 0 {
		t.leafBits = bits.Len(uint(sorted.Len()))
		return t
	}
	for samples := t.leaves(); samples > 0; samples >>= t.nodeBits {
		t.nodes += searchTreeNodes(samples, t.nodeBits)
		t.levels++
	}
	t.address = p.reserve(t.nodes * sorted.Size() << t.nodeBits)

	l := p.add(buildSearchTreeKernel)
	t.addTo(l)
	l.finish(divideUp(t.leaves(), boundsThreads), block{threads: boundsThreads})
	return t
}
