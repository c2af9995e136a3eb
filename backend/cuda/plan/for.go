package plan

import (
	"math"

	"github.com/warpvec/warpvec/internal/ranges"
)

var visitSegmentsTemplate = template("VisitSegments")

var forGridKernel = kernelTemplate{"device/for.cuh", template("ForGrid")}

// ForGrid plans a call of f for each point of a grid. extents has its width, its height and perhaps its depth.
func (p *Plan) ForGrid(f any, extents []int) {
	width, height, depth := extents[0], extents[1], 1
	if len(extents) == 3 {
		depth = extents[2]
	}
	if p.supposed != nil {
		width, height, depth = p.supposed.lengths[0], 1, 1
	}
	rows := p.gridRows(width * height * depth)
	strips := divideUp(height, rows)
	threads := width * strips * depth
	indexSize := 4
	if max(threads, height, p.force.TuneAsForLength) > math.MaxInt32 {
		indexSize = 8
	}

	l := p.add(forGridKernel)
	l.maxInlined = math.MaxInt // The kernel has one copy of it.
	l.operator("f", f)
	l.constants(len(extents), indexSize)
	l.faults()
	l.index("width", width)
	l.index("height", height)
	l.index("rows", rows)
	l.index("strips", strips)
	l.index("threads", threads)
	l.finish(divideUp(threads, gridThreads), block{threads: gridThreads})
}

// ForEachInSegments plans a call of f for each index between two adjacent offsets.
func (p *Plan) ForEachInSegments(offsets *ranges.Node, f any) {
	p.suppose(&offsets)
	segments := offsets.Len() - 1
	p.expand(expansion{
		header: "device/for.cuh", shape: p.tuneVisitSegments(), pieces: max(1, segments),
		expected: math.MaxInt / 2, limit: math.MaxInt,
		addJob: func(l *Launch) {
			l.begin("job", visitSegmentsTemplate)
			l.input("offsets", offsets)
			l.index("count", segments)
			l.operator("f", f)
			l.end()
		},
	})
	p.canFault = true // The offsets may be bad.
}
