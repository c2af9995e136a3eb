package algo

import (
	"fmt"
	"math"
	"slices"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// For calls f(i) exactly once for each i from 0 to n-1, in parallel and in no particular order. f acts through
// the Spans that it holds.
func For(ex device.Executor, n int, f func(i int)) error {
	indices := &ranges.Count(memory.Whole(n)).Node
	call := ranges.Call{Src: ranges.Nodes{indices}, Operators: [2]any{f}, Refusal: ranges.CheckLength(n)}
	return transform("For", ex, &call, func() cpu.Work {
		return func(*cpu.Scratch) error { return cpu.For(indices, f) }
	})
}

// ForEach calls f(x) exactly once for each element x of src, in parallel and in no particular order. f acts
// through the Spans that it holds.
func ForEach[T any](ex device.Executor, src iter.Range[T], f func(T)) error {
	in := ranges.Of(src)
	call := ranges.Call{Src: ranges.Nodes{&in.Node}, Operators: [2]any{f}}
	return transform("ForEach", ex, &call, func() cpu.Work {
		return func(*cpu.Scratch) error { return cpu.ForEach(in, f) }
	})
}

// For2D calls f(x, y) exactly once for each x below width and each y below height, in parallel and in no particular
// order. f acts through the Spans that it holds. Neighbouring threads take neighbouring x, so store a grid by rows, with
// (x, y) at index y*width + x.
func For2D(ex device.Executor, width, height int, f func(x, y int)) error {
	return forGrid("For2D", ex, f, []int{width, height}, func() error { return cpu.For2D(width, height, f) })
}

// For3D is [For2D] with a third coordinate, z, below depth. Store (x, y, z) at index (z*height + y)*width + x.
func For3D(ex device.Executor, width, height, depth int, f func(x, y, z int)) error {
	return forGrid("For3D", ex, f, []int{width, height, depth}, func() error { return cpu.For3D(width, height, depth, f) })
}

func forGrid(name string, ex device.Executor, f any, extents []int, onCPU func() error) error {
	return run(name, ex, ranges.Call{Operators: [2]any{f}, Refusal: checkExtents(extents)},
		func(p *plan.Plan) { p.ForGrid(f, extents) },
		func(*cpu.Scratch) error { return onCPU() })
}

// checkExtents returns an error unless an int can count the points of a grid.
func checkExtents(extents []int) error {
	if err := ranges.CheckLength(slices.Min(extents)); err != nil || slices.Contains(extents, 0) {
		return err
	}
	points := 1
	for _, extent := range extents {
		if extent > math.MaxInt/points {
			return fmt.Errorf("%w: a grid of %v has more points than an int can count", errs.TooLarge, extents)
		}
		points *= extent
	}
	return nil
}

// ForEachInSegments calls f(segment, i) exactly once for each i from offsets[segment] up to offsets[segment+1], in
// parallel and in no particular order. f acts through the Spans that it holds, and may not change the offsets. There must
// be at least one offset. If one is negative or they decrease, the call fails with device.ErrOutOfRange, perhaps after
// some calls of f.
//
// It shares out the calls evenly, however uneven the segments are. So it suits the edges of a graph's vertices, where a
// loop inside [For] would leave one thread with the longest segment. Its scratch memory is 8 bytes for a thousand
// segments on a GPU, and on the CPU 8 bytes for each offset.
func ForEachInSegments[I constraints.Integer](ex device.Executor, offsets iter.Range[I], f func(segment, i int)) error {
	bounds := ranges.Of(offsets)
	call := ranges.Call{NoAlias: ranges.Nodes{&bounds.Node}, Operators: [2]any{f}, Refusal: checkHasOffsets(&bounds.Node)}
	return run("ForEachInSegments", ex, call,
		func(p *plan.Plan) { p.ForEachInSegments(&bounds.Node, f) },
		func(s *cpu.Scratch) error { return cpu.ForEachInSegments(s, bounds, f) })
}
