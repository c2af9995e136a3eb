package plan

import (
	"reflect"
	"slices"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

func selectingTop[T any](k, n int, less func(a, b T) bool) func(*Plan) {
	return func(p *Plan) {
		p.TopK(node(vector[T](k)), node(vector[T](n)), ranges.Comparator{Func: less}, reflect.TypeFor[iter.Pair[T, uint32]]())
		// The sorts' kernels have their own cases.
		p.launches = slices.DeleteFunc(p.launches, func(l *Launch) bool { return l.header != "device/top_k.cuh" })
	}
}

func topKCases() []compileCase {
	return []compileCase{
		{"narrow", force.Paths{}, selectingTop(2, 1<<22, lessInt32), "GatherGroups GroupMinima", ""},
		{"wide", force.Paths{}, selectingTop(2, 1<<22, lessWide), "GatherGroups GroupMinima", ""},
	}
}
