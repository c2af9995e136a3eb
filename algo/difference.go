package algo

import (
	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// AdjacentDifference sets dst[0] = src[0], and dst[i] = op(src[i], src[i-1]) for every other i. With ops.Minus
// it undoes an inclusive sum. The ranges must be equally long, and may be the same: op always sees src as it was.
//
// It makes one pass over memory. In place on a GPU, its scratch memory is at most one element in 256.
func AdjacentDifference[T any](ex device.Executor, dst, src iter.Range[T], op func(current, previous T) T) error {
	out, in := ranges.Of(dst), ranges.Of(src)
	call := ranges.Call{Dst: ranges.Nodes{&out.Node}, Src: ranges.Nodes{&in.Node}, Operators: [2]any{op}}
	inPlace := call.InPlace()
	return run("AdjacentDifference", ex, call,
		func(p *plan.Plan) { p.AdjacentDifference(&out.Node, &in.Node, op, inPlace) },
		func(*cpu.Scratch) error { return cpu.AdjacentDifference(out, in, op, inPlace) })
}
