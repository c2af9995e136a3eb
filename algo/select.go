package algo

import (
	"cmp"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// Select copies the elements for which keep is true to the start of dst, in order, and returns their number.
// See the package's notes on output of unknown length.
//
// A GPU makes one pass over memory, and the CPU takes a byte of scratch for each element. dst may be src itself, or a
// shorter or longer slice from the same start, at the cost of a scratch copy.
func Select[T any](ex device.Executor, dst, src iter.Range[T], keep func(T) bool) (int, error) {
	return compact("Select", ex, dst, src, keep, plan.MatchFlags,
		func(s *cpu.Scratch, in *ranges.View[T]) (cpu.Marks, error) { return cpu.Matches(s, in, keep) })
}

// SelectFlagged is [Select] for the elements whose flag is true. There are as many flags as elements.
func SelectFlagged[T any](ex device.Executor, dst, src iter.Range[T], flags iter.Range[bool]) (int, error) {
	out, in, keep := ranges.Of(dst), ranges.Of(src), ranges.Of(flags)
	call := ranges.Call{Dst: ranges.Nodes{&out.Node}, Src: ranges.Nodes{&in.Node, &keep.Node}}
	return askLength("SelectFlagged", ex, call,
		func(p *plan.Plan) {
			inPlace := call.InPlace()
			p.Select(nil, &out.Node, plan.GivenFlags(p.Snapshot(&keep.Node, inPlace)), p.Snapshot(&in.Node, inPlace))
		},
		func(s *cpu.Scratch) (int, error) {
			return gather(s, out, in, call.InPlace(), func(s *cpu.Scratch, _ *ranges.View[T]) (cpu.Marks, error) {
				return cpu.Flags(s, keep)
			})
		})
}

// Unique is [Select] for the first element of each run, as in slices.CompactFunc. A run goes on while
// equal(previous, current) is true of neighbours. To remove all repeats, sort first.
func Unique[T any](ex device.Executor, dst, src iter.Range[T], equal func(a, b T) bool) (int, error) {
	return compact("Unique", ex, dst, src, equal, plan.HeadFlags,
		func(s *cpu.Scratch, in *ranges.View[T]) (cpu.Marks, error) { return cpu.Heads(s, in, equal) })
}

// UniqueByKey is [Unique] of the keys that also copies the value beside each key that it keeps. There are as many
// values as keys.
func UniqueByKey[K, V any](
	ex device.Executor, dstKeys iter.Range[K], dstValues iter.Range[V], keys iter.Range[K], values iter.Range[V],
	equal func(a, b K) bool,
) (int, error) {
	r := newByKey(dstKeys, dstValues, keys, values, equal)
	return askLength("UniqueByKey", ex, r.call,
		func(p *plan.Plan) {
			heads, values := r.onGPU(p)
			p.Select(&r.dstKeys.Node, &r.dstValues.Node, heads, values)
		},
		func(s *cpu.Scratch) (int, error) {
			return r.onCPU(s, func(values *ranges.View[V], heads cpu.Marks) error {
				return cpu.Gather(r.dstValues, values, heads, 1)
			})
		})
}

// compact copies the elements that each backend's rule marks with the operator f.
func compact[T any](
	name string, ex device.Executor, dst, src iter.Range[T], f any,
	gpuRule func(*ranges.Node, any) plan.Flagging, cpuRule marker[T],
) (int, error) {
	out, in := ranges.Of(dst), ranges.Of(src)
	call := ranges.Call{Dst: ranges.Nodes{&out.Node}, Src: ranges.Nodes{&in.Node}, Operators: [2]any{f}}
	return askLength(name, ex, call,
		func(p *plan.Plan) { p.Select(&out.Node, nil, gpuRule(p.Snapshot(&in.Node, call.InPlace()), f), nil) },
		func(s *cpu.Scratch) (int, error) { return gather(s, out, in, call.InPlace(), cpuRule) })
}

// marker says which of a range's elements the CPU is to keep.
type marker[T any] = func(*cpu.Scratch, *ranges.View[T]) (cpu.Marks, error)

func gather[T any](s *cpu.Scratch, dst, src *ranges.View[T], inPlace bool, rule marker[T]) (int, error) {
	src, err := cpu.Snapshot(s, src, inPlace)
	if err != nil {
		return 0, err
	}
	marks, err := rule(s, src)
	if err != nil {
		return 0, err
	}
	return marks.Count(1), cpu.Gather(dst, src, marks, 1)
}

// byKey is a call that writes a key and a value for each run of keys.
type byKey[K, V any] struct {
	call              ranges.Call
	dstKeys, keys     *ranges.View[K]
	dstValues, values *ranges.View[V]
	equal             func(a, b K) bool
}

func newByKey[K, V any](
	dstKeys iter.Range[K], dstValues iter.Range[V], keys iter.Range[K], values iter.Range[V], equal func(a, b K) bool,
) *byKey[K, V] {
	r := &byKey[K, V]{
		dstKeys: ranges.Of(dstKeys), keys: ranges.Of(keys),
		dstValues: ranges.Of(dstValues), values: ranges.Of(values), equal: equal,
	}
	r.call = ranges.Call{
		Dst: ranges.Nodes{&r.dstKeys.Node, &r.dstValues.Node}, Src: ranges.Nodes{&r.keys.Node, &r.values.Node},
		Operators: [2]any{equal},
	}
	return r
}

func (r *byKey[K, V]) onGPU(p *plan.Plan) (heads plan.Flagging, values *ranges.Node) {
	inPlace := r.call.InPlace()
	return plan.HeadFlags(p.Snapshot(&r.keys.Node, inPlace), r.equal), p.Snapshot(&r.values.Node, inPlace)
}

// onCPU writes the values first, since only that may yet run out of memory.
func (r *byKey[K, V]) onCPU(
	s *cpu.Scratch, writeValues func(values *ranges.View[V], heads cpu.Marks) error,
) (int, error) {
	inPlace := r.call.InPlace()
	keys, keysErr := cpu.Snapshot(s, r.keys, inPlace)
	values, valuesErr := cpu.Snapshot(s, r.values, inPlace)
	if err := cmp.Or(keysErr, valuesErr); err != nil {
		return 0, err
	}
	heads, err := cpu.Heads(s, keys, r.equal)
	if err == nil {
		err = writeValues(values, heads)
	}
	if err != nil {
		return 0, err
	}
	return heads.Count(1), cpu.Gather(r.dstKeys, keys, heads, 1)
}
