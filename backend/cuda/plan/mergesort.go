package plan

import (
	"math/bits"

	"github.com/warpvec/warpvec/internal/ranges"
)

// The kernels of merge_sort.cuh, which explains how they fit together.
var (
	sortTilesKernel = kernelKind{"merge_sort.cuh", template("SortTiles")}
	findCutsKernel  = kernelKind{"merge_sort.cuh", template("FindCuts")}
	mergeManyKernel = kernelKind{"merge_sort.cuh", template("MergeMany")}
	mergeTwoKernel  = kernelKind{"merge_sort.cuh", template("MergeTwo")}
)

// MergeSort plans a stable sort of src into dst by the comparator f or, if that is nil, by cmp.Less.
func (p *Plan) MergeSort(dst, src *ranges.Node, less ranges.Comparator) {
	switch less := (comparator{Comparator: less}); {
	case !p.admitToSort(dst.Len()):
	case p.sortsByIndex(dst, src):
		p.sortByIndex(dst, src, less, p.sort)
	default:
		p.sort(dst, src, less, func() *ranges.Node { return p.scratchLike(dst) })
	}
}

// sorter plans one sort.
type sorter struct {
	tiler
	sortTuning
	n         int
	runLength int // Of the runs in `in`.
	cuts      uint64
	cutsRoom  int
}

// sort plans a sort. newSpare returns scratch of dst's length and element type.
func (p *Plan) sort(dst, src *ranges.Node, less comparator, newSpare func() *ranges.Node) {
	s := sorter{tiler: tiler{Plan: p, less: less, in: src}, sortTuning: p.tuneSort(src, less), n: src.Len()}
	s.runLength = s.sorting.slots()
	levels := bits.Len(uint(max(0, s.n-1) / s.runLength)) // How often the runs must double.
	passes := divideUp(levels, int(s.merge))
	relay := newRelay(dst, passes, newSpare)
	s.reserveVirtualTiles(s.n, s.sorting, s.merging)

	s.out = relay.before(passes)
	s.launchTiles(sortTilesKernel, s.sorting, divideUp(s.n, s.runLength), func(l *Launch) { l.words(s.n, s.runLength) })
	for ; passes > 0; passes-- {
		s.in, s.out = s.out, relay.before(passes-1)
		share := divideUp(levels, passes) // Spread evenly: two 8-way passes beat a 16-way and a 4-way.
		if pass := s.divide(1 << share); s.merge == manyWay {
			s.mergeMany(pass)
		} else {
			s.launchTiles(mergeTwoKernel, s.merging, pass.tiles, pass.addTo)
		}
		levels -= share
		s.runLength <<= share
	}
}

// pass is Pass in merge_sort.cuh.
type pass struct{ n, runLength, fanIn, tileLength, tilesPerGroup, tiles int }

func (p pass) addTo(l *Launch) {
	l.words(p.n, p.runLength, p.fanIn, p.tileLength, p.tilesPerGroup, p.tiles)
}

// divide cuts each group of fanIn runs into equal tiles.
func (s *sorter) divide(fanIn int) pass {
	capacity := (s.merging.threads - fanIn/2) * s.merging.items
	grain := 32 // So that stores stay aligned.
	if capacity < 16*grain {
		grain = 1
	}
	group := min(s.runLength*fanIn, s.n)
	length := roundUp(divideUp(group, divideUp(group, capacity/grain*grain)), grain)
	perGroup := divideUp(group, length)
	return pass{s.n, s.runLength, fanIn, length, perGroup, s.n/group*perGroup + divideUp(s.n%group, length)}
}

func (s *sorter) mergeMany(pass pass) {
	if count := pass.tiles * pass.fanIn; count > s.cutsRoom {
		s.cuts, s.cutsRoom = s.reserve(count*8), count
	}
	l := s.add(findCutsKernel)
	s.addInput(l)
	l.constants(pass.fanIn)
	pass.addTo(l)
	l.address(s.cuts)
	l.finish(divideUp(pass.tiles*pass.fanIn, findCutsThreads), block{threads: findCutsThreads})

	s.launchTiles(mergeManyKernel, s.merging, pass.tiles, func(l *Launch) {
		pass.addTo(l)
		l.address(s.cuts)
	})
}
