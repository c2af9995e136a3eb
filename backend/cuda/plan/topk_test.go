package plan

import (
	"reflect"
	"slices"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func selectingTop[T any](k, n int, less func(a, b T) bool) func(*Plan) {
	return func(p *Plan) {
		p.TopK(node(vector[T](k)), node(vector[T](n)), ranges.Comparator{Func: less}, reflect.TypeFor[iter.Pair[T, uint32]]())
		// The sorts' kernels have their own cases.
		p.launches = slices.DeleteFunc(p.launches, func(l *Launch) bool {
			return l.header != groupMinimaKernel.header && l.header != takeLeastKernel.header
		})
	}
}

func topKCases() []compileCase {
	return []compileCase{
		{"narrow", force.Paths{SortByKeys: force.Off}, selectingTop(2, 1<<24, lessInt32), "GatherGroups GroupMinima", ""},
		{"by keys", force.Paths{}, selectingTop(1<<13, 1<<20, ops.Greater[float64]), "CountNextDigit TakeLeast", ""},
		{"by a field", force.Paths{}, selectingTop(1<<13, 1<<20, func(a, b sample) bool { return a.Kind < b.Kind }), "CountNextDigit TakeLeast", ""},
		{"wide", force.Paths{SortByKeys: force.Off}, selectingTop(2, 1<<22, lessWide), "GatherGroups GroupMinima", ""},
	}
}
