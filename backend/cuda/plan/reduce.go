package plan

import (
	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	reduceShapeTemplate  = template("ReduceShape")
	shareReducerTemplate = template("ShareReducer")
	reduceKernel         = kernelTemplate{"device/reduce.cuh", template("Reduce")}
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
	l, share := p.add(reduceKernel), p.reduceShare(src)
	if share >= src.Len() {
		l.finishReduce(1, l.shareReducer("shares", dst, src, fold, src.Len()))
		return
	}
	sums := p.plainScratch(src.Element, divideUp(src.Len(), share))
	threads := l.shareReducer("shares", sums, src, Fold{Operator: fold.Operator}, share)
	if reducesInOneLaunch(src) && len(l.Parameter) <= maxRepeatedParameter {
		l.shareReducer("sums", dst, sums, fold, sums.Len())
		l.finish(sums.Len(), block{threads: threads})
		return
	}
	l.finishReduce(sums.Len(), threads)
	l = p.add(reduceKernel)
	l.finishReduce(1, l.shareReducer("shares", dst, sums, fold, sums.Len()))
}

// maxRepeatedParameter is the longest first stage that shares its launch with the second. Both hold the operator, which could
// otherwise outgrow the parameter.
const maxRepeatedParameter = 1 << 10

func (l *Launch) shareReducer(name string, dst, src *ranges.Node, fold Fold, share int) (threads int) {
	l.begin(name, shareReducerTemplate)
	threads = l.reducer(dst, src, fold, false)
	l.index("share", share)
	l.index("n", src.Len())
	l.end()
	return threads
}

// finishReduce completes a Reduce that has one stage.
func (l *Launch) finishReduce(blocks, threads int) {
	l.placeholder("sums", absentTemplate)
	l.finish(blocks, block{threads: threads})
}

// reducer adds the template arguments and members of a Reducer, and returns the threads that it needs.
func (l *Launch) reducer(dst, src *ranges.Node, fold Fold, segmented bool) (threads int) {
	var leaves vectorizedLeaves
	l.output("dst", dst)
	l.index("dst_length", dst.Len())
	l.addRange("src", src, reading, &leaves)
	l.leafList(leaves.nodes, 0)
	l.leafData(leaves.nodes, 0)
	l.fold(fold)
	shape := l.plan.tuneReduce(leaves.nodes, l.spans, src.Size(), segmented)
	l.open(reduceShapeTemplate)
	l.constants(shape.threads, shape.items, shape.rounds, oneIf(!segmented && l.specializesReduce(shape, src.Size())))
	l.close()
	l.faults()
	return shape.threads
}
