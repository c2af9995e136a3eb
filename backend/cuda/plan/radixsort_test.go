package plan

import (
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/radix"
	"github.com/warpvec/warpvec/internal/ranges"
)

func radixSorting(keys, values *ranges.Node) func(*Plan) {
	return func(p *Plan) { p.RadixSort(keys, values, radix.OrderOf(keys.Element, false)) }
}

func radixSortCases() []compileCase {
	short := force.Paths{Tile: force.Tile{Threads: 512, Items: 4, Resident: 1}} // The same code, less unrolled.
	return []compileCase{
		{"keys", short, radixSorting(node(vector[int32](1<<28)), nil), "CountDigits SweepDigits", ""},
		{"shortcut", short, radixSorting(node(vector[float64](1<<30)), node(vector[rgb](1<<30))),
			"CountDigits SortTies SweepDigits", ""},
		{"interleaved", short, radixSorting(node(vector[int32](1<<28)), node(vector[float32](1<<28))), "CountDigits SweepDigits", ""},
		{"bytes", force.Paths{}, radixSorting(node(vector[uint8](1<<20)), nil), "CountDigits WriteRuns", ""},
		{"one tile", force.Paths{}, radixSorting(node(vector[int8](99)), node(vector[int64](99))), "SortOneTile", ""},
	}
}
