package plan

import "github.com/warpvec/warpvec/internal/ranges"

var (
	keepTemplate = template("Keep")

	cutSetsKernel      = kernelKind{"set.cuh", template("CutSets")}
	setOperationKernel = kernelKind{"set.cuh", template("SetOperation")}
)

// SetOperation plans pairing off equal elements of a and b, and writing those that it keeps to dst as far as they
// fit. Its answer is how many it keeps.
func (p *Plan) SetOperation(dst, a, b *ranges.Node, less ranges.Comparator, keep ranges.Keep) {
	n := a.Len() + b.Len()
	if !p.admitToSort(n) {
		return
	}
	t := tiler{Plan: p, less: comparator{Comparator: less}, out: dst, in: a, chained: b}
	shape, sharedBytes := p.tuneSet(dst.Size(), n, t.less)
	length := shape.slots() - 1 // A tile may take one more, to complete a pair.
	tiles := max(1, divideUp(n, length))
	back := p.lookBack(tiles, 1, 0)
	cuts := t.cutInTiles(cutSetsKernel, tiles, length)

	l := t.addTiles(setOperationKernel, shape, 0)
	l.open(keepTemplate)
	l.constants(oneIf(keep.OnlyA), oneIf(keep.OnlyB), oneIf(keep.Pairs))
	l.close()
	l.address(cuts)
	l.words(dst.Len())
	l.address(p.answer)
	l.address(back.tally)
	l.finish(tiles, block{threads: shape.threads, resident: shape.resident, sharedBytes: sharedBytes})
}
