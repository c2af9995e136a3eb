package proptest_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/warpvec/warpvec/proptest"
)

// exampleT stands for the argument of a Test function, where the examples' lines belong.
var exampleT *testing.T

func ExampleTransform() {
	proptest.Transform(exampleT, func(price float64) float64 { return max(price-100, 0) })
}

func ExampleTransform2() {
	proptest.Transform2(exampleT, func(a, b int32) int32 { return a / b }) // Both backends must fail where b is 0.
}

func ExampleTransform3() {
	proptest.Transform3(exampleT, func(x, lo, hi float32) float32 { return min(max(x, lo), hi) })
}

func ExampleMergeSort() {
	type order struct{ Price, Time int32 }
	proptest.MergeSort(exampleT, func(a, b order) bool { return a.Price > b.Price })
}

func ExampleInputs() {
	probabilities := proptest.Inputs(func(random *rand.Rand) float64 { return random.Float64() })
	proptest.Transform(exampleT, func(p float64) float64 { return p * (1 - p) }, probabilities)
}

func ExampleULPs() {
	proptest.Transform(exampleT, func(x float64) float64 { return math.Exp(-x) }, proptest.ULPs(4))
}
