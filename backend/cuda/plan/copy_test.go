package plan

import (
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func copyCases() []compileCase {
	const n = 1 << 20
	bytes, numbers, colours := node(vector[int8](n)), node(vector[int32](n)), node(iter.Reverse(vector[rgb](n)))
	const expanding = "Expand MeasureBatches SumBatches"
	tuned := force.Paths{}
	return []compileCase{
		{"fill", tuned, func(p *Plan) { p.Fill(node(vector[rgb](n)), make([]byte, 3)) }, "Transform", ""},
		{"wide fill", tuned, func(p *Plan) { p.Fill(node(vector[wide](n)), make([]byte, 256)) },
			"Transform Upload", ""},
		{"difference", tuned, func(p *Plan) { p.AdjacentDifference(numbers, numbers, ops.Minus[int32], true) },
			"AdjacentDifference FirstOfTiles", ""},
		{"copy chunks", tuned, func(p *Plan) { p.CopyRanges(bytes, bytes, numbers, numbers, numbers) }, expanding, ""},
		{"copy elements", tuned, func(p *Plan) { p.CopyRanges(colours, colours, bytes, bytes, bytes) }, expanding, ""},
		{"grid", tuned, func(p *Plan) { p.ForGrid(func(_, _ int) {}, []int{n, n}) }, "ForGrid", ""},
		{"volume", tuned, func(p *Plan) { p.ForGrid(func(_, _, _ int) {}, []int{9, 9, 9}) }, "ForGrid", ""},
		{"segments", tuned, func(p *Plan) { p.ForEachInSegments(numbers, func(_, _ int) {}) }, expanding, ""},
		{"decode", tuned, func(p *Plan) { p.RunLengthDecode(numbers, numbers, bytes) }, expanding, ""},
	}
}
