package algo

import (
	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// InclusiveScan sets dst[i] to src[0] to src[i] combined by op, which must be associative: with ops.Plus, the
// running sums. The ranges must be equally long, and may be the same.
//
// A GPU makes one pass over memory, and the CPU reads src twice. See the package's notes on combining.
func InclusiveScan[T any](ex device.Executor, dst, src iter.Range[T], op func(a, b T) T) error {
	return scan("InclusiveScan", ex, dst, src, runsOf[T]{}, nil, op)
}

// ExclusiveScan is [InclusiveScan] that starts from init and leaves out src[i] itself: dst[0] is init, and dst[1]
// is op(init, src[0]). op may still be given the last element, for a total that is not written.
func ExclusiveScan[T any](ex device.Executor, dst, src iter.Range[T], init T, op func(a, b T) T) error {
	return scan("ExclusiveScan", ex, dst, src, runsOf[T]{}, &init, op)
}

// InclusiveScanByKey is [InclusiveScan] of the values that starts anew with each run of keys, as [Unique] defines
// those. The ranges must be equally long. dst may be the values, but may not overlap the keys.
func InclusiveScanByKey[K, V any](
	ex device.Executor, dst iter.Range[V], keys iter.Range[K], values iter.Range[V],
	equal func(a, b K) bool, op func(a, b V) V,
) error {
	return scan("InclusiveScanByKey", ex, dst, values, runsOf[K]{ranges.Of(keys), equal}, nil, op)
}

// ExclusiveScanByKey is [InclusiveScanByKey] for [ExclusiveScan]: each run starts from init.
func ExclusiveScanByKey[K, V any](
	ex device.Executor, dst iter.Range[V], keys iter.Range[K], values iter.Range[V], init V,
	equal func(a, b K) bool, op func(a, b V) V,
) error {
	return scan("ExclusiveScanByKey", ex, dst, values, runsOf[K]{ranges.Of(keys), equal}, &init, op)
}

// runsOf is the keys that divide a scan. The zero value has none.
type runsOf[K any] struct {
	keys  *ranges.View[K]
	equal func(a, b K) bool
}

func scan[K, V any](
	name string, ex device.Executor, dst, src iter.Range[V], runs runsOf[K], init *V, op func(a, b V) V,
) error {
	out, in := ranges.Of(dst), ranges.Of(src)
	call := ranges.Call{Dst: ranges.Nodes{&out.Node}, Src: ranges.Nodes{&in.Node}, Operators: [2]any{op}}
	var heads plan.Flagging
	if runs.keys != nil {
		call.NoAlias[0], call.Operators[1] = &runs.keys.Node, runs.equal
		call.Refusal, heads = ranges.SameLength(&runs.keys.Node, &in.Node), plan.HeadFlags(&runs.keys.Node, runs.equal)
	}
	return run(name, ex, call,
		func(p *plan.Plan) { p.Scan(&out.Node, &in.Node, heads, foldOf(init, op)) },
		func(s *cpu.Scratch) (err error) {
			var heads cpu.Marks
			if runs.keys != nil {
				if heads, err = cpu.Heads(s, runs.keys, runs.equal); err != nil {
					return err
				}
			}
			return cpu.Scan(out, in, heads, init, op)
		})
}

func foldOf[T any](init *T, op func(a, b T) T) plan.Fold {
	fold := plan.Fold{Operator: op}
	if init != nil {
		fold.Init = &ranges.Of(iter.Constant(*init, 1)).Node
	}
	return fold
}
