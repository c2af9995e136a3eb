package plan

import (
	"math/bits"

	"github.com/warpvec/warpvec/internal/ranges"
)

var segmentMapTemplate = template("SegmentMap")

// The kernels of segmented_sort.cuh, which explains how they fit together.
var (
	mapSegmentsKernel      = kernelKind{"segment_map.cuh", template("MapSegments")}
	sortSegmentTilesKernel = kernelKind{"segmented_sort.cuh", template("SortSegmentTiles")}
	cutSegmentsKernel      = kernelKind{"segmented_sort.cuh", template("CutSegments")}
	mergeSegmentsKernel    = kernelKind{"segmented_sort.cuh", template("MergeSegments")}
)

// SegmentedSort plans a stable sort of each segment of keys by the comparator f or, if that is nil, by cmp.Less.
func (p *Plan) SegmentedSort(keys, offsets *ranges.Node, less ranges.Comparator) {
	switch less := (comparator{Comparator: less}); {
	case !p.admitToSort(max(keys.Len(), offsets.Len())):
	case p.sortsByIndex(keys, keys):
		p.sortByIndex(keys, keys, less, func(order, indices *ranges.Node, less comparator, newSpare func() *ranges.Node) {
			p.Transform(order, nil, indices) // Those outside the segments need theirs too.
			p.sortSegments(order, offsets, less, newSpare)
		})
	default:
		p.sortSegments(keys, offsets, less, func() *ranges.Node { return p.scratchLike(keys) })
	}
}

func (p *Plan) sortSegments(keys, offsets *ranges.Node, less comparator, newSpare func() *ranges.Node) {
	n, tuning := keys.Len(), p.tuneSegmentedSort(keys, less)
	m := p.mapSegments(offsets, n, tuning)
	runs := divideUp(n, m.runLength())
	passes := divideUp(bits.Len(uint(max(0, runs-1))), int(m.merge))
	relay := newRelay(keys, passes, newSpare)
	t := tiler{Plan: p, less: less, in: keys, out: keys}
	t.reserveVirtualTiles(n, m.sorting)

	t.launchTiles(sortSegmentTilesKernel, m.sorting, m.tiles, func(l *Launch) {
		m.addTo(l)
		l.nest(relay.sides[1], writing, nil)
		l.nest(relay.sides[0], writing, nil)
	})

	fanIn, blocks, cuts := 1<<m.merge, min(2*runs, m.passBlocks), uint64(0)
	if m.merging.virtual {
		blocks = min(blocks, t.wave)
	}
	if m.precut && passes > 0 {
		cuts = p.reserve(runs * fanIn * 8)
	}
	for later := passes - 1; later >= 0; later-- {
		t.in, t.out = relay.before(later+1), relay.before(later)
		addPass := func(l *Launch) {
			m.addTo(l)
			l.words(later)
			l.address(cuts)
		}
		if m.precut {
			l := p.add(cutSegmentsKernel)
			t.addInput(l)
			addPass(l)
			l.finish(divideUp(runs*fanIn, findCutsThreads), block{threads: findCutsThreads})
		}
		t.launchTiles(mergeSegmentsKernel, m.merging, blocks, func(l *Launch) {
			addPass(l)
			l.constants(oneIf(m.precut))
		})
	}
}

// segmentMap is SegmentMap in segment_map.cuh.
type segmentMap struct {
	segmentedSortTuning
	tiles   int
	address uint64
}

const segmentSummarySize, segmentSize = 32, 16

func (m segmentMap) headsOffset() int { return segmentSummarySize + (m.tiles+1)*segmentSize }

func (m segmentMap) addTo(l *Launch) {
	l.open(segmentMapTemplate)
	l.constants(m.pitch, m.slack(), int(m.merge))
	l.close()
	for _, offset := range [...]int{0, segmentSummarySize, m.headsOffset()} {
		l.address(m.address + uint64(offset))
	}
	l.words(m.tiles)
}

func (p *Plan) mapSegments(offsets *ranges.Node, n int, tuning segmentedSortTuning) segmentMap {
	m := segmentMap{segmentedSortTuning: tuning, tiles: divideUp(n, tuning.pitch)}
	size, blocks, dirtyChunks := m.headsOffset()+(n/32+2)*4, divideUp(offsets.Len(), mapSegmentsThreads), 0
	if blocks == 1 && size <= maxMapClearedByOneBlock {
		m.address, dirtyChunks = p.reserve(size), divideUp(size, chunk)
	} else {
		m.address = p.zeroed(size)
	}

	l := p.add(mapSegmentsKernel)
	l.nest(offsets, reading, nil)
	m.addTo(l)
	l.words(offsets.Len()-1, n, dirtyChunks)
	l.address(p.faults)
	l.finish(blocks, block{threads: mapSegmentsThreads})
	return m
}
