package cuda

import (
	"testing"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/radix"
	"github.com/warpvec/warpvec/internal/ranges"
)

func radixSorting(keys, values *ranges.Node) func(*Plan) {
	return func(p *Plan) { p.RadixSort(keys, values, radix.OrderOf(keys.Element, false)) }
}

func TestRadixSortKernelsCompile(t *testing.T) {
	checkKernels(t, []compileCase{
		{"long", force.Paths{}, radixSorting(node(vector[int32](1<<28)), nil), "CountDigits SweepDigits", ""},
		{"shortcut", force.Paths{}, radixSorting(node(vector[float64](1<<30)), node(vector[rgb](1<<30))),
			"CountDigits SortTies SweepDigits", ""},
		{"one tile", force.Paths{}, radixSorting(node(vector[int8](99)), node(vector[int64](99))), "SortOneTile", ""},
	})
}
