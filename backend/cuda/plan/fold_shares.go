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
	fillEmptySegmentsKernel = kernelTemplate{"device/fold_shares.cuh", template("FillEmptySegments")}
)

// folded is Folded: what a launch of FoldShares stores.
type folded int

const (
	shareTotals folded = iota
	inclusive
	exclusive
	runTotals
	segmentTotals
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
		p.scanWide(above, foldOutput{folded: inclusive, dst: above.src, headCounts: above.headCounts})
	}
	p.foldShares(v, above, out)
}

// levelAbove plans the totals of v's shares, and returns them as a level.
func (p *Plan) levelAbove(v level) level {
	shares := divideUp(v.src.Len(), v.share)
	above := p.newLevel(p.plainScratch(v.src.Element, shares), Fold{Operator: v.fold.Operator})
	above.headCounts = p.reserve(shares * indexBytes)
	p.foldShares(v, level{}, foldOutput{folded: shareTotals, dst: above.src, headCounts: above.headCounts})
	return above
}

// foldShares adds a FoldShares. earlier has the scanned totals of v's shares, or is the zero level.
func (p *Plan) foldShares(v, earlier level, out foldOutput) {
	l := p.add(foldSharesKernel)
	l.maxInlined = math.MaxInt // The kernel has one copy of each operator.
	l.limitedOutput("dst", out.dst, true)
	l.limitedOutput("dst_keys", out.dstKeys, true)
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

	shares := divideUp(v.src.Len(), v.share)
	if out.folded == runTotals {
		shares = v.src.Len()/v.share + 1
	}
	l.finish(divideUp(shares, foldThreads), block{threads: foldThreads})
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
		l.segments("segments", v.offsets, v.src.Len())
	default:
		l.begin("heads", oneRunTemplate)
		l.index("unused", 0)
	}
	l.end()
}

// segmentedReduceWide is SegmentedReduce for wide elements.
func (p *Plan) segmentedReduceWide(dst, src, offsets *ranges.Node, fold Fold) {
	l := p.add(fillEmptySegmentsKernel)
	l.output("dst", dst)
	l.segments("segments", offsets, src.Len())
	l.input("init", fold.Init)
	l.faults()
	l.finish(max(1, divideUp(dst.Len(), foldThreads)), block{threads: foldThreads})

	v := p.newLevel(src, fold)
	v.offsets = offsets
	p.scanWide(v, foldOutput{folded: segmentTotals, dst: dst})
}
