package plan

import (
	"github.com/warpvec/warpvec/internal/bins"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/iter"
)

func histogramCases() []compileCase {
	return []compileCase{
		{"few bins", force.Paths{}, func(p *Plan) {
			p.HistogramEven(node(vector[int32](256)), node(vector[int64](1<<33)), bins.Even{})
		}, "CountSamples WriteCounts", ""},
		{"many bins", force.Paths{}, func(p *Plan) {
			p.HistogramEven(node(vector[uint8](1<<20)), node(vector[float32](99)), bins.Even{Floating: true})
		}, "CountSamples WriteCounts", ""},
		{"edges", force.Paths{}, func(p *Plan) {
			p.HistogramRange(node(vector[int](9999)), node(iter.Reverse(vector[int8](99))), node(vector[int8](10_000)))
		}, "BuildEdgeTree CountSamples", ""},
	}
}
