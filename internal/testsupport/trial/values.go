package trial

import (
	"math"
	"math/rand/v2"
	"reflect"

	"github.com/warpvec/warpvec/internal/testvalue"
)

// Inputs returns n random values of an element type, among them many that are small, extreme or special.
func Inputs[T any](random *rand.Rand, n int) []T {
	return testvalue.Many[T](random, testvalue.EdgeCases, n)
}

// Same reports whether two elements have the same bits, apart from padding and the payloads of NaNs.
func Same(a, b any) bool { return SameValue(reflect.ValueOf(a), reflect.ValueOf(b)) }

// SameValue is Same for reflected values.
func SameValue(a, b reflect.Value) bool {
	return testvalue.Equal(a, b, func(x, y float64, _ int) bool {
		return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
	})
}
