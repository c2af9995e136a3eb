package proptest_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/warpvec/warpvec/proptest"
)

// These are the calls that the doc comments show. They cannot be Examples, which have no *testing.T.
func TestDocumentedCalls(t *testing.T) {
	proptest.Transform(t, func(price float64) float64 { return max(price-100, 0) })
	proptest.Transform2(t, func(a, b int32) int32 { return a / b })
	proptest.Transform3(t, func(x, lo, hi float32) float32 { return min(max(x, lo), hi) })

	type order struct{ Price, Time int32 }
	proptest.MergeSort(t, func(a, b order) bool { return a.Price > b.Price })

	probabilities := proptest.Inputs(func(random *rand.Rand) float64 { return random.Float64() })
	proptest.Transform(t, func(p float64) float64 { return p * (1 - p) }, probabilities)

	proptest.Transform(t, func(x int16) float64 { return math.Exp(float64(x) / 64) }, proptest.ULPs(4))
}
