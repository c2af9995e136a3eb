package algo

import (
	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// Transform sets dst[i] = f(src[i]) for every i, in no particular order. The ranges must be equally long, and
// may be the same. It makes one pass over memory and needs no scratch.
func Transform[T, U any](ex device.Executor, dst iter.Range[U], src iter.Range[T], f func(T) U) error {
	out, in := ranges.Of(dst), ranges.Of(src)
	call := ranges.Call{Dst: ranges.Nodes{&out.Node}, Src: ranges.Nodes{&in.Node}, Operators: [2]any{f}}
	return transform("Transform", ex, &call, func() cpu.Work {
		return func(*cpu.Scratch) error { return cpu.Transform(out, in, f) }
	})
}

// Transform2 is [Transform] with two sources: dst[i] = f(a[i], b[i]).
func Transform2[A, B, U any](
	ex device.Executor, dst iter.Range[U], a iter.Range[A], b iter.Range[B], f func(A, B) U,
) error {
	out, inA, inB := ranges.Of(dst), ranges.Of(a), ranges.Of(b)
	call := ranges.Call{Dst: ranges.Nodes{&out.Node}, Src: ranges.Nodes{&inA.Node, &inB.Node}, Operators: [2]any{f}}
	return transform("Transform2", ex, &call, func() cpu.Work {
		return func(*cpu.Scratch) error { return cpu.Transform2(out, inA, inB, f) }
	})
}

// Transform3 is [Transform] with three sources: dst[i] = f(a[i], b[i], c[i]). For more, use iter.Zip.
func Transform3[A, B, C, U any](
	ex device.Executor, dst iter.Range[U], a iter.Range[A], b iter.Range[B], c iter.Range[C], f func(A, B, C) U,
) error {
	out, inA, inB, inC := ranges.Of(dst), ranges.Of(a), ranges.Of(b), ranges.Of(c)
	call := ranges.Call{
		Dst: ranges.Nodes{&out.Node}, Src: ranges.Nodes{&inA.Node, &inB.Node, &inC.Node}, Operators: [2]any{f},
	}
	return transform("Transform3", ex, &call, func() cpu.Work {
		return func(*cpu.Scratch) error { return cpu.Transform3(out, inA, inB, inC, f) }
	})
}

// transform submits an elementwise call. These are the shortest calls, so they pass submit a function that makes the
// CPU's work, where the others pass run the work itself and pay for allocating it on a GPU too.
func transform(name string, ex device.Executor, call *ranges.Call, newWork func() cpu.Work) error {
	onGPU := func(p *plan.Plan) { p.Transform(call.Dst[0], call.Operators[0], call.Src.All()...) }
	return submit(name, ex, call, nil, onGPU, newWork)
}
