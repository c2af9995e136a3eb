package plan

import (
	"math/bits"

	"github.com/warpvec/warpvec/internal/ranges"
)

// The kernels of device/merge_sort.cuh, which explains how they fit together.
var (
	sortTilesKernel      = kernelTemplate{"device/merge_sort.cuh", template("SortTiles")}
	findPartitionsKernel = kernelTemplate{"device/merge_sort.cuh", template("FindPartitions")}
	mergeManyKernel      = kernelTemplate{"device/merge_sort.cuh", template("MergeMany")}
	mergeTwoKernel       = kernelTemplate{"device/merge_sort.cuh", template("MergeTwo")}
)

// MergeSort plans a stable sort of src into dst.
func (p *Plan) MergeSort(dst, src *ranges.Node, less ranges.Comparator) {
	p.suppose(&dst, &src)
	if !p.admitToSort(dst.Len()) {
		return
	}
	if keys, t := p.tuneKeySort(dst, less); keys != nil {
		p.sortByKeys(dst, src, less, keys, t)
	} else {
		p.mergeSort(dst, src, less)
	}
}

// mergeSort is MergeSort that merges, whatever the comparator is.
func (p *Plan) mergeSort(dst, src *ranges.Node, less ranges.Comparator) {
	direct := comparator{Comparator: less}
	if p.sortsByIndex(dst, src) {
		p.sortByIndex(dst, src, direct, p.sort)
	} else {
		p.sort(dst, src, direct, func() *ranges.Node { return p.scratchLike(dst) })
	}
}

// sorter plans one sort.
type sorter struct {
	tileLauncher
	sortTuning
	n              int
	runLength      int    // The length of the sorted runs in `in`.
	partitions     uint64 // Scratch that the passes share.
	partitionsRoom int    // How many counts that holds.
}

// sort is the sortFunc that moves the elements themselves.
func (p *Plan) sort(dst, src *ranges.Node, less comparator, newSpare func() *ranges.Node) {
	s := sorter{tileLauncher: tileLauncher{Plan: p, less: less, in: src}, sortTuning: p.tuneSort(src, less), n: src.Len()}
	s.runLength = s.sorting.length()
	levels := bits.Len(uint(max(0, s.n-1) / s.runLength)) // How often the runs must double.
	passes := divideUp(levels, int(s.merge))
	buffers := newPingPong(dst, passes, newSpare)
	s.reserveVirtualTiles(s.n, s.sorting, s.merging)

	s.out = buffers.before(passes)
	s.sortTiles(s.sorting, s.runLength)
	for ; passes > 0; passes-- {
		s.in, s.out = s.out, buffers.before(passes-1)
		share := divideUp(levels, passes) // Spread the levels evenly: two 8-way passes beat a 16-way and a 4-way.
		pass := s.divide(1 << share)
		if s.merge == multiway {
			s.mergeMany(pass)
		} else {
			s.launchTiles(mergeTwoKernel, s.merging, pass.tiles, pass.addTo)
		}
		levels -= share
		s.runLength <<= share
	}
}

// sortTiles adds a launch that sorts each tile of `in`, and writes its first `kept` elements to `out`.
func (t *tileLauncher) sortTiles(shape tileShape, kept int) {
	n := t.in.Len()
	t.launchTiles(sortTilesKernel, shape, divideUp(n, shape.length()), func(l *Launch) {
		l.index("n", n)
		l.index("kept", kept)
	})
}

// mergePass is MergePass in device/merge_sort.cuh.
type mergePass struct{ n, runLength, fanIn, tileLength, tilesPerGroup, tiles int }

func (p mergePass) addTo(l *Launch) {
	l.enter("pass")
	l.index("n", p.n)
	l.index("run_length", p.runLength)
	l.index("fan_in", p.fanIn)
	l.index("tile_length", p.tileLength)
	l.index("tiles_per_group", p.tilesPerGroup)
	l.index("tiles", p.tiles)
	l.leave()
}

// divide returns the pass that merges groups of fanIn runs. It divides each group into tiles of equal length.
func (s *sorter) divide(fanIn int) mergePass {
	capacity := s.merging.mergeCapacity(fanIn)
	grain := warpSize // So that stores stay aligned.
	if capacity < 16*grain {
		grain = 1
	}
	group := min(s.runLength*fanIn, s.n)
	length := roundUp(divideUp(group, divideUp(group, capacity/grain*grain)), grain)
	perGroup := divideUp(group, length)
	tiles := s.n/group*perGroup + divideUp(s.n%group, length)
	return mergePass{s.n, s.runLength, fanIn, length, perGroup, tiles}
}

func (s *sorter) mergeMany(pass mergePass) {
	if count := pass.tiles * pass.fanIn; count > s.partitionsRoom {
		s.partitions = s.reserve(count * indexBytes)
		s.partitionsRoom = count
	}
	l := s.add(findPartitionsKernel)
	s.addInput(l)
	l.constants(pass.fanIn)
	pass.addTo(l)
	l.pointer("partitions", s.partitions)
	l.finish(divideUp(pass.tiles*pass.fanIn, partitionThreads), block{threads: partitionThreads})

	s.launchTiles(mergeManyKernel, s.merging, pass.tiles, func(l *Launch) {
		pass.addTo(l)
		l.pointer("partitions", s.partitions)
	})
}
