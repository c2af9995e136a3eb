package algo

import (
	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// RunLengthEncode writes the first element and the length of each run of == elements, and returns the number of
// runs. Each NaN is a run of its own. A length that does not fit I fails the call with device.ErrTooLarge.
// Its output, aliasing and cost are as for [Select].
func RunLengthEncode[T comparable, I constraints.Integer](
	ex device.Executor, keys iter.Range[T], counts iter.Range[I], src iter.Range[T],
) (int, error) {
	out, lengths, in := ranges.Of(keys), ranges.Of(counts), ranges.Of(src)
	equal := ops.Equal[T]
	call := ranges.Call{Dst: ranges.Nodes{&out.Node, &lengths.Node}, Src: ranges.Nodes{&in.Node}}
	inPlace := call.InPlace()
	return askLength("RunLengthEncode", ex, call,
		func(p *plan.Plan) {
			p.Runs(&out.Node, &lengths.Node, plan.HeadFlags(p.Snapshot(&in.Node, inPlace), equal), nil, nil)
		},
		func(s *cpu.Scratch) (int, error) { return cpu.RunLengthEncode(s, out, lengths, in, equal, inPlace) })
}

// ReduceByKey writes the first key of each run, as [Unique] defines those, and the run's values combined by op,
// which must be associative. It returns the number of runs. There are as many values as keys.
// Its output, aliasing and cost are as for [Select]. See the package's notes on combining.
func ReduceByKey[K, V any](
	ex device.Executor, dstKeys iter.Range[K], dstValues iter.Range[V], keys iter.Range[K], values iter.Range[V],
	equal func(a, b K) bool, op func(a, b V) V,
) (int, error) {
	return reducingRuns(dstKeys, dstValues, keys, values, equal, op).length("ReduceByKey", ex)
}

// ReduceByKeyInto is [ReduceByKey] that writes the number of runs as [SelectInto] does.
func ReduceByKeyInto[K, V any](
	ex device.Executor, dstKeys iter.Range[K], dstValues iter.Range[V], count iter.Range[int],
	keys iter.Range[K], values iter.Range[V], equal func(a, b K) bool, op func(a, b V) V,
) error {
	return reducingRuns(dstKeys, dstValues, keys, values, equal, op).into("ReduceByKeyInto", ex, count)
}

func reducingRuns[K, V any](
	dstKeys iter.Range[K], dstValues iter.Range[V], keys iter.Range[K], values iter.Range[V],
	equal func(a, b K) bool, op func(a, b V) V,
) compaction {
	outKeys, outValues := ranges.Of(dstKeys), ranges.Of(dstValues)
	inKeys, inValues := ranges.Of(keys), ranges.Of(values)
	call := ranges.Call{
		Dst: ranges.Nodes{&outKeys.Node, &outValues.Node}, Src: ranges.Nodes{&inKeys.Node, &inValues.Node},
		Operators: [2]any{equal, op},
	}
	inPlace := call.InPlace()
	return compaction{
		call,
		func(p *plan.Plan) {
			heads := plan.HeadFlags(p.Snapshot(&inKeys.Node, inPlace), equal)
			p.Runs(&outKeys.Node, &outValues.Node, heads, p.Snapshot(&inValues.Node, inPlace), op)
		},
		func(s *cpu.Scratch) (int, error) {
			return cpu.ReduceByKey(s, outKeys, outValues, inKeys, inValues, equal, op, inPlace)
		},
	}
}
