package plan

import (
	"math"
	"math/bits"

	"github.com/warpvec/warpvec/internal/bins"
	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	evenIntegersTemplate = template("EvenIntegers")
	evenFloatsTemplate   = template("EvenFloats")
	edgeTreeTemplate     = template("EdgeTree")
)

var (
	plantEdgesKernel   = kernelKind{"histogram.cuh", template("PlantEdges")}
	countSamplesKernel = kernelKind{"histogram.cuh", template("CountSamples")}
	writeCountsKernel  = kernelKind{"histogram.cuh", template("WriteCounts")}
)

// binning is one of those in histogram.cuh.
type binning struct {
	template  token
	constants []int
	members   []uint64
}

// HistogramEven plans counting src in bins of equal width.
func (p *Plan) HistogramEven(counts, src *ranges.Node, even bins.Even) {
	if b := even.Integers; !even.Floating {
		members := []uint64{b.Lo, b.Width, b.Whole, b.FractionHigh, b.FractionLow}
		p.histogram(counts, src, binning{evenIntegersTemplate, nil, members})
		return
	}
	b, word := even.Floats, math.Float64bits
	members := []uint64{word(b.Lo), word(b.Hi), word(b.Shrink), word(b.Origin), word(b.Scale)}
	p.histogram(counts, src, binning{evenFloatsTemplate, nil, members})
}

// HistogramRange plans counting src in the bins between edges.
func (p *Plan) HistogramRange(counts, src, edges *ranges.Node) {
	levels := bits.Len(uint(max(0, counts.Len()-1)))
	leaves := 1 << levels
	nodes := p.reserve((leaves + 1) * edges.Size())
	l := p.add(plantEdgesKernel)
	l.nest(edges, reading, nil)
	l.address(p.faults)
	l.words(counts.Len(), leaves)
	l.address(nodes)
	l.finish(divideUp(leaves+1, binThreads), block{threads: binThreads, releasesEarly: true})
	p.canFault = true

	p.histogram(counts, src, binning{edgeTreeTemplate, []int{levels}, []uint64{nodes}})
}

func (p *Plan) histogram(counts, src *ranges.Node, b binning) {
	n, count := src.Len(), counts.Len()
	t := p.tuneHistogram(n, src.Size(), count+1) // With the spare bin.
	mayOverflow := bits.Len(uint(max(n, p.force.TuneAsForLength))) >= counts.Element.Bits()
	inPlace := counts.Contiguous() && counts.Size() >= t.totalBytes && !mayOverflow
	var totals uint64
	if inPlace {
		totals, t.totalBytes = counts.Region.Address(), counts.Size()
		p.clear(totals, count, t.totalBytes)
	} else {
		totals = p.zeroed(count * t.totalBytes)
	}

	l := p.add(countSamplesKernel)
	l.nest(src, reading, nil)
	l.open(b.template)
	l.element(src.Element)
	l.constants(b.constants...)
	l.close()
	for _, member := range b.members {
		l.address(member)
	}
	l.constants(t.totalBytes, t.threads, t.sharedBytes, int(t.counted))
	l.address(p.faults)
	l.words(n, t.share, count, t.copies)
	l.address(totals)
	l.finish(divideUp(n, t.share)*min(1, count), t.block)
	if inPlace {
		return
	}

	l = p.add(writeCountsKernel)
	l.nest(counts, writing, nil)
	l.element(counts.Element)
	l.constants(t.totalBytes)
	l.address(p.faults)
	l.words(count)
	l.address(totals)
	l.finish(divideUp(count, binThreads), block{threads: binThreads})
	p.canFault = p.canFault || mayOverflow
}
