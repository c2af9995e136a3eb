package plan

import (
	"math"

	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	reduceShapeTemplate = template("ReduceShape")
	sharesTemplate      = template("Shares")
	segmentsTemplate    = template("Segments")
)

var (
	reduceKernel          = kernelTemplate{"device/reduce.cuh", template("Reduce")}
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
		p.reduce(dst, src, fold, 0, func(l *Launch) {
			l.begin("intervals", sharesTemplate)
			l.index("length", share)
			l.index("n", src.Len())
			l.end()
		})
	}
	if share := p.reduceShare(src); share < src.Len() {
		blocks := divideUp(src.Len(), share)
		sums := p.plainScratch(src.Element, blocks)
		inShares(sums, src, Fold{Operator: fold.Operator}, share)
		src = sums
	}
	inShares(dst, src, fold, src.Len())
}

// reduce adds a Reduce whose blocks each take up to perBlock segments, or one share if that is 0.
func (p *Plan) reduce(dst, src *ranges.Node, fold Fold, perBlock int, addIntervals func(*Launch)) {
	var leaves vectorizedLeaves
	l := p.add(reduceKernel)
	l.output("dst", dst)
	l.index("dst_length", dst.Len())
	l.addRange("src", src, reading, &leaves)
	l.leafList(leaves.nodes, 0)
	l.leafData(leaves.nodes, 0)
	l.fold(fold)
	addIntervals(l)
	shape := p.tuneReduce(leaves.nodes, src.Size(), perBlock > 0)
	l.open(reduceShapeTemplate)
	l.constants(shape.threads, shape.items, shape.rounds)
	l.close()
	l.faults()
	perBlock = max(1, min(perBlock, shape.threads/warpSize))
	l.index("intervals_per_block", perBlock)
	l.finish(max(1, divideUp(dst.Len(), perBlock)), block{threads: shape.threads})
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
		p.reduce(dst, src, fold, perBlock, func(l *Launch) { l.segments("intervals", offsets, src.Len()) })
		return
	}

	// The tiles share out the elements and the segments' ends. If that sum saturates, the launch refuses it anyway.
	entries := src.Len() + min(dst.Len(), math.MaxInt-src.Len())
	shape := p.tunePass(entries, src, false)
	tiles := divideUp(entries, shape.length)
	back := p.lookBack(tiles, 0, sumSize(src.Size(), true))
	coordinates := p.reserve((tiles + 1) * coordinateBytes)
	l := p.add(findCoordinatesKernel)
	l.segments("segments", offsets, src.Len())
	l.faults()
	l.index("tile_length", shape.length)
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
