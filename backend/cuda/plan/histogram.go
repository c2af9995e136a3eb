package plan

import (
	"math/bits"
	"reflect"

	"github.com/warpvec/warpvec/internal/bins"
	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	evenIntegersTemplate = template("EvenIntegers")
	evenFloatsTemplate   = template("EvenFloats")
	edgeTreeTemplate     = template("EdgeTree")
)

var (
	buildEdgeTreeKernel = kernelTemplate{"device/histogram.cuh", template("BuildEdgeTree")}
	countSamplesKernel  = kernelTemplate{"device/histogram.cuh", template("CountSamples")}
	writeCountsKernel   = kernelTemplate{"device/histogram.cuh", template("WriteCounts")}
)

// HistogramEven plans counting src in bins of equal width.
func (p *Plan) HistogramEven(counts, src *ranges.Node, even bins.Even) {
	p.suppose(&counts, &src)
	p.histogram(counts, src, func(l *Launch) {
		if even.Floating {
			l.evenFloats(src.Element, even.Floats)
		} else {
			l.evenIntegers(src.Element, even.Integers)
		}
	})
}

func (l *Launch) evenIntegers(sample reflect.Type, b bins.Integers) {
	l.begin("binning", evenIntegersTemplate)
	l.element(sample)
	l.word("lo", b.Lo)
	l.word("width", b.Width)
	l.word("whole", b.Whole)
	l.word("fraction_high", b.FractionHigh)
	l.word("fraction_low", b.FractionLow)
	l.end()
}

func (l *Launch) evenFloats(sample reflect.Type, b bins.Floats) {
	l.begin("binning", evenFloatsTemplate)
	l.element(sample)
	l.double("lo", b.Lo)
	l.double("hi", b.Hi)
	l.double("shrink", b.Shrink)
	l.double("origin", b.Origin)
	l.double("scale", b.Scale)
	l.end()
}

// HistogramRange plans counting src in the bins between edges.
func (p *Plan) HistogramRange(counts, src, edges *ranges.Node) {
	p.suppose(&counts, &src)
	if counts.Len() > bins.Max { // Package algo has refused that, but it may be supposed.
		return
	}
	levels := bits.Len(uint(max(0, counts.Len()-1)))
	leaves := 1 << levels
	nodes := p.reserve((leaves + 1) * edges.Size())
	l := p.add(buildEdgeTreeKernel)
	l.input("edges", edges)
	l.faults()
	l.index("bins", counts.Len())
	l.index("leaves", leaves)
	l.pointer("nodes", nodes)
	l.finish(divideUp(leaves+1, binThreads), block{threads: binThreads, releasesEarly: true})
	p.canFault = true

	p.histogram(counts, src, func(l *Launch) {
		l.begin("binning", edgeTreeTemplate)
		l.element(src.Element)
		l.constants(levels)
		l.pointer("nodes", nodes)
		l.end()
	})
}

// histogram plans the counting. addBinning adds the member that maps samples to bins.
func (p *Plan) histogram(counts, src *ranges.Node, addBinning func(*Launch)) {
	n, count := src.Len(), counts.Len()
	t := p.tuneHistogram(n, src.Size(), count+1) // One more bin takes the samples that lie in none.
	mayOverflow := bits.Len(uint(max(n, p.force.TuneAsForLength))) >= counts.Element.Bits()
	inPlace := counts.Contiguous() && counts.Size() >= t.totalBytes && !mayOverflow
	var totals uint64
	if inPlace {
		totals = counts.Region.Address()
		t.totalBytes = counts.Size()
		p.clear(totals, count, t.totalBytes)
	} else {
		totals = p.zeroed(count * t.totalBytes)
	}

	l := p.add(countSamplesKernel)
	l.input("src", src)
	addBinning(l)
	l.constants(t.totalBytes, t.threads, t.sharedBytes, int(t.counted))
	l.faults()
	l.index("shares.n", n)
	l.index("shares.length", t.share)
	l.index("bins", count)
	l.index("copies", t.copies)
	l.pointer("totals", totals)
	l.finish(divideUp(n, t.share)*min(1, count), t.block)
	if inPlace {
		return
	}

	l = p.add(writeCountsKernel)
	l.output("dst", counts)
	l.element(counts.Element)
	l.constants(t.totalBytes)
	l.faults()
	l.index("bins", count)
	l.pointer("totals", totals)
	l.finish(divideUp(count, binThreads), block{threads: binThreads})
	p.canFault = p.canFault || mayOverflow
}
