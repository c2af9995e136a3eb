package plan

import (
	"math"

	"github.com/warpvec/warpvec/internal/ranges"
)

// This file plans the reductions and scans of segments.

var segmentsTemplate = template("Segments")

var (
	wholeSegmentsKernel   = kernelTemplate{"device/whole_segments.cuh", template("ReduceWholeSegments")}
	findCoordinatesKernel = kernelTemplate{"device/segmented_reduce.cuh", template("FindCoordinates")}
	reduceSegmentsKernel  = kernelTemplate{"device/segmented_reduce.cuh", template("ReduceSegments")}
	scanSegmentsKernel    = kernelTemplate{"device/segmented_scan.cuh", template("ScanSegments")}
)

// reduceWholeSegments adds a ReduceWholeSegments whose blocks each take up to perBlock segments.
func (p *Plan) reduceWholeSegments(dst, src, offsets *ranges.Node, fold Fold, perBlock int) {
	l := p.add(wholeSegmentsKernel)
	threads := l.reducer(dst, src, fold, true)
	l.segments(offsets, src.Len())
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
func (l *Launch) segments(offsets *ranges.Node, n int) {
	l.begin("segments", segmentsTemplate)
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
	p.passOverSegments(reduceSegmentsKernel, dst, src, offsets, fold)
}

// SegmentedScan plans a scan of each segment. It is exclusive if the fold has an Init.
func (p *Plan) SegmentedScan(dst, src, offsets *ranges.Node, fold Fold) {
	p.suppose(&dst, &src, &offsets)
	if !p.canCombine(src) {
		return
	}
	p.canFault = true // The offsets may be bad.
	if scansInOnePass(src) {
		p.passOverSegments(scanSegmentsKernel, dst, src, offsets, fold)
		return
	}
	p.fillEmptySegments(discarding(offsets), offsets, src.Len(), offsets) // This only checks the offsets.
	v := p.newLevel(src, fold)
	v.offsets = offsets
	p.scanWide(v, scanOutput(dst, fold))
}

// passOverSegments adds a kernel that derives from SegmentKernel, and what must come before it.
func (p *Plan) passOverSegments(kernel kernelTemplate, dst, src, offsets *ranges.Node, fold Fold) {
	// The tiles share out the elements and the segments' ends. If that sum saturates, the launch refuses it anyway.
	entries := src.Len() + min(max(0, offsets.Len()-1), math.MaxInt-src.Len())
	shape := p.tunePass(entries, src, false)
	tiles := divideUp(entries, shape.length())
	back := p.lookBack(tiles, 0, sumSize(src.Size(), true))
	coordinates := p.reserve((tiles + 1) * coordinateBytes)
	l := p.add(findCoordinatesKernel)
	l.segments(offsets, src.Len())
	l.faults()
	l.index("tile_length", shape.length())
	l.index("tiles", tiles)
	l.pointer("coordinates", coordinates)
	l.finish(divideUp(tiles+1, findCoordinatesThreads/warpSize),
		block{threads: findCoordinatesThreads, releasesEarly: true})

	l = p.add(kernel)
	l.output("dst", dst)
	l.input("src", src)
	l.segments(offsets, src.Len())
	l.fold(fold)
	l.pointer("coordinates", coordinates)
	l.finishPass(shape, tiles, entries, back)
}
