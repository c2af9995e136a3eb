package algo

import (
	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// RunLengthDecode writes counts[0] copies of keys[0] to dst, then counts[1] copies of keys[1], and so on. It waits,
// and returns the sum of the counts, which is an output of unknown length as the package describes. keys and counts
// must be equally long, and may not overlap dst.
//
// Counts may be zero or very uneven. A negative one fails the call with device.ErrArgument, and a sum that
// overflows an int with device.ErrTooLarge.
//
// It takes time in proportion to the keys plus the elements written. Its scratch memory is 8 bytes for a
// thousand keys on a GPU, and on the CPU 8 bytes a key and a copy of the counts if they are not contiguous.
func RunLengthDecode[T any, I constraints.Integer](
	ex device.Executor, dst, keys iter.Range[T], counts iter.Range[I],
) (int, error) {
	out, in, lengths := ranges.Of(dst), ranges.Of(keys), ranges.Of(counts)
	call := ranges.Call{
		Dst: ranges.Nodes{&out.Node}, NoAlias: ranges.Nodes{&in.Node, &lengths.Node},
		Refusal: ranges.SameLength(&in.Node, &lengths.Node),
	}
	return askLength("RunLengthDecode", ex, call,
		func(p *plan.Plan) { p.RunLengthDecode(&out.Node, &in.Node, &lengths.Node) },
		func(s *cpu.Scratch) (int, error) { return cpu.RunLengthDecode(s, out, in, lengths) })
}
