package plan

import (
	"slices"

	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	outputTemplate = template("Output")

	selectKernel = kernelTemplate{"device/select.cuh", template("Select")}
	splitKernel  = kernelTemplate{"device/select.cuh", template("Split")}
)

// Select plans copying the flagged keys and their values. Its answer is their number. Either destination may be nil,
// and values is nil if dstValues is.
func (p *Plan) Select(dstKeys, dstValues *ranges.Node, flags Flagging, values *ranges.Node) {
	p.suppose(&flags.keys, &values)
	n := flags.keys.Len()
	shape := p.tunePass(n, nil, true, flags.keys, values)
	tiles := max(1, divideUp(n, shape.length()))
	back := p.lookBack(tiles, 1, 0)
	l := p.add(selectKernel)
	l.limitedOutput("key_output", dstKeys)
	l.limitedOutput("value_output", dstValues)
	l.flaggedKeys(flags)
	l.optional("values", values, reading)
	l.pointer("total", p.answer)
	l.finishPass(shape, tiles, n, back)
}

// limitedOutput adds an Output of block/compact.cuh. It takes no elements if dst is nil.
func (l *Launch) limitedOutput(name string, dst *ranges.Node) {
	length := 0
	if dst != nil {
		length = dst.Len()
	}
	l.begin(name, outputTemplate)
	l.optional("range", dst, writing)
	l.index("length", length)
	l.end()
}

// Partition plans dividing src by one or two tests. Each element goes to the part of the first test that it passes, or
// else to the last part. There is a destination for each part, or one for all. The answer is the parts' sizes.
func (p *Plan) Partition(parts []*ranges.Node, src *ranges.Node, tests []any) {
	p.suppose(&src)
	shape := p.tunePass(src.Len(), nil, true, src)
	tiles := max(1, divideUp(src.Len(), shape.length()))
	joined, rows := len(parts) == 1, 1
	if joined { // See Split in device/select.cuh.
		parts, rows = slices.Repeat(parts, len(tests)+1), 2
	}
	back := p.lookBack(max(tiles, rows), len(tests), 0) // A second row needs the tree even for one tile.
	l := p.add(splitKernel)
	l.Grid.Rows = rows
	l.limitedOutput("first_output", parts[0])
	if len(tests) == 2 {
		l.limitedOutput("middle_output", parts[1])
	} else {
		l.limitedOutput("middle_output", nil)
	}
	l.limitedOutput("last_output", parts[len(tests)])
	l.input("src", src)
	l.rule("first_rule", satisfies(tests[0]))
	if len(tests) == 2 {
		l.rule("middle_rule", satisfies(tests[1]))
	} else {
		l.placeholder("middle_rule", absentTemplate)
	}
	l.constants(oneIf(joined))
	l.pointer("sizes", p.answer)
	l.finishPass(shape, tiles, src.Len(), back)
}
