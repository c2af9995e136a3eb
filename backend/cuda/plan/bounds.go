package plan

import (
	"math/bits"

	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	searchTreeTemplate = template("SearchTree")

	buildSearchTreeKernel = kernelKind{"bounds.cuh", template("BuildSearchTree")}
	boundsKernel          = kernelKind{"bounds.cuh", template("Bounds")}
)

// Bounds plans a binary search of sorted for each needle: for its lower bound, or else its upper one.
func (p *Plan) Bounds(dst, sorted, needles *ranges.Node, less ranges.Comparator, upper bool) {
	tree := p.buildSearchTree(sorted, needles.Len())
	l := p.add(boundsKernel)
	l.nest(dst, writing, nil)
	l.element(dst.Element)
	l.nest(needles, reading, nil)
	l.operator(less.Func)
	tree.addTo(l)
	l.constants(oneIf(upper))
	l.words(needles.Len(), sorted.Len())
	l.finish(divideUp(needles.Len(), boundsThreads), block{threads: boundsThreads})
}

// searchTree is SearchTree in bounds.cuh, with its range.
type searchTree struct {
	sorted             *ranges.Node
	nodeBits, leafBits int
	address            uint64
	nodes, levels      int
}

func (t searchTree) leaves() int { return t.sorted.Len() >> t.leafBits }

// addTo adds the members sorted, tree and faults.
func (t searchTree) addTo(l *Launch) {
	l.nest(t.sorted, reading, nil)
	l.open(searchTreeTemplate)
	l.element(t.sorted.Element)
	l.constants(t.nodeBits)
	l.close()
	l.address(t.address)
	l.words(t.nodes, t.levels, t.leafBits, t.leaves())
	l.address(l.plan.faults)
}

// buildSearchTree returns a tree with no levels unless one pays for so many needles.
func (p *Plan) buildSearchTree(sorted *ranges.Node, needles int) searchTree {
	t := searchTree{sorted: sorted}
	if t.nodeBits, t.leafBits = p.tuneSearchTree(sorted, needles); t.nodeBits == 0 {
		t.leafBits = bits.Len(uint(sorted.Len()))
		return t
	}
	for samples := t.leaves(); samples > 0; samples >>= t.nodeBits {
		t.nodes, t.levels = t.nodes+samples>>t.nodeBits+1, t.levels+1
	}
	t.address = p.reserve(t.nodes * sorted.Size() << t.nodeBits)

	l := p.add(buildSearchTreeKernel)
	t.addTo(l)
	l.finish(divideUp(t.leaves(), boundsThreads), block{threads: boundsThreads})
	return t
}
