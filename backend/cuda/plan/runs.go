package plan

import (
	"math/bits"

	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	lengthsTemplate = template("Lengths")
	totalsTemplate  = template("Totals")

	runsKernel = kernelTemplate{"device/runs.cuh", template("Runs")}
)

// Runs plans writing each run's first key, and the fold of its values by op or, if values is nil, its length. Its
// answer is the number of runs.
func (p *Plan) Runs(dstKeys, dstValues *ranges.Node, heads Flagging, values *ranges.Node, op any) {
	p.suppose(&heads.keys, &values)
	n := heads.keys.Len()
	size := indexBytes
	if values != nil {
		if !p.canCombine(values) {
			return
		}
		size = values.Size()
	}
	if values != nil && !scansInOnePass(values) {
		v := p.newLevel(values, Fold{Operator: op})
		v.keys = heads
		p.scanWide(v, foldOutput{runTotals, dstValues, dstKeys, p.answer})
		return
	}
	shape := p.tunePass(n, values, true, heads.keys)
	tiles := max(1, divideUp(n, shape.length()))
	back := p.lookBack(tiles, 1, sumSize(size, true))
	l := p.add(runsKernel)
	l.limitedOutput("key_output", dstKeys)
	l.limitedOutput("value_output", dstValues)
	l.flaggedKeys(heads)
	if values == nil {
		l.begin("measure", lengthsTemplate)
		l.element(dstValues.Element)
		l.index("unused", 0)
		p.canFault = p.canFault || bits.Len(uint(n)) >= 8*dstValues.Size() // A length may not fit.
	} else {
		l.begin("measure", totalsTemplate)
		l.input("values", values)
		l.operator("f", op)
	}
	l.end()
	l.pointer("total", p.answer)
	l.finishPass(shape, tiles, n, back)
}
