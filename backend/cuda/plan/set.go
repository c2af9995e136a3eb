package plan

import "github.com/warpvec/warpvec/internal/ranges"

var (
	keepTemplate = template("Keep")

	partitionSetsKernel = kernelTemplate{"device/set.cuh", template("PartitionSets")}
	setOperationKernel  = kernelTemplate{"device/set.cuh", template("SetOperation")}
)

// SetOperation plans pairing equal elements of a and b, and writing those that keep selects to dst, as far as they fit.
// Its answer is how many are selected.
func (p *Plan) SetOperation(dst, a, b *ranges.Node, less ranges.Comparator, keep ranges.Keep) {
	p.suppose(&dst, &a, &b)
	n := a.Len() + b.Len()
	if !p.admitToSort(n) {
		return
	}
	t := tileLauncher{Plan: p, less: comparator{Comparator: less}, out: dst, in: a, chained: b}
	shape, sharedBytes := p.tuneSet(dst.Size(), n, t.less)
	length := shape.length() - 1 // A tile may take one more, to complete a pair.
	tiles := max(1, divideUp(n, length))
	back := p.placeTrees(tiles, 1, 0, nil)
	partitions := t.findPartitions(partitionSetsKernel, tiles, length)

	l := t.addTiles(setOperationKernel, shape, 0)
	l.open(keepTemplate)
	l.constants(oneIf(keep.OnlyA), oneIf(keep.OnlyB), oneIf(keep.Pairs))
	l.close()
	l.pointer("partitions", partitions)
	l.index("capacity", dst.Len())
	l.pointer("total", p.answer)
	l.pointer("count_tree.words", back.countTree)
	l.finish(tiles, block{threads: shape.threads, resident: shape.resident, sharedBytes: sharedBytes})
}
