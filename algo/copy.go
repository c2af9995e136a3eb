package algo

import (
	"cmp"
	"fmt"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// Copy sets dst[i] = src[i] for every i. The ranges must be equally long, and may be the same.
//
// Two slices of one vector may overlap in any way: as with the built-in copy, dst then gets what src held before
// the call. Only that takes scratch memory, at most 16 MiB on a GPU.
func Copy[T any](ex device.Executor, dst, src iter.Range[T]) error {
	return copyAs("Copy", ex, ranges.Of(dst), ranges.Of(src))
}

// Gather sets dst[i] = src[indices[i]] for every i: it is [Copy] from an iter.Permute. dst must be as long as
// indices, and may not overlap src. An index out of range fails the call with device.ErrOutOfRange.
func Gather[T any, I constraints.Integer](ex device.Executor, dst, src iter.Range[T], indices iter.Range[I]) error {
	return copyAs("Gather", ex, ranges.Of(dst), ranges.Of(iter.Permute(src, indices)))
}

// Scatter sets dst[indices[i]] = src[i] for every i: it is [Copy] to an iter.Permute. src must be as long as
// indices, and neither may overlap dst. An index out of range fails the call with device.ErrOutOfRange, and a
// repeated one is a race.
func Scatter[T any, I constraints.Integer](ex device.Executor, dst, src iter.Range[T], indices iter.Range[I]) error {
	return copyAs("Scatter", ex, ranges.Of(iter.Permute(dst, indices)), ranges.Of(src))
}

func copyAs[T any](name string, ex device.Executor, dst, src *ranges.View[T]) error {
	call := ranges.Call{Dst: ranges.Nodes{&dst.Node}, Src: ranges.Nodes{&src.Node}}
	if dst.Contiguous() && src.Contiguous() && dst.Len() == src.Len() && dst.Region.Overlaps(src.Region) {
		// Both backends handle any overlap of contiguous ranges, so the source is exempt from the aliasing check.
		call.Src = ranges.Nodes{}
		call.Checked = []ranges.Access{{Region: src.Region, Reads: true}}
	}
	return run(name, ex, call,
		func(p *plan.Plan) { p.Copy(&dst.Node, &src.Node) },
		func(*cpu.Scratch) error { return cpu.Copy(dst, src) })
}

// Fill sets every element of dst to value.
func Fill[T any](ex device.Executor, dst iter.Range[T], value T) error {
	out := ranges.Of(dst)
	return run("Fill", ex, ranges.Call{Dst: ranges.Nodes{&out.Node}},
		func(p *plan.Plan) { p.Fill(&out.Node, memory.Bytes([]T{value})) },
		func(*cpu.Scratch) error { return cpu.Fill(out, value) })
}

// CopyRanges copies many pieces of src to dst: for every i, the lengths[i] elements from src[srcStarts[i]] on go to
// dst[dstStarts[i]] on. The rest of dst does not change. The pieces may be empty or very uneven, and may share
// elements of src; pieces that share an element of dst are a race.
//
// The last three ranges must be equally long, and dst may overlap none of the others. A piece that does not lie
// within src and dst, even an empty one, fails the call as a panic would, with device.ErrOutOfRange.
//
// It takes time in proportion to the pieces plus the elements copied. Its scratch memory is 16 bytes for a
// thousand pieces on a GPU, and on the CPU 8 bytes a piece and a copy of each of the three that is not contiguous.
func CopyRanges[T any, I constraints.Integer](
	ex device.Executor, dst, src iter.Range[T], dstStarts, srcStarts, lengths iter.Range[I],
) error {
	out, in := ranges.Of(dst), ranges.Of(src)
	tos, froms, counts := ranges.Of(dstStarts), ranges.Of(srcStarts), ranges.Of(lengths)
	call := ranges.Call{
		Dst: ranges.Nodes{&out.Node}, NoAlias: ranges.Nodes{&in.Node, &tos.Node, &froms.Node, &counts.Node},
		Partial: true, Refusal: ranges.SameLength(&tos.Node, &froms.Node, &counts.Node),
	}
	return run("CopyRanges", ex, call,
		func(p *plan.Plan) { p.CopyRanges(&out.Node, &in.Node, &tos.Node, &froms.Node, &counts.Node) },
		func(s *cpu.Scratch) error { return cpu.CopyRanges(s, out, in, tos, froms, counts) })
}

// CopyBatched copies srcs[i] to dsts[i] for every i, in one pass however their sizes and alignments differ. Each
// pair must be equally long. Sources may overlap each other, but a destination may overlap nothing, unless it is
// its own source exactly.
//
// Checking n pairs takes O(n log n) time on the host, so for very many pieces of one vector prefer [CopyRanges].
// Its scratch memory is 24 bytes a pair.
func CopyBatched[T any](ex device.Executor, dsts, srcs []*device.Vector[T]) error {
	tos, froms, accesses, err := pairUp(dsts, srcs)
	return run("CopyBatched", ex, ranges.Call{Checked: accesses, Refusal: err},
		func(p *plan.Plan) { p.CopyBatched(tos, froms) },
		func(s *cpu.Scratch) error { return cpu.CopyBatched(s, tos, froms) })
}

// pairUp checks the arguments of CopyBatched. It returns the regions of the pairs that have something to copy, and the
// accesses of all pairs.
func pairUp[T any](dsts, srcs []*device.Vector[T]) (tos, froms []*memory.Region, accesses []ranges.Access, err error) {
	n := len(dsts)
	if n != len(srcs) {
		return nil, nil, nil, fmt.Errorf("%w: there are %d destinations and %d sources", errs.Length, n, len(srcs))
	}
	tos, froms = make([]*memory.Region, 0, n), make([]*memory.Region, 0, n)
	var idle []*memory.Region // Of pairs with nothing to copy. They count as read, so that they are checked too.
	for i := range n {
		dst, src := ranges.Of[T](dsts[i]), ranges.Of[T](srcs[i])
		if dst.Err != nil || src.Err != nil || dst.Len() != src.Len() {
			return nil, nil, nil, fmt.Errorf("pair %d: %w", i, cmp.Or(dst.Err, src.Err, ranges.SameLength(&dst.Node, &src.Node)))
		}
		if dst.Len() == 0 || dst.Region == src.Region {
			idle = append(idle, &dst.Region, &src.Region)
		} else {
			tos, froms = append(tos, &dst.Region), append(froms, &src.Region)
		}
	}
	accesses, err = ranges.CheckBatch(tos, append(froms, idle...))
	return tos, froms, accesses, err
}
