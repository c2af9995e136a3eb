package cuda

import (
	"reflect"
	"testing"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/iter"
)

func selectingTop[T any](k, n int, less func(a, b T) bool) func(*Plan) {
	return func(p *Plan) {
		p.TopK(node(vector[T](k)), node(vector[T](n)), less, reflect.TypeFor[iter.Pair[T, uint32]]())
	}
}

func TestTopKKernelsCompile(t *testing.T) {
	checkKernels(t, []compileCase{
		{"in groups", force.Paths{Engine: force.Loads}, selectingTop(2, 1<<20, lessInt32),
			"GatherGroups GroupMinima SortOneTile SortTiles Transform", ""},
	})
}
