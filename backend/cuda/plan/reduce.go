package plan

import (
	"math"
	"reflect"

	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	reduceShapeTemplate = template("ReduceShape")
	sharesTemplate      = template("Shares")
	segmentsTemplate    = template("Segments")
)

var (
	reduceKernel         = kernelKind{"reduce.cuh", template("Reduce")}
	findCornersKernel    = kernelKind{"segmented_reduce.cuh", template("FindCorners")}
	reduceSegmentsKernel = kernelKind{"segmented_reduce.cuh", template("ReduceSegments")}
	findKernel           = kernelKind{"find.cuh", template("Find")}
)

// Answer returns the range of one element that is the call's answer.
func (p *Plan) Answer(element reflect.Type) *ranges.Node { return array(element, 1, p.answer) }

// Reduce plans writing what src comes to into dst's one element. src may be empty only if the fold has an Init.
func (p *Plan) Reduce(dst, src *ranges.Node, fold Fold) {
	if !p.canCombine(src) {
		return
	}
	inShares := func(dst, src *ranges.Node, fold Fold, share int) {
		p.reduce(dst, src, fold, 0, func(l *Launch) {
			l.open(sharesTemplate)
			l.words(share, src.Len())
			l.close()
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
func (p *Plan) reduce(dst, src *ranges.Node, fold Fold, perBlock int, addStretches func(*Launch)) {
	var s streams
	l := p.add(reduceKernel)
	l.nest(dst, writing, nil)
	l.words(dst.Len())
	l.nest(src, reading, &s)
	l.open(streamsTemplate)
	for i, leaf := range s.leaves {
		l.stream(i, leaf)
		l.address(leaf.Region.Address())
	}
	l.address(0)
	l.close()
	l.fold(fold)
	addStretches(l)
	shape := p.tuneReduce(s.leaves, src.Size(), perBlock > 0)
	l.open(reduceShapeTemplate)
	l.constants(shape.threads, shape.items, shape.rounds)
	l.close()
	l.address(p.faults)
	perBlock = max(1, min(perBlock, shape.threads/32))
	l.words(perBlock)
	l.finish(max(1, divideUp(dst.Len(), perBlock)), block{threads: shape.threads})
}

// SegmentedReduce plans writing what each segment of src comes to. The fold has an Init.
func (p *Plan) SegmentedReduce(dst, src, offsets *ranges.Node, fold Fold) {
	if !p.canCombine(src) {
		return
	}
	p.canFault = true // The offsets may be bad.
	addSegments := func(l *Launch) {
		l.open(segmentsTemplate)
		l.nest(offsets, reading, nil)
		l.words(dst.Len(), src.Len())
		l.close()
	}
	if perBlock := p.segmentsPerBlock(src, dst.Len()); perBlock > 0 {
		p.reduce(dst, src, fold, perBlock, addSegments)
		return
	}

	places := src.Len() + min(dst.Len(), math.MaxInt-src.Len()) // If that is less, the launch refuses it anyway.
	shape := p.tunePass(places, src, false)
	tiles := divideUp(places, shape.slots)
	back, corners := p.lookBack(tiles, 0, sumSize(src.Size(), true)), p.reserve(16*(tiles+1))
	l := p.add(findCornersKernel)
	addSegments(l)
	l.address(p.faults)
	l.words(shape.slots, tiles)
	l.address(corners)
	l.finish(divideUp(tiles+1, findCornersThreads/32), block{threads: findCornersThreads, releasesEarly: true})

	l = p.add(reduceSegmentsKernel)
	l.nest(dst, writing, nil)
	l.nest(src, reading, nil)
	addSegments(l)
	l.fold(fold)
	l.address(corners)
	l.finishPass(shape, tiles, places, back)
}

// Find plans a search of a range of bool. Its answer is the index of the first true element, or -1.
func (p *Plan) Find(src *ranges.Node) {
	finding := p.zeroed(16)
	l := p.add(findKernel)
	l.nest(src, reading, nil)
	l.constants(findItems)
	l.address(p.faults)
	l.words(src.Len())
	l.address(finding)
	l.address(p.answer)
	blocks := min(divideUp(src.Len(), findThreads*findItems), findResident*p.target.Multiprocessors)
	l.finish(max(1, blocks), block{threads: findThreads})
}
