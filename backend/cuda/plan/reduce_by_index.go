package plan

import (
	"math"
	"math/bits"
	"reflect"

	"github.com/warpvec/warpvec/internal/radix"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/ops"
)

// The kernels of device/reduce_by_index.cuh, which explains how they fit together.
var (
	reducePartsKernel  = kernelTemplate{"device/reduce_by_index.cuh", template("ReduceParts")}
	combinePartsKernel = kernelTemplate{"device/reduce_by_index.cuh", template("CombineParts")}
	combineRunsKernel  = kernelTemplate{"device/reduce_by_index.cuh", template("CombineRuns")}
)

// indexReducer plans one ReduceByIndex.
type indexReducer struct {
	*Plan
	dst, rows *ranges.Node
	op        any
}

// ReduceByIndex plans combining values into the elements of dst that their indices name. rows is a Zip of the indices and
// the values, and narrowRow is the type of a Pair of a uint32 and a value.
func (p *Plan) ReduceByIndex(dst, rows *ranges.Node, narrowRow reflect.Type, op any) {
	p.suppose(&dst, &rows)
	if !p.canCombine(dst) {
		return
	}
	r := indexReducer{p, dst, rows, op}
	narrow := zipped(narrowRow, r.checkedIndices(reflect.TypeFor[uint32]()), rows.Children[1])
	t := p.largestTables(narrow.Size(), 0, dst.Size())
	indexBits := bits.Len(uint(dst.Len() - 1))
	groupBits := indexGroupBits(indexBits, t.groups)
	switch {
	case t.groups > 0 && dst.Len() <= t.groups:
		r.inTables(oneBucket(narrow), t, dst.Len())
	case t.groups == 0 || indexBits > min(32, groupBits+maxBucketBits) || p.fillTile(narrow.Size()).items == 0,
		dst.Len()/maxGroupsPerRow >= rows.Len():
		r.bySorting()
	default:
		r.inTables(splitter{Plan: p}.split(narrow, indexBits, groupBits), t, 1<<groupBits)
	}
}

// checkedIndices returns the indices as an integer type. Reading one that lies outside dst is a fault.
func (r indexReducer) checkedIndices(integer reflect.Type) *ranges.Node {
	return permuted(countingUp(integer, r.dst.Len()), r.rows.Children[0])
}

// inTables takes the largest tables, and the groups of each bucket.
func (r indexReducer) inTables(b bucketed, t tables, groups int) {
	s, shape := r.tableShares(b, groups), r.tableBlock(b.rows.Size())
	blocks := b.blocks(s)
	openers, mask, laneBits := blocks, groups-1, 0
	if b.count == 1 {
		openers, mask, laneBits = 1, math.MaxUint32, bits.Len(uint(min(blocks, warpSize)/2))
	}
	totalsEach := groups * totalBytes(r.dst.Size())
	goingOn, opening, opened := r.reserve(blocks*totalsEach), r.reserve(openers*totalsEach), r.reserve(blocks*indexBytes)
	addCutParts := func(l *Launch) {
		l.pointer("cut.going_on", goingOn)
		l.pointer("cut.opening", opening)
		l.pointer("cut.opened", opened)
	}

	l := r.addAccumulator(reducePartsKernel)
	l.rowReader(b.rows, tableRows(b.rows.Size()), adjacentRows)
	l.constants(r.tableBytes())
	l.buckets(b, s)
	l.totalsLayout(r.tablesFor(t, groups, partLength(b, s), shape.threads))
	l.index("group_mask", mask)
	addCutParts(l)
	l.finish(blocks, shape)
	if blocks <= 1 {
		return
	}

	blocksEach := divideUp(groups<<laneBits, combineThreads)
	l = r.addAccumulator(combinePartsKernel)
	l.element(r.dst.Element)
	l.buckets(b, s)
	l.index("groups", groups)
	l.index("lane_bits", laneBits)
	l.index("blocks_each", blocksEach)
	addCutParts(l)
	l.finish(openers*blocksEach, block{threads: combineThreads})
}

func (r indexReducer) bySorting() {
	n, most := r.rows.Len(), min(r.rows.Len(), r.dst.Len())
	keyType, equal := reflect.TypeFor[uint32](), any(ops.Equal[uint32])
	if uint64(r.dst.Len()) > math.MaxUint32 {
		keyType, equal = reflect.TypeFor[uint64](), ops.Equal[uint64]
	}
	keys, values := r.plainScratch(keyType, n), r.plainScratch(r.dst.Element, n)
	r.Transform(keys, nil, r.checkedIndices(keyType))
	r.Transform(values, nil, r.rows.Children[1])
	r.RadixSort(keys, values, radix.OrderOf(keyType, false))

	runKeys, sums := r.plainScratch(keyType, most), r.plainScratch(r.dst.Element, most)
	runs := r.plainScratch(reflect.TypeFor[int](), 1)
	r.AnswerInto(runs, func(p *Plan) { p.Runs(runKeys, sums, HeadFlags(keys, equal), values, r.op) })

	l := r.addAccumulator(combineRunsKernel)
	l.element(keyType)
	l.element(r.dst.Element)
	l.pointer("runs", runs.Region.Address())
	l.pointer("keys", runKeys.Region.Address())
	l.pointer("sums", sums.Region.Address())
	l.finish(divideUp(most, combineThreads), block{threads: combineThreads})
}

// addAccumulator starts a launch of a kernel that derives from Accumulator.
func (r indexReducer) addAccumulator(kernel kernelTemplate) *Launch {
	l := r.add(kernel)
	l.maxInlined = math.MaxInt // The tuning gives a lane fewer rows instead.
	l.output("dst", r.dst)
	l.input("old", r.dst)
	l.operator("f", r.op)
	l.faults()
	l.index("length", r.dst.Len())
	return l
}
