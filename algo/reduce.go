package algo

import (
	"fmt"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// Reduce returns init and all of src, in that order, combined by op, which must be associative. For an empty src
// that is init. It reads src once, and waits. See the package's notes on combining.
func Reduce[T any](ex device.Executor, src iter.Range[T], init T, op func(a, b T) T) (T, error) {
	return reduction[T]{src: ranges.Of(src), init: &init, op: op}.value("Reduce", ex)
}

// ReduceInto is [Reduce] that does not wait. It writes the result to dst, which has one element and may not
// overlap src.
func ReduceInto[T any](ex device.Executor, dst, src iter.Range[T], init T, op func(a, b T) T) error {
	return reduction[T]{src: ranges.Of(src), init: &init, op: op}.into("ReduceInto", ex, dst)
}

// Count returns the number of elements for which match is true. It reads src once, and waits.
func Count[T any](ex device.Executor, src iter.Range[T], match func(T) bool) (int, error) {
	return counting(src, match).value("Count", ex)
}

// CountInto is [Count] that writes its result as [ReduceInto] does.
func CountInto[T any](ex device.Executor, dst iter.Range[int], src iter.Range[T], match func(T) bool) error {
	return counting(src, match).into("CountInto", ex, dst)
}

// ArgMin returns the index of the first of the least elements by less, a strict weak order, or -1 if src is empty.
// With ops.Less a NaN is least. It reads src once, and waits.
func ArgMin[T any](ex device.Executor, src iter.Range[T], less func(a, b T) bool) (int, error) {
	best, err := choosing(src, less, false).value("ArgMin", ex)
	return best.Second, err
}

// ArgMax is [ArgMin] for the first of the greatest elements.
func ArgMax[T any](ex device.Executor, src iter.Range[T], less func(a, b T) bool) (int, error) {
	best, err := choosing(src, less, true).value("ArgMax", ex)
	return best.Second, err
}

// ArgMinInto is [ArgMin] that writes its result as [ReduceInto] does.
func ArgMinInto[T any](ex device.Executor, dst iter.Range[int], src iter.Range[T], less func(a, b T) bool) error {
	return choosing(src, less, false).into("ArgMinInto", ex, indexInto[T](dst))
}

// ArgMaxInto is [ArgMax] that writes its result as [ReduceInto] does.
func ArgMaxInto[T any](ex device.Executor, dst iter.Range[int], src iter.Range[T], less func(a, b T) bool) error {
	return choosing(src, less, true).into("ArgMaxInto", ex, indexInto[T](dst))
}

// SegmentedReduce sets dst[i] to the [Reduce] of segment i of src, so there is one more offset than dst has
// elements. dst may overlap neither. Its cost follows the number of elements and of segments, however uneven those are.
func SegmentedReduce[T any, I constraints.Integer](
	ex device.Executor, dst, src iter.Range[T], offsets iter.Range[I], init T, op func(a, b T) T,
) error {
	out, in, bounds := ranges.Of(dst), ranges.Of(src), ranges.Of(offsets)
	call := ranges.Call{Dst: ranges.Nodes{&out.Node}, NoAlias: ranges.Nodes{&in.Node, &bounds.Node}, Operators: [2]any{op}}
	if bounds.Len()-1 != out.Len() {
		call.Refusal = fmt.Errorf("%w: there are %d offsets for %d results, and there must be one more",
			errs.Length, bounds.Len(), out.Len())
	}
	return run("SegmentedReduce", ex, call,
		func(p *plan.Plan) { p.SegmentedReduce(&out.Node, &in.Node, &bounds.Node, foldOf(&init, op)) },
		func(s *cpu.Scratch) error { return cpu.SegmentedReduce(s, out, in, bounds, init, op) })
}

// reduction is the arguments of a Reduce.
type reduction[T any] struct {
	src  *ranges.View[T]
	init *T
	op   func(a, b T) T

	initOnlyIfEmpty bool              // Whether init is only the result for no elements.
	shortcut        func() (T, error) // If it is set, the CPU finds the result by this, with fewer calls for each element.
}

func (r reduction[T]) onGPU(p *plan.Plan, dst *ranges.Node) {
	fold := foldOf(r.init, r.op)
	fold.InitOnlyIfEmpty = r.initOnlyIfEmpty
	p.Reduce(dst, &r.src.Node, fold)
}

func (r reduction[T]) onCPU(*cpu.Scratch) (T, error) {
	if r.shortcut != nil {
		return r.shortcut()
	}
	return cpu.Reduce(r.src, r.init, r.op)
}

// value runs the reduction, waits, and returns its result.
func (r reduction[T]) value(name string, ex device.Executor) (T, error) {
	call := ranges.Call{NoAlias: ranges.Nodes{&r.src.Node}, Operators: [2]any{r.op}, Refusal: r.src.Unstorable}
	return ask(name, ex, call,
		func(p *plan.Plan) { r.onGPU(p, p.Answer(r.src.Element)) },
		r.onCPU)
}

// into runs the reduction, which writes its result to the one element of dst.
func (r reduction[T]) into(name string, ex device.Executor, dst iter.Range[T]) error {
	out := ranges.Of(dst)
	call := ranges.Call{Dst: ranges.Nodes{&out.Node}, NoAlias: ranges.Nodes{&r.src.Node}, Operators: [2]any{r.op}}
	if out.Len() != 1 {
		call.Refusal = fmt.Errorf("%w: the destination has %d elements, and there is one result", errs.Length, out.Len())
	}
	return run(name, ex, call,
		func(p *plan.Plan) { r.onGPU(p, &out.Node) },
		func(s *cpu.Scratch) error {
			result, err := r.onCPU(s)
			if err != nil {
				return err
			}
			return cpu.Fill(out, result)
		})
}

// counting returns the reduction that adds 1 for each element that matches.
func counting[T any](src iter.Range[T], match func(T) bool) reduction[int] {
	return reduction[int]{
		src: ranges.Of(iter.Map(iter.Map(src, match), oneIf)), init: new(int), op: ops.Plus[int],
		shortcut: func() (int, error) { return cpu.Count(ranges.Of(src), match) },
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// choosing returns the reduction behind ArgMin and ArgMax. It pairs each element with its index, and combines two pairs
// by keeping the better. An empty src gives the index -1. Only the index of the result is to be used.
func choosing[T any](src iter.Range[T], less func(a, b T) bool, greatest bool) reduction[iter.Pair[T, int]] {
	choose := lesser[T]
	if greatest {
		choose = greater[T]
	}
	in := ranges.Of(src)
	indexed := ranges.Of(iter.Zip(in, ranges.Count(memory.Whole(in.Len()))))
	indexed.Refuse(ranges.CheckOperator(less))
	none := &iter.Pair[T, int]{Second: -1}
	return reduction[iter.Pair[T, int]]{
		src: indexed, init: none, op: ops.Bind2(less, choose), initOnlyIfEmpty: true,
		shortcut: func() (best iter.Pair[T, int], err error) {
			best.Second, err = cpu.ArgBest(in, less, greatest)
			return best, err
		},
	}
}

// lesser returns a on a tie, as greater does, so that the first of equal elements wins.
func lesser[T any](less func(a, b T) bool, a, b iter.Pair[T, int]) iter.Pair[T, int] {
	if less(b.First, a.First) {
		return b
	}
	return a
}

func greater[T any](less func(a, b T) bool, a, b iter.Pair[T, int]) iter.Pair[T, int] {
	if less(a.First, b.First) {
		return b
	}
	return a
}

// indexInto returns a range that takes pairs of an element and its index, and stores only the indices in dst.
func indexInto[T any](dst iter.Range[int]) iter.Range[iter.Pair[T, int]] {
	return iter.MapOutput(dst, indexOf[T])
}

func indexOf[T any](indexed iter.Pair[T, int]) int { return indexed.Second }
