package cuda

import (
	"testing"

	"github.com/warpvec/warpvec/internal/bins"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/iter"
)

func TestHistogramKernelsCompile(t *testing.T) {
	even := func(counts int, src iter.Range[int32]) func(*Plan) {
		return func(p *Plan) { p.HistogramEven(node(vector[int32](counts)), node(src), bins.Even{}) }
	}
	checkKernels(t, []compileCase{
		{"few bins", force.Paths{}, even(256, vector[int32](1<<28)), "CountSamples WriteCounts", ""},
		{"many bins", force.Paths{}, func(p *Plan) {
			p.HistogramEven(node(vector[uint8](1<<20)), node(vector[float32](99)), bins.Even{Floating: true})
		}, "CountSamples WriteCounts", ""},
		{"edges", force.Paths{}, func(p *Plan) {
			p.HistogramRange(node(vector[int](9999)), node(iter.Reverse(vector[int16](99))), node(vector[int16](10_000)))
		}, "CountSamples PlantEdges WriteCounts", ""},
	})
}
