package plan

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func sortingBy[T any](keys iter.Range[T], less func(a, b T) bool) func(*Plan) {
	return func(p *Plan) { p.MergeSort(node(keys), node(keys), ranges.Comparator{Func: less}) }
}

type sample struct {
	Kind  int16
	Shift uint8
	Value float32
}

// lessByEveryOperation has keys that need every kind of operation.
func lessByEveryOperation(scale float64, a, b sample) bool {
	key := func(s sample) int16 {
		return max(s.Kind/int16(s.Shift), s.Kind%3, ^s.Kind<<s.Shift>>2|7) * 5
	}
	if key(a) != key(b) {
		return key(a) > key(b)
	}
	return ops.Less(float32(math.Sqrt(float64(a.Value))/scale-1), float32(math.Sqrt(float64(b.Value))/scale-1))
}

// lessByEachByte has many cheap keys, of which a merge seldom needs more than the first.
func lessByEachByte(a, b [21]byte) bool {
	for i := range a {
		if a[i] != b[i] {
			return a[i] < b[i]
		}
	}
	return false
}

func keySortCases() []compileCase {
	onlyNew := func(build func(*Plan)) func(*Plan) {
		return func(p *Plan) {
			build(p)
			p.launches = slices.DeleteFunc(p.launches, func(l *Launch) bool {
				return l.kernelTemplate != transformKernel && l.kernelTemplate != forecastPassesKernel
			})
		}
	}
	return []compileCase{
		{"keys", force.Paths{LoadMethod: force.Loads}, onlyNew(sortingBy(vector[sample](1<<28), ops.Bind2(2.0, lessByEveryOperation))), "Transform", ""},
		{"forecast", force.Paths{}, onlyNew(sortingBy(vector[float64](1<<28), ops.Less)), "ForecastPasses", ""},
	}
}

func TestASortHoldsOnlyTheKernelsThatItMayNeed(t *testing.T) {
	kernelsOf := func(build func(*Plan)) (names []string) {
		p, _ := planned(t, hopper, force.Paths{}, build)
		for _, l := range p.launches {
			names = append(names, l.template.name())
		}
		return slices.Compact(slices.Sorted(slices.Values(names)))
	}
	assert.Equal(t, []string{"Clear", "CountDigits", "SweepDigits"}, kernelsOf(sortingBy(vector[int32](1<<28), lessInt32)))
	assert.Equal(t, []string{"SortTiles"}, kernelsOf(sortingBy(vector[int32](1000), lessInt32)))
	assert.NotContains(t, kernelsOf(sortingBy(vector[int32](1<<28), func(a, b int32) bool { return a <= b })), "SweepDigits")
	assert.NotContains(t, kernelsOf(sortingBy(vector[[21]byte](1<<24), lessByEachByte)), "SweepDigits")
	assert.Subset(t, kernelsOf(sortingBy(vector[int64](1<<28), ops.Less)), []string{"ForecastPasses", "SweepDigits", "MergeMany"})
}
