package plan

import (
	"math"

	"github.com/warpvec/warpvec/internal/ranges"
)

// This file plans the reductions and scans of wide elements. device/fold_shares.cuh explains the method.

var (
	oneRunTemplate       = template("OneRun")
	countedHeadsTemplate = template("CountedHeads")
	keyHeadsTemplate     = template("KeyHeads")
	segmentHeadsTemplate = template("SegmentHeads")

	foldSharesKernel        = kernelTemplate{"device/fold_shares.cuh", template("FoldShares")}
	foldSegmentsKernel      = kernelTemplate{"device/fold_segments.cuh", template("FoldSegments")}
	completeSegmentsKernel  = kernelTemplate{"device/fold_segments.cuh", template("CompleteSegments")}
	fillEmptySegmentsKernel = kernelTemplate{"device/fold_segments.cuh", template("FillEmptySegments")}
)

// folded is Folded: what a launch of FoldShares stores.
type folded int

const (
	shareTotals folded = iota
	inclusive
	exclusive
	runTotals
)

// level is a range that threads fold, each taking a share.
type level struct {
	src   *ranges.Node
	fold  Fold
	share int

	// The heads are given by the first of these that is set. If none is, only the first element is one.
	headCounts uint64
	keys       Flagging
	offsets    *ranges.Node
}

// foldOutput is where a launch stores its results.
type foldOutput struct {
	folded
	dst, dstKeys *ranges.Node
	headCounts   uint64
}

// scanOutput returns the output of a scan, which is exclusive if the fold has an Init.
func scanOutput(dst *ranges.Node, fold Fold) foldOutput {
	if fold.Init != nil {
		return foldOutput{folded: exclusive, dst: dst}
	}
	return foldOutput{folded: inclusive, dst: dst}
}

func (p *Plan) newLevel(src *ranges.Node, fold Fold) level {
	return level{src: src, fold: fold, share: p.foldShare(src.Len())}
}

// reduceWide is Reduce for wide elements.
func (p *Plan) reduceWide(dst, src *ranges.Node, fold Fold) {
	if src.Len() == 0 {
		p.Transform(dst, nil, fold.Init)
	}
	top := p.newLevel(src, fold)
	for top.src.Len() > top.share {
		top = p.levelAbove(top)
	}
	p.foldShares(top, level{}, foldOutput{folded: shareTotals, dst: dst})
}

// scanWide plans the levels above v, and then the launch that folds v again and stores its results.
func (p *Plan) scanWide(v level, out foldOutput) {
	var above level
	if v.src.Len() >= v.share { // At that length the end of the range, where the last run is stored, starts a second share.
		above = p.levelAbove(v)
		p.scanInPlace(above)
	}
	p.foldShares(v, above, out)
}

func (p *Plan) scanInPlace(v level) { p.scanWide(v, v.asOutput(inclusive)) }

func (v level) asOutput(what folded) foldOutput {
	return foldOutput{folded: what, dst: v.src, headCounts: v.headCounts}
}

// reserveAbove returns the level that is to hold the totals of v's shares.
func (p *Plan) reserveAbove(v level) level {
	shares := divideUp(v.src.Len(), v.share)
	above := p.newLevel(p.plainScratch(v.src.Element, shares), Fold{Operator: v.fold.Operator})
	above.headCounts = p.reserve(shares * indexBytes)
	return above
}

// levelAbove plans the totals of v's shares, and returns them as a level.
func (p *Plan) levelAbove(v level) level {
	above := p.reserveAbove(v)
	p.foldShares(v, level{}, above.asOutput(shareTotals))
	return above
}

// foldShares adds a FoldShares. earlier has the scanned totals of v's shares, or is the zero level.
func (p *Plan) foldShares(v, earlier level, out foldOutput) {
	l := p.addFolding(foldSharesKernel, v, earlier, out)
	shares := divideUp(v.src.Len(), v.share)
	if out.folded == runTotals {
		shares = v.src.Len()/v.share + 1
	}
	l.finishShares(shares)
}

func (l *Launch) finishShares(shares int) {
	l.finish(divideUp(shares, foldThreads), block{threads: foldThreads})
}

// addFolding starts a launch of FoldShares, or of a kernel that derives from it.
func (p *Plan) addFolding(kernel kernelTemplate, v, earlier level, out foldOutput) *Launch {
	if v.offsets != nil { // That header has the heads of segments, and includes the other.
		kernel.header = foldSegmentsKernel.header
	}
	l := p.add(kernel)
	l.maxInlined = math.MaxInt // The kernel has one copy of each operator.
	l.limitedOutput("dst", out.dst)
	l.limitedOutput("dst_keys", out.dstKeys)
	l.input("src", v.src)
	l.heads(v)
	l.fold(v.fold)
	l.constants(int(out.folded), foldThreads)
	l.faults()
	l.index("n", v.src.Len())
	l.index("share", v.share)
	l.pointer("head_counts", out.headCounts)
	var earlierSums uint64
	if earlier.src != nil {
		earlierSums = earlier.src.Region.Address()
	}
	l.pointer("earlier_sums", earlierSums)
	l.pointer("earlier_heads", earlier.headCounts)
	return l
}

func (l *Launch) heads(v level) {
	switch {
	case v.headCounts != 0:
		l.begin("heads", countedHeadsTemplate)
		l.pointer("counts", v.headCounts)
	case v.keys.keys != nil:
		l.begin("heads", keyHeadsTemplate)
		l.flaggedKeys(v.keys)
	case v.offsets != nil:
		l.begin("heads", segmentHeadsTemplate)
		l.segments(v.offsets, v.src.Len())
	default:
		l.begin("heads", oneRunTemplate)
		l.index("unused", 0)
	}
	l.end()
}

// fillEmptySegments adds a FillEmptySegments, for offsets into n elements.
func (p *Plan) fillEmptySegments(dst, offsets *ranges.Node, n int, init *ranges.Node) {
	l := p.add(fillEmptySegmentsKernel)
	l.output("dst", dst)
	l.segments(offsets, n)
	l.input("init", init)
	l.faults()
	l.finishShares(max(1, offsets.Len()-1))
}

// segmentedReduceWide is SegmentedReduce for wide elements.
func (p *Plan) segmentedReduceWide(dst, src, offsets *ranges.Node, fold Fold) {
	p.fillEmptySegments(dst, offsets, src.Len(), fold.Init)
	v := p.newLevel(src, fold)
	v.offsets = offsets
	above := p.reserveAbove(v)
	shares := above.src.Len()
	tailSums, tailSegments := p.reserve(shares*src.Size()), p.reserve(shares*indexBytes)
	addTails := func(l *Launch) {
		l.pointer("tails.sums", tailSums)
		l.pointer("tails.segments", tailSegments)
	}
	l := p.addFolding(foldSegmentsKernel, v, level{}, above.asOutput(shareTotals))
	l.output("results", dst)
	addTails(l)
	l.finishShares(shares)
	if shares <= 1 {
		return
	}

	p.scanInPlace(above)
	l = p.add(completeSegmentsKernel)
	l.maxInlined = math.MaxInt
	l.output("results", dst)
	l.operator("f", fold.Operator)
	l.element(src.Element)
	l.constants(foldThreads)
	l.faults()
	l.index("shares", shares)
	l.pointer("totals", above.src.Region.Address())
	addTails(l)
	l.finishShares(shares)
}
