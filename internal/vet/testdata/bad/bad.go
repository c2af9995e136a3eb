package bad

import (
	"embed"
	"strconv"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/vet/testdata/helper"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

var threshold = len(strconv.Quote(""))

func digits(x int) int {
	return len(strconv.Itoa(x)) // Reported: the source of package strconv is not known
}

func above(k int) func(int) bool {
	return func(x int) bool { return x > k+threshold } // Reported: package variable bad.threshold
}

type names struct{ list []string }

func (n names) length(i int) int { return len(n.list[i]) } // Reported: leads to the host's memory

func run(dev *device.Device, v *device.Vector[int], table []int) {
	_ = algo.Transform(dev, v, v, digits)
	_ = algo.Transform(dev, v, v, helper.LooksUp) // Reported: helper.go:16: operator cannot run on a GPU: a map
	_ = iter.Map(v, above(1))
	_ = iter.Map(v, names{}.length)
	less := func(a, b int) bool { return table[a] < table[b] } // Reported: table is or holds a slice
	_ = algo.MergeSort(dev, v, less)
	inner := func(x int) int { defer func() {}(); return x } // Reported: defer
	_ = iter.Map(v, func(x int) int { return inner(x) })
	_ = ops.Bind(table, func(s []int, i int) int { return i })                                // Reported: is or holds a slice
	_ = iter.Map(iter.Map(v, func(x int) int { return x + 1 }), func(x int) int { return x }) // Reported: 2 functions on this line
}
