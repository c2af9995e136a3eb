package plan

import "github.com/warpvec/warpvec/internal/ranges"

var (
	cutMergeKernel = kernelKind{"merge.cuh", template("CutMerge")}
	mergeKernel    = kernelKind{"merge.cuh", template("Merge")}
)

// Merge plans a stable merge of a and b into dst, which is as long as both, by the comparator f.
func (p *Plan) Merge(dst, a, b *ranges.Node, less ranges.Comparator) {
	n := dst.Len()
	if !p.admitToSort(n) {
		return
	}
	t := tiler{Plan: p, less: comparator{Comparator: less}, out: dst, in: a, chained: b}
	shape, precut := p.tuneMerge(dst.Size(), n, t.less)
	t.reserveVirtualTiles(n, shape)

	length := (shape.threads - 1) * shape.items // What a MergeTree holds.
	if length > 16*32 {
		length &^= 31 // So that stores stay aligned.
	}
	tiles, cuts := divideUp(n, length), uint64(0)
	if precut {
		cuts = t.cutInTiles(cutMergeKernel, tiles, length)
	}
	t.launchTiles(mergeKernel, shape, tiles, func(l *Launch) {
		l.constants(length, oneIf(precut))
		l.address(cuts)
	})
}

// cutInTiles adds a CutMerge, or a kernel derived from it. It returns the cuts' address.
func (t *tiler) cutInTiles(kind kernelKind, tiles, tileLength int) uint64 {
	count := tiles + 1
	cuts, lanes := t.reserve(count*16), t.cutLanes(count)
	l := t.add(kind)
	t.addInput(l)
	l.constants(tileLength, lanes)
	l.address(cuts)
	l.words(tiles)
	l.finish(divideUp(count*lanes, findCutsThreads), block{threads: findCutsThreads})
	return cuts
}
