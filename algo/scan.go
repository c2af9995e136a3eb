package algo

import (
	"reflect"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// InclusiveScan sets dst[i] to src[0] to src[i] combined by op, which must be associative: with ops.Plus, the
// running sums. The ranges must be equally long, and may be the same.
//
// A GPU makes one pass over memory, but reads wide elements twice, as the CPU does all. See the package's notes on combining.
func InclusiveScan[T any](ex device.Executor, dst, src iter.Range[T], op func(a, b T) T) error {
	return scan("InclusiveScan", ex, dst, src, nil, op)
}

// ExclusiveScan is [InclusiveScan] that starts from init and leaves out src[i] itself: dst[0] is init, and dst[1]
// is op(init, src[0]). op may still be given the last element, for a total that is not written.
func ExclusiveScan[T any](ex device.Executor, dst, src iter.Range[T], init T, op func(a, b T) T) error {
	return scan("ExclusiveScan", ex, dst, src, &init, op)
}

// InclusiveScanByKey is [InclusiveScan] of the values that starts anew with each run of keys, as [Unique] defines
// those. The ranges must be equally long. dst may be the values, but may not overlap the keys.
func InclusiveScanByKey[K, V any](
	ex device.Executor, dst iter.Range[V], keys iter.Range[K], values iter.Range[V],
	equal func(a, b K) bool, op func(a, b V) V,
) error {
	return scanByKey("InclusiveScanByKey", ex, dst, keys, values, nil, equal, op)
}

// ExclusiveScanByKey is [InclusiveScanByKey] for [ExclusiveScan]: each run starts from init.
func ExclusiveScanByKey[K, V any](
	ex device.Executor, dst iter.Range[V], keys iter.Range[K], values iter.Range[V], init V,
	equal func(a, b K) bool, op func(a, b V) V,
) error {
	return scanByKey("ExclusiveScanByKey", ex, dst, keys, values, &init, equal, op)
}

// scan is exclusive if it has an init, and inclusive if init is nil.
func scan[T any](name string, ex device.Executor, dst, src iter.Range[T], init *T, op func(a, b T) T) error {
	out, in := ranges.Of(dst), ranges.Of(src)
	call := ranges.Call{Dst: ranges.Nodes{&out.Node}, Src: ranges.Nodes{&in.Node}, Operators: [2]any{op}}
	return run(name, ex, call,
		func(p *plan.Plan) { p.Scan(&out.Node, &in.Node, plan.Flagging{}, foldOf(init, op)) },
		func(*cpu.Scratch) error { return cpu.Scan(out, in, init, op) })
}

// scanByKey is scan that starts anew with each run of keys.
func scanByKey[K, V any](
	name string, ex device.Executor, dst iter.Range[V], keys iter.Range[K], values iter.Range[V], init *V,
	equal func(a, b K) bool, op func(a, b V) V,
) error {
	out, inKeys, inValues := ranges.Of(dst), ranges.Of(keys), ranges.Of(values)
	call := ranges.Call{
		Dst: ranges.Nodes{&out.Node}, Src: ranges.Nodes{&inValues.Node}, NoAlias: ranges.Nodes{&inKeys.Node},
		Operators: [2]any{op, equal}, Refusal: ranges.SameLength(&inKeys.Node, &inValues.Node),
	}
	return run(name, ex, call,
		func(p *plan.Plan) {
			p.Scan(&out.Node, &inValues.Node, plan.HeadFlags(&inKeys.Node, equal), foldOf(init, op))
		},
		func(s *cpu.Scratch) error { return cpu.ScanByKey(s, out, inKeys, inValues, init, equal, op) })
}

// foldOf describes an operator and its initial value, which may be nil, to a plan.
func foldOf[T any](init *T, op func(a, b T) T) plan.Fold {
	fold := plan.Fold{Operator: op}
	if init != nil {
		fold.Init = plan.Single(reflect.TypeFor[T](), ops.Bind(*init, constant[T]))
	}
	return fold
}

func constant[T any](value T, _ int) T { return value }
