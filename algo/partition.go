package algo

import (
	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// Partition copies to dst the elements for which first is true, and after them the others. Both parts keep their
// order. It waits, and returns the size of the first part.
//
// The ranges must be equally long. dst may be src, at the cost of a scratch copy. It reads src twice, since it must
// know where the second part starts; [Split] reads it once.
func Partition[T any](ex device.Executor, dst, src iter.Range[T], first func(T) bool) (int, error) {
	sizes, err := partition("Partition", ex, []iter.Range[T]{dst}, src, first)
	return sizes[0], err
}

// Partition3 is [Partition] into three parts: the elements for which first is true, the others for which second is
// true, and the rest. It returns the sizes of the first two.
func Partition3[T any](ex device.Executor, dst, src iter.Range[T], first, second func(T) bool) (int, int, error) {
	sizes, err := partition("Partition3", ex, []iter.Range[T]{dst}, src, first, second)
	return sizes[0], sizes[1], err
}

// Split is [Select] that also copies the other elements, in order, to rejected. It returns the number selected.
// After device.ErrShortDestination that number is right too, and rejected needs room for all the other elements.
func Split[T any](ex device.Executor, selected, rejected, src iter.Range[T], keep func(T) bool) (int, error) {
	sizes, err := partition("Split", ex, []iter.Range[T]{selected, rejected}, src, keep)
	return sizes[0], err
}

// Split3 is [Split] into the three parts of [Partition3]. It returns the sizes of the first two.
func Split3[T any](ex device.Executor, a, b, rest, src iter.Range[T], first, second func(T) bool) (int, int, error) {
	sizes, err := partition("Split3", ex, []iter.Range[T]{a, b, rest}, src, first, second)
	return sizes[0], sizes[1], err
}

// partition divides src into one more part than there are tests, and returns the parts' sizes. dsts is either one
// range, in which the parts follow each other, or one range for each part.
func partition[T any](
	name string, ex device.Executor, dsts []iter.Range[T], src iter.Range[T], tests ...func(T) bool,
) ([3]int, error) {
	in := ranges.Of(src)
	outs := make([]*ranges.View[T], len(dsts))
	call := ranges.Call{Src: ranges.Nodes{&in.Node}, Prefix: len(dsts) > 1}
	for i, dst := range dsts {
		outs[i] = ranges.Of(dst)
		call.Dst[i] = &outs[i].Node
	}
	for i, test := range tests {
		call.Operators[i] = test
	}
	inPlace := call.InPlace()
	sizes, err := ask(name, ex, call,
		func(p *plan.Plan) {
			p.Partition(call.Dst.All(), p.Snapshot(&in.Node, inPlace), call.Operators[:len(tests)])
		},
		func(s *cpu.Scratch) ([3]int, error) {
			if len(outs) == 1 {
				return cpu.Partition(s, outs[0], in, tests, inPlace)
			}
			return cpu.Split(outs, in, tests)
		})
	if err != nil {
		return sizes, err
	}
	for i, dst := range call.Dst.All() {
		if err := checkHolds(dst, sizes[i]); err != nil {
			return sizes, named(name, err)
		}
	}
	return sizes, nil
}
