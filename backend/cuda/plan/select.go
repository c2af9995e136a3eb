package plan

import (
	"math/bits"
	"slices"

	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	outputTemplate  = template("Output")
	lengthsTemplate = template("Lengths")
	totalsTemplate  = template("Totals")
)

var (
	selectKernel = kernelKind{"select.cuh", template("Select")}
	splitKernel  = kernelKind{"select.cuh", template("Split")}
	runsKernel   = kernelKind{"runs.cuh", template("Runs")}
)

// Snapshot plans a copy of src into scratch memory if `needed`, and returns the range to read in src's place.
func (p *Plan) Snapshot(src *ranges.Node, needed bool) *ranges.Node {
	if !needed {
		return src
	}
	copied := p.scratchLike(src)
	p.Transform(copied, nil, src)
	return copied
}

// Select plans copying the marked keys, and the values beside them. Its answer is their number. Either destination
// may be nil, and the values with theirs.
func (p *Plan) Select(dstKeys, dstValues *ranges.Node, marks Flagging, values *ranges.Node) {
	n := marks.keys.Len()
	shape := p.tunePass(n, nil, true, marks.keys, values)
	tiles := max(1, divideUp(n, shape.slots))
	back := p.lookBack(tiles, 1, 0)
	l := p.add(selectKernel)
	l.output(dstKeys, true)
	l.output(dstValues, true)
	l.marks(marks)
	l.optional(values, reading)
	l.address(p.answer)
	l.finishPass(shape, tiles, n, back)
}

// Partition plans sending each element to the part of the first of one or two tests that it passes, or else to the
// last part. It takes a destination for each part, or one for all. Its answer is the parts' sizes.
func (p *Plan) Partition(parts []*ranges.Node, src *ranges.Node, tests []any) {
	shape := p.tunePass(src.Len(), nil, true, src)
	tiles := max(1, divideUp(src.Len(), shape.slots))
	back := p.lookBack(tiles, len(tests), 0)
	add := func(writes bool, knownSizes, sizes uint64) {
		l := p.split(parts, writes, src, tests)
		l.address(knownSizes)
		l.address(sizes)
		l.finishPass(shape, tiles, src.Len(), back)
	}
	var sizes uint64
	if len(parts) == 1 { // A first run only fills the tally, and learns where the parts start. So neither waits.
		parts, sizes = slices.Repeat(parts, len(tests)+1), p.reserve(3*8)
		add(false, 0, sizes)
	}
	add(true, sizes, p.answer)
}

// split starts a Split, up to its rules.
func (p *Plan) split(parts []*ranges.Node, writes bool, src *ranges.Node, tests []any) *Launch {
	var middle *ranges.Node
	middleRule, middleTest := absentTemplate, any(nil)
	if len(tests) == 2 {
		middle, middleRule, middleTest = parts[1], satisfiesTemplate, tests[1]
	}
	l := p.add(splitKernel)
	l.output(parts[0], writes)
	l.output(middle, writes)
	l.output(parts[len(tests)], writes)
	l.nest(src, reading, nil)
	l.rule(satisfiesTemplate, tests[0])
	l.rule(middleRule, middleTest)
	return l
}

// Runs plans writing the head of each run, and what its values come to under op or, if values is nil, its length.
// Its answer is the number of runs.
func (p *Plan) Runs(dstKeys, dstValues *ranges.Node, heads Flagging, values *ranges.Node, op any) {
	n, size := heads.keys.Len(), 8
	if values != nil {
		if size = values.Size(); !p.canCombine(values) {
			return
		}
	}
	shape := p.tunePass(n, values, true, heads.keys)
	tiles := max(1, divideUp(n, shape.slots))
	back := p.lookBack(tiles, 1, sumSize(size, true))
	l := p.add(runsKernel)
	l.output(dstKeys, true)
	l.output(dstValues, true)
	l.marks(heads)
	if values == nil {
		l.open(lengthsTemplate)
		l.element(dstValues.Element)
		l.words(0)
		p.canFault = p.canFault || bits.Len(uint(n)) >= 8*dstValues.Size() // A length may not fit.
	} else {
		l.open(totalsTemplate)
		l.nest(values, reading, nil)
		l.operator(op)
	}
	l.close()
	l.address(p.answer)
	l.finishPass(shape, tiles, n, back)
}

// output adds an Output of compact.cuh. It has room for nothing if dst is nil or not open.
func (l *Launch) output(dst *ranges.Node, open bool) {
	l.open(outputTemplate)
	l.optional(dst, writing)
	if dst != nil && open {
		l.words(dst.Len())
	} else {
		l.words(0)
	}
	l.close()
}
