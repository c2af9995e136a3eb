package algo

import (
	"reflect"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// ReduceByIndex sets dst[k] = op(dst[k], v) for each value v whose index is k. An element that no index names does not
// change, so fill dst first with what each group is to start from. There are as many indices as values, and neither may
// overlap dst. An index outside dst fails the call, as a panic would, with device.ErrOutOfRange.
//
// op must be associative and commutative, since values are combined in any order. So a sum of floats may differ in its
// last bits from run to run.
//
// It takes about as long however unevenly the indices are spread. While dst has at most about 128 KiB, a GPU reads the
// input once, and takes scratch memory for a few hundred copies of dst at most. Past that it first splits the input by its
// indices, which takes scratch for one to three copies. The CPU takes scratch for a few copies of dst for each core, and at
// most for two of the values.
func ReduceByIndex[V any, I constraints.Integer](
	ex device.Executor, dst iter.Range[V], indices iter.Range[I], values iter.Range[V], op func(a, b V) V,
) error {
	out, inIndices, inValues := ranges.Of(dst), ranges.Of(indices), ranges.Of(values)
	rows := ranges.Of(iter.Zip(indices, values))
	call := ranges.Call{
		Dst: ranges.Nodes{&out.Node}, Src: ranges.Nodes{&out.Node}, NoAlias: ranges.Nodes{&rows.Node}, Operators: [2]any{op},
	}
	return run("ReduceByIndex", ex, call,
		func(p *plan.Plan) {
			p.ReduceByIndex(&out.Node, &rows.Node, reflect.TypeFor[iter.Pair[uint32, V]](), op)
		},
		func(s *cpu.Scratch) error { return cpu.ReduceByIndex(s, out, inIndices, inValues, op) })
}
