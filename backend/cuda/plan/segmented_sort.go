package plan

import (
	"math/bits"

	"github.com/warpvec/warpvec/internal/ranges"
)

var segmentMapTemplate = template("SegmentMap")

// The kernels of device/segmented_sort.cuh, which explains how they fit together.
var (
	mapSegmentsKernel       = kernelTemplate{"device/segment_map.cuh", template("MapSegments")}
	sortSegmentTilesKernel  = kernelTemplate{"device/segmented_sort.cuh", template("SortSegmentTiles")}
	partitionSegmentsKernel = kernelTemplate{"device/segmented_sort.cuh", template("PartitionSegments")}
	mergeSegmentsKernel     = kernelTemplate{"device/segmented_sort.cuh", template("MergeSegments")}
)

// SegmentedSort plans a stable sort of each segment of keys, in place.
func (p *Plan) SegmentedSort(keys, offsets *ranges.Node, less ranges.Comparator) {
	p.suppose(&keys, &offsets)
	if !p.admitToSort(max(keys.Len(), offsets.Len())) {
		return
	}
	direct := comparator{Comparator: less}
	if !p.sortsByIndex(keys, keys) {
		p.sortSegments(keys, offsets, direct, func() *ranges.Node { return p.scratchLike(keys) })
		return
	}
	p.sortByIndex(keys, keys, direct, func(order, indices *ranges.Node, less comparator, newSpare func() *ranges.Node) {
		p.Transform(order, nil, indices) // Elements outside the segments need their indices too.
		p.sortSegments(order, offsets, less, newSpare)
	})
}

func (p *Plan) sortSegments(keys, offsets *ranges.Node, less comparator, newSpare func() *ranges.Node) {
	n := keys.Len()
	m := p.mapSegments(offsets, n, p.tuneSegmentedSort(keys, less))
	runs := divideUp(n, m.runLength())
	passes := divideUp(bits.Len(uint(max(0, runs-1))), int(m.merge))
	buffers := newPingPong(keys, passes, newSpare)
	t := tileLauncher{Plan: p, less: less, in: keys, out: keys}
	t.reserveVirtualTiles(n, m.sorting)

	t.launchTiles(sortSegmentTilesKernel, m.sorting, m.tiles, func(l *Launch) {
		m.addTo(l, "map")
		l.output("odd", buffers.pair[1])
		l.output("even", buffers.pair[0])
	})

	fanIn := 1 << m.merge
	blocks := min(2*runs, m.passBlocks)
	if m.merging.virtual {
		blocks = min(blocks, t.wave)
	}
	var partitions uint64
	if m.prepartitioned && passes > 0 {
		partitions = p.reserve(runs * fanIn * indexBytes)
	}
	for later := passes - 1; later >= 0; later-- {
		t.in, t.out = buffers.before(later+1), buffers.before(later)
		addPass := func(l *Launch) {
			m.addTo(l, "pass.map")
			l.index("pass.later", later)
			l.pointer("partitions", partitions)
		}
		if m.prepartitioned {
			l := p.add(partitionSegmentsKernel)
			t.addInput(l)
			addPass(l)
			l.finish(divideUp(runs*fanIn, partitionThreads), block{threads: partitionThreads})
		}
		t.launchTiles(mergeSegmentsKernel, m.merging, blocks, func(l *Launch) {
			addPass(l)
			l.constants(oneIf(m.prepartitioned))
		})
	}
}

// segmentMap is SegmentMap in device/segment_map.cuh.
type segmentMap struct {
	segmentedSortTuning
	tiles   int
	address uint64
}

// headsOffset returns where the head flags start. The map's memory holds its summary, a segment for each border and
// one more, and then those flags.
func (m segmentMap) headsOffset() int { return segmentSummaryBytes + (m.tiles+1)*segmentBytes }

func (m segmentMap) addTo(l *Launch, name string) {
	l.begin(name, segmentMapTemplate)
	l.constants(m.pitch, m.slack(), int(m.merge))
	l.pointer("summary", m.address)
	l.pointer("straddling", m.address+segmentSummaryBytes)
	l.pointer("heads", m.address+uint64(m.headsOffset()))
	l.index("tiles", m.tiles)
	l.end()
}

func (p *Plan) mapSegments(offsets *ranges.Node, n int, tuning segmentedSortTuning) segmentMap {
	m := segmentMap{segmentedSortTuning: tuning, tiles: divideUp(n, tuning.pitch)}
	headWords := n/32 + 2 // A tile reads one word past its last element's.
	size := m.headsOffset() + 4*headWords
	blocks := divideUp(offsets.Len(), mapSegmentsThreads)
	dirtyChunks := 0
	if blocks == 1 && size <= maxMapClearedByOneBlock {
		m.address = p.reserve(size)
		dirtyChunks = divideUp(size, chunk)
	} else {
		m.address = p.zeroed(size)
	}

	l := p.add(mapSegmentsKernel)
	l.input("offsets", offsets)
	m.addTo(l, "map")
	l.index("segments", offsets.Len()-1)
	l.index("n", n)
	l.index("dirty_chunks", dirtyChunks)
	l.faults()
	l.finish(blocks, block{threads: mapSegmentsThreads})
	return m
}
