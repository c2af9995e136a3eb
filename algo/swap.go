package algo

import (
	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// Swap exchanges a[i] and b[i] for every i. The ranges must be equally long and must not overlap, and an element may have
// up to 16 KiB. It makes one pass over memory and needs no scratch.
func Swap[T any](ex device.Executor, a, b iter.Range[T]) error {
	return named("Swap", Copy(ex, iter.Zip(a, b), iter.Zip(b, a)))
}

// Reverse reverses the elements of r in place, as [Swap] of its two halves. To read or write a range backwards without
// moving anything, use iter.Reverse.
func Reverse[T any](ex device.Executor, r iter.Range[T]) error {
	v := ranges.Of(r)
	front, back := iter.Take(r, v.Len()/2), iter.Take(iter.Reverse(r), v.Len()/2)
	dst, src := ranges.Of(iter.Zip(front, back)), ranges.Of(iter.Zip(back, front))
	return run("Reverse", ex, ranges.Call{Dst: ranges.Nodes{&v.Node}, Src: ranges.Nodes{&v.Node}, Refusal: dst.Err},
		func(p *plan.Plan) { p.Reverse(&v.Node, dst.Element) },
		func(*cpu.Scratch) error { return cpu.Copy(dst, src) })
}
