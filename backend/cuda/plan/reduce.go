package plan

import (
	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	reduceShapeTemplate = template("ReduceShape")
	reduceKernel        = kernelTemplate{"device/reduce.cuh", template("Reduce")}
)

// Reduce plans writing the fold of src to dst's one element. src may be empty only if the fold has an Init.
func (p *Plan) Reduce(dst, src *ranges.Node, fold Fold) {
	p.suppose(&src)
	if !p.canCombine(src) {
		return
	}
	if fold.InitOnlyIfEmpty && src.Len() > 0 {
		fold.Init = nil
	}
	if isWide(src.Size()) {
		p.reduceWide(dst, src, fold)
		return
	}
	inShares := func(dst, src *ranges.Node, fold Fold, share int) {
		l, threads := p.addReducer(reduceKernel, dst, src, fold, false)
		l.index("share", share)
		l.index("n", src.Len())
		l.finish(dst.Len(), block{threads: threads})
	}
	if share := p.reduceShare(src); share < src.Len() {
		blocks := divideUp(src.Len(), share)
		sums := p.plainScratch(src.Element, blocks)
		inShares(sums, src, Fold{Operator: fold.Operator}, share)
		src = sums
	}
	inShares(dst, src, fold, src.Len())
}

// addReducer starts a launch of a kernel that derives from Reducer. The caller adds the kernel's own members.
func (p *Plan) addReducer(kernel kernelTemplate, dst, src *ranges.Node, fold Fold, segmented bool) (_ *Launch, threads int) {
	var leaves vectorizedLeaves
	l := p.add(kernel)
	l.output("dst", dst)
	l.index("dst_length", dst.Len())
	l.addRange("src", src, reading, &leaves)
	l.leafList(leaves.nodes, 0)
	l.leafData(leaves.nodes, 0)
	l.fold(fold)
	shape := p.tuneReduce(leaves.nodes, l.spans, src.Size(), segmented)
	l.open(reduceShapeTemplate)
	l.constants(shape.threads, shape.items, shape.rounds)
	l.close()
	l.faults()
	return l, shape.threads
}
