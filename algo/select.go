package algo

import (
	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// Select copies the elements for which keep is true to the start of dst, in order, and returns their number.
// See the package's notes on output of unknown length.
//
// It makes one pass over memory. dst may be src itself, or a shorter or longer slice from the same start, which on a GPU
// costs a scratch copy. The CPU refuses a src of more than 2^44 elements, with device.ErrTooLarge.
func Select[T any](ex device.Executor, dst, src iter.Range[T], keep func(T) bool) (int, error) {
	return selecting(dst, src, keep).length("Select", ex)
}

// SelectInto is [Select] that does not wait. It writes the number of results to the one element of count. A dst that is
// too short for them is no error here.
func SelectInto[T any](ex device.Executor, dst iter.Range[T], count iter.Range[int], src iter.Range[T], keep func(T) bool) error {
	return selecting(dst, src, keep).into("SelectInto", ex, count)
}

func selecting[T any](dst, src iter.Range[T], keep func(T) bool) compaction {
	out, in := ranges.Of(dst), ranges.Of(src)
	call := ranges.Call{Dst: ranges.Nodes{&out.Node}, Src: ranges.Nodes{&in.Node}, Operators: [2]any{keep}}
	inPlace := call.InPlace()
	return compaction{
		call,
		func(p *plan.Plan) {
			p.Select(&out.Node, nil, plan.MatchFlags(p.Snapshot(&in.Node, inPlace), keep), nil)
		},
		func(*cpu.Scratch) (int, error) { return cpu.Select(out, in, keep) },
	}
}

// SelectFlagged is [Select] for the elements whose flag is true. There are as many flags as elements.
func SelectFlagged[T any](ex device.Executor, dst, src iter.Range[T], flags iter.Range[bool]) (int, error) {
	out, in, keep := ranges.Of(dst), ranges.Of(src), ranges.Of(flags)
	call := ranges.Call{Dst: ranges.Nodes{&out.Node}, Src: ranges.Nodes{&in.Node, &keep.Node}}
	inPlace := call.InPlace()
	return askLength("SelectFlagged", ex, call,
		func(p *plan.Plan) {
			p.Select(nil, &out.Node, plan.GivenFlags(p.Snapshot(&keep.Node, inPlace)), p.Snapshot(&in.Node, inPlace))
		},
		func(*cpu.Scratch) (int, error) { return cpu.SelectFlagged(out, in, keep) })
}

// Unique is [Select] for the first element of each run, as in slices.CompactFunc. A run goes on while
// equal(previous, current) is true of neighbours. To remove all repeats, sort first.
func Unique[T any](ex device.Executor, dst, src iter.Range[T], equal func(a, b T) bool) (int, error) {
	return keepingHeads(dst, src, equal).length("Unique", ex)
}

// UniqueInto is [Unique] that writes the number of results as [SelectInto] does.
func UniqueInto[T any](
	ex device.Executor, dst iter.Range[T], count iter.Range[int], src iter.Range[T], equal func(a, b T) bool,
) error {
	return keepingHeads(dst, src, equal).into("UniqueInto", ex, count)
}

func keepingHeads[T any](dst, src iter.Range[T], equal func(a, b T) bool) compaction {
	out, in := ranges.Of(dst), ranges.Of(src)
	call := ranges.Call{Dst: ranges.Nodes{&out.Node}, Src: ranges.Nodes{&in.Node}, Operators: [2]any{equal}}
	inPlace := call.InPlace()
	return compaction{
		call,
		func(p *plan.Plan) {
			p.Select(&out.Node, nil, plan.HeadFlags(p.Snapshot(&in.Node, inPlace), equal), nil)
		},
		func(s *cpu.Scratch) (int, error) { return cpu.Unique(s, out, in, equal, inPlace) },
	}
}

// UniqueByKey is [Unique] of the keys that also copies the value beside each key that it keeps. There are as many
// values as keys.
func UniqueByKey[K, V any](
	ex device.Executor, dstKeys iter.Range[K], dstValues iter.Range[V], keys iter.Range[K], values iter.Range[V],
	equal func(a, b K) bool,
) (int, error) {
	outKeys, outValues := ranges.Of(dstKeys), ranges.Of(dstValues)
	inKeys, inValues := ranges.Of(keys), ranges.Of(values)
	call := ranges.Call{
		Dst: ranges.Nodes{&outKeys.Node, &outValues.Node}, Src: ranges.Nodes{&inKeys.Node, &inValues.Node},
		Operators: [2]any{equal},
	}
	inPlace := call.InPlace()
	return askLength("UniqueByKey", ex, call,
		func(p *plan.Plan) {
			heads := plan.HeadFlags(p.Snapshot(&inKeys.Node, inPlace), equal)
			p.Select(&outKeys.Node, &outValues.Node, heads, p.Snapshot(&inValues.Node, inPlace))
		},
		func(s *cpu.Scratch) (int, error) {
			return cpu.UniqueByKey(s, outKeys, outValues, inKeys, inValues, equal, inPlace)
		})
}
