package plan

import (
	"math"
	"reflect"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func isOdd(x int32) bool       { return x&1 == 1 }
func laterWide(_, b wide) wide { return b }
func sameHuge(a, b huge) bool  { return a.Words[0] == b.Words[0] }

func byIndex[V any](n, groups int, op func(a, b V) V) func(*Plan) {
	rows := iter.Zip(iter.PermuteOr(vector[int32](9), vector[int8](n), 0), vector[V](n))
	return func(p *Plan) {
		p.ReduceByIndex(node(vector[V](groups)), node(rows), reflect.TypeFor[iter.Pair[uint32, V]](), op)
	}
}

func grouping[K comparable, V any](n, most int, hash func(K) uint64, op func(a, b V) V) func(*Plan) {
	rows := node(iter.Zip(vector[K](n), vector[V](n)))
	return func(p *Plan) { p.Group(rows, rows, rows, most, Grouping{hash, ops.Equal[K], op}) }
}

func passCases() []compileCase {
	const n = 1 << 24
	ints, wides, huges := node(vector[int32](n)), node(vector[wide](n)), node(vector[huge](n))
	odds := node(vector[[37]byte](n))
	backwards, offsets := node(iter.Reverse(vector[int32](n))), node(vector[uint32](n+1))
	sum := Fold{Init: node(iter.Constant[int32](0, 1)), Operator: ops.Plus[int32]}
	heads := HeadFlags(ints, ops.Equal[int32])
	var tuned force.Paths
	loads := force.Paths{LoadMethod: force.Loads}
	return []compileCase{
		{"reduce", tuned, func(p *Plan) { p.Reduce(p.Answer(ints.Element), ints, sum) }, "Reduce", ""},
		{"segmented reduce", tuned, func(p *Plan) { p.SegmentedReduce(ints, ints, offsets, sum) },
			"FindCoordinates ReduceSegments", "ReduceSegments"},
		{"wide segments", tuned, func(p *Plan) {
			p.SegmentedReduce(wides, wides, offsets, Fold{Init: node(iter.Constant(wide{}, 1)), Operator: laterWide})
		}, "CompleteSegments FillEmptySegments FoldSegments FoldShares", ""},
		{"short segments", force.Paths{Method: blockwise}, func(p *Plan) { p.SegmentedReduce(ints, ints, offsets, sum) },
			"ReduceWholeSegments", ""},
		{"wide reduce of a map", tuned, func(p *Plan) { // NVRTC 12.0 crashes on this one if it is told of alignment.
			spread := node(iter.Map(vector[[3]uint32](n), func(x [3]uint32) [24]uint32 { return [24]uint32{x[0]} }))
			first := Fold{Init: node(iter.Constant([24]uint32{}, 1)), Operator: func(a, _ [24]uint32) [24]uint32 { return a }}
			p.Reduce(p.Answer(spread.Element), spread, first)
		}, "FoldShares", ""},
		{"segmented scan", tuned, func(p *Plan) { p.SegmentedScan(ints, ints, offsets, sum) }, "FindCoordinates ScanSegments", "ScanSegments"},
		{"wide segmented scan", tuned, func(p *Plan) { p.SegmentedScan(wides, wides, offsets, Fold{Operator: laterWide}) },
			"FillEmptySegments FoldShares", ""},
		{"few groups", tuned, byIndex(n, 4, ops.Plus[float32]), "CombineParts ReduceParts", ""},
		{"many groups", loads, byIndex(n, n, ops.Plus[int8]), "CombineParts CountBuckets FillBuckets ReduceParts Scan", ""},
		{"sparse groups", loads, byIndex(999, n, ops.Plus[float32]), "CombineRuns Runs SortOneTile Transform", ""},
		{"few keys", loads, grouping(n, 9, func(k [3]byte) uint64 { return uint64(k[0]) }, func(_, b [32]uint32) [32]uint32 { return b }),
			"GroupParts Transform", ""},
		{"many keys", loads, grouping(n, n, math.Float64bits, ops.Plus[int32]), "CountBuckets FillBuckets GroupParts Scan Transform", ""},
		{"find", tuned, func(p *Plan) { p.Find(node(iter.Map(vector[int32](n), isOdd))) }, "Find", ""},
		{"scan", tuned, func(p *Plan) { p.Scan(ints, ints, Flagging{}, sum) }, "Scan", "Scan"},
		{"wide scan by key", tuned, func(p *Plan) { p.Scan(wides, wides, heads, Fold{Operator: laterWide}) }, "FoldShares", ""},
		{"odd run totals", tuned, func(p *Plan) { p.Runs(ints, odds, heads, odds, func(_, b [37]byte) [37]byte { return b }) }, "FoldShares", ""},
		{"wide scan in one pass", tuned, func(p *Plan) {
			records := node(vector[[21]byte](n))
			p.Scan(records, records, Flagging{}, Fold{Operator: func(_, b [21]byte) [21]byte { return b }})
		}, "Scan", "Scan"},
		{"select", tuned, func(p *Plan) { p.Select(nil, ints, GivenFlags(node(vector[bool](n))), ints) }, "Select", "Select"},
		{"huge unique", tuned, func(p *Plan) { p.Select(huges, backwards, HeadFlags(huges, sameHuge), backwards) }, "Select", ""},
		{"partition", tuned, func(p *Plan) { p.Partition([]*ranges.Node{ints}, ints, []any{isOdd, isOdd}) }, "Split", "Split"},
		{"split", tuned, func(p *Plan) { p.Partition([]*ranges.Node{ints, ints}, ints, []any{isOdd}) }, "Split", "Split"},
		{"run lengths", tuned, func(p *Plan) { p.Runs(ints, ints, heads, nil, nil) }, "Runs", "Runs"},
		{"run totals", tuned, func(p *Plan) { p.Runs(ints, ints, heads, ints, sum.Operator) }, "Runs", "Runs"},
	}
}
