package plan

import "github.com/warpvec/warpvec/internal/ranges"

var (
	partitionMergeKernel = kernelTemplate{"device/merge.cuh", template("PartitionMerge")}
	mergeKernel          = kernelTemplate{"device/merge.cuh", template("Merge")}
)

// Merge plans a stable merge of a and b into dst, which is as long as both together.
func (p *Plan) Merge(dst, a, b *ranges.Node, less ranges.Comparator) {
	p.suppose(&dst, &a, &b)
	n := dst.Len()
	if !p.admitToSort(n) {
		return
	}
	t := tileLauncher{Plan: p, less: comparator{Comparator: less}, out: dst, in: a, chained: b}
	shape, prepartitioned := p.tuneMerge(dst.Size(), n, t.less)
	t.reserveVirtualTiles(n, shape)

	length := shape.mergeCapacity(2)
	if length > 16*warpSize {
		length &^= warpSize - 1 // So that stores stay aligned.
	}
	tiles := divideUp(n, length)
	var partitions uint64
	if prepartitioned {
		partitions = t.findPartitions(partitionMergeKernel, tiles, length)
	}
	t.launchTiles(mergeKernel, shape, tiles, func(l *Launch) {
		l.constants(length, oneIf(prepartitioned))
		l.pointer("partitions", partitions)
	})
}

// findPartitions adds a PartitionMerge, or a kernel derived from it, and returns the partitions' address.
func (t *tileLauncher) findPartitions(kernel kernelTemplate, tiles, tileLength int) uint64 {
	count := tiles + 1
	partitions := t.reserve(count * twoWayPartitionBytes)
	lanes := t.partitionLanes(count)
	l := t.add(kernel)
	t.addInput(l)
	l.constants(tileLength, lanes)
	l.pointer("partitions", partitions)
	l.index("tiles", tiles)
	l.finish(divideUp(count*lanes, partitionThreads), block{threads: partitionThreads})
	return partitions
}
