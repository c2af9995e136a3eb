package plan

import (
	"math"
	"reflect"

	"github.com/warpvec/warpvec/internal/radix"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/ops"
)

var tableShapeTemplate = template("TableShape")

// The kernels of device/reduce_by_index.cuh, which explains how they fit together.
var (
	reduceInTablesKernel = kernelTemplate{"device/reduce_by_index.cuh", template("ReduceInTables")}
	combineTablesKernel  = kernelTemplate{"device/reduce_by_index.cuh", template("CombineTables")}
	combineRunsKernel    = kernelTemplate{"device/reduce_by_index.cuh", template("CombineRuns")}
)

// indexReducer plans one ReduceByIndex.
type indexReducer struct {
	*Plan
	dst, rows *ranges.Node
	mode      ranges.IndexMode
	op        any
}

// ReduceByIndex plans combining values into the elements of dst that their indices name. rows is a Zip of the indices and
// the values.
func (p *Plan) ReduceByIndex(dst, rows *ranges.Node, mode ranges.IndexMode, op any) {
	p.suppose(&dst, &rows)
	if !p.canCombine(dst) {
		return
	}
	p.canFault = true // An index may be out of range.
	r := indexReducer{p, dst, rows, mode, op}
	if shape, fits := p.tuneTables(dst.Element, dst.Len()); fits {
		r.inTables(shape)
	} else if mode == ranges.Accumulate { // In the other mode only Precompile supposes so many groups.
		r.bySorting()
	}
}

func (r indexReducer) inTables(shape tableShape) {
	var leaves vectorizedLeaves
	l := r.add(reduceInTablesKernel)
	l.maxInlined = math.MaxInt // The tuning gives a lane fewer rows instead.
	l.addRange("rows", r.rows, reading, &leaves)
	l.leafList(leaves.nodes, 0)
	l.leafData(leaves.nodes, 0)
	l.operator("f", r.op)
	l.element(r.dst.Element)
	items, rounds := tuneTableRows(l, leaves.nodes, r.rows)
	l.open(tableShapeTemplate)
	l.constants(shape.warps, shape.slotBits, oneIf(shape.perLane), items, rounds)
	l.close()
	l.constants(oneIf(r.mode == ranges.Group))
	l.faults()
	l.index("n", r.rows.Len())
	l.index("groups", r.dst.Len())
	blocks := r.tableBlocks(shape, r.rows.Len())
	totals := r.reserve(r.dst.Len() * blocks * totalBytes(r.dst.Size()))
	l.pointer("totals", totals)
	l.finish(blocks, block{threads: shape.warps * warpSize, sharedBytes: shape.sharedBytes})

	l = r.addAccumulator(combineTablesKernel)
	l.element(r.dst.Element)
	l.index("groups", r.dst.Len())
	l.index("blocks", blocks)
	l.pointer("totals", totals)
	l.finish(divideUp(r.dst.Len(), combineThreads/warpSize), block{threads: combineThreads})
}

func (r indexReducer) bySorting() {
	n, most := r.rows.Len(), min(r.rows.Len(), r.dst.Len())
	keyType, equal := reflect.TypeFor[uint32](), any(ops.Equal[uint32])
	if uint64(r.dst.Len()) > math.MaxUint32 {
		keyType, equal = reflect.TypeFor[uint64](), ops.Equal[uint64]
	}
	keys, values := r.plainScratch(keyType, n), r.plainScratch(r.dst.Element, n)
	r.Transform(keys, nil, permuted(countingUp(keyType, r.dst.Len()), r.rows.Children[0])) // This checks the indices.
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
	l.output("dst", r.dst)
	if r.mode == ranges.Accumulate {
		l.input("old", r.dst)
	} else {
		l.placeholder("old", absentTemplate)
	}
	l.operator("f", r.op)
	l.faults()
	return l
}
