package plan

import (
	"math"

	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	reduceShapeTemplate = template("ReduceShape")
	segmentsTemplate    = template("Segments")
)

var (
	reduceKernel          = kernelTemplate{"device/reduce.cuh", template("Reduce")}
	wholeSegmentsKernel   = kernelTemplate{"device/whole_segments.cuh", template("ReduceWholeSegments")}
	findCoordinatesKernel = kernelTemplate{"device/segmented_reduce.cuh", template("FindCoordinates")}
	reduceSegmentsKernel  = kernelTemplate{"device/segmented_reduce.cuh", template("ReduceSegments")}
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
	shape := p.tuneReduce(leaves.nodes, src.Size(), segmented)
	l.open(reduceShapeTemplate)
	l.constants(shape.threads, shape.items, shape.rounds)
	l.close()
	l.faults()
	return l, shape.threads
}

// reduceWholeSegments adds a ReduceWholeSegments whose blocks each take up to perBlock segments.
func (p *Plan) reduceWholeSegments(dst, src, offsets *ranges.Node, fold Fold, perBlock int) {
	l, threads := p.addReducer(wholeSegmentsKernel, dst, src, fold, true)
	l.segments("segments", offsets, src.Len())
	perBlock = min(perBlock, threads/warpSize)
	l.index("segments_per_block", perBlock)
	sharers, share := p.segmentSharers(src)
	l.index("sharers", sharers)
	l.index("share", share)
	scratch := p.reserve(maxSharers*indexBytes*oneIf(sharers > 0) + sharers*src.Size())
	l.pointer("shared_segments", scratch)
	l.pointer("parts", scratch+maxSharers*indexBytes)
	l.finish(max(1, sharers, divideUp(dst.Len(), perBlock)), block{threads: threads})
}

// segments adds a Segments, for offsets into n elements.
func (l *Launch) segments(name string, offsets *ranges.Node, n int) {
	l.begin(name, segmentsTemplate)
	l.input("offsets", offsets)
	l.index("count", offsets.Len()-1)
	l.index("n", n)
	l.end()
}

// SegmentedReduce plans writing the fold of each segment of src. The fold must have an Init.
func (p *Plan) SegmentedReduce(dst, src, offsets *ranges.Node, fold Fold) {
	p.suppose(&dst, &src, &offsets)
	if !p.canCombine(src) {
		return
	}
	p.canFault = true // The offsets may be bad.
	if isWide(src.Size()) {
		p.segmentedReduceWide(dst, src, offsets, fold)
		return
	}
	if perBlock := p.segmentsPerBlock(src, dst.Len()); perBlock > 0 {
		p.reduceWholeSegments(dst, src, offsets, fold, perBlock)
		return
	}

	// The tiles share out the elements and the segments' ends. If that sum saturates, the launch refuses it anyway.
	entries := src.Len() + min(dst.Len(), math.MaxInt-src.Len())
	shape := p.tunePass(entries, src, false)
	tiles := divideUp(entries, shape.length())
	back := p.lookBack(tiles, 0, sumSize(src.Size(), true))
	coordinates := p.reserve((tiles + 1) * coordinateBytes)
	l := p.add(findCoordinatesKernel)
	l.segments("segments", offsets, src.Len())
	l.faults()
	l.index("tile_length", shape.length())
	l.index("tiles", tiles)
	l.pointer("coordinates", coordinates)
	l.finish(divideUp(tiles+1, findCoordinatesThreads/warpSize),
		block{threads: findCoordinatesThreads, releasesEarly: true})

	l = p.add(reduceSegmentsKernel)
	l.output("dst", dst)
	l.input("src", src)
	l.segments("segments", offsets, src.Len())
	l.fold(fold)
	l.pointer("coordinates", coordinates)
	l.finishPass(shape, tiles, entries, back)
}
