package cuda

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	comparatorTemplate = template("Comparator")
	throughTemplate    = template("Through")
	tileShapeTemplate  = template("TileShape")
	threeWayTemplate   = template("ThreeWay")
	onFirstTemplate    = template("OnFirst")
)

// The kernels of merge_sort.cuh, which explains how they fit together.
var (
	sortTilesKernel = kernelKind{"merge_sort.cuh", template("SortTiles")}
	findCutsKernel  = kernelKind{"merge_sort.cuh", template("FindCuts")}
	mergeManyKernel = kernelKind{"merge_sort.cuh", template("MergeMany")}
	mergeTwoKernel  = kernelKind{"merge_sort.cuh", template("MergeTwo")}
)

// maxSortLength keeps a sort's sizes in bytes from overflowing.
const maxSortLength = min(1<<40, math.MaxInt)

// MergeSort plans a stable sort of src into dst by the comparator f.
func (p *Plan) MergeSort(dst, src *ranges.Node, f any, form ranges.Form) {
	p.canFault = true // Any comparator may be no strict weak order.
	less := comparator{f: f, form: form}
	switch {
	case dst.Len() > maxSortLength:
		p.fail(fmt.Errorf("%w: %d elements in a sort, and a GPU takes %d", errs.TooLarge, dst.Len(), maxSortLength))
	case p.sortsByIndex(dst, src):
		p.sortByIndex(dst, src, less)
	default:
		p.sort(dst, src, less, func() *ranges.Node { return p.scratchLike(dst) })
	}
}

// comparator is an operator with the adapters of order.cuh.
type comparator struct {
	f       any
	form    ranges.Form
	through *ranges.Node // If set, the sorted elements are indices into this.
}

func (l *launch) comparator(c comparator) {
	l.open(comparatorTemplate)
	if c.through != nil {
		l.open(throughTemplate)
		l.nest(c.through, reading, nil)
	}
	adapter := [...]token{ranges.ThreeWay: threeWayTemplate, ranges.LessOnFirst: onFirstTemplate}[c.form]
	if c.form != ranges.Less {
		l.open(adapter)
	}
	op := l.operator(c.f)
	if c.form != ranges.Less {
		l.close()
	}
	if c.through != nil {
		l.close()
	}
	l.constants(oneIf(op.Total && c.through == nil))
	l.close()
}

// sorter plans one sort.
type sorter struct {
	*Plan
	sortTuning
	less comparator
	n    int

	in, out   *ranges.Node // The next launch's.
	runLength int          // Of the runs in `in`.
	cuts      uint64
	cutsRoom  int
	backing   uint64 // For virtual tiles.
	wave      int    // How many tiles that holds.
}

// sort plans a sort. newSpare returns scratch of dst's length and element type.
func (p *Plan) sort(dst, src *ranges.Node, less comparator, newSpare func() *ranges.Node) {
	s := sorter{Plan: p, sortTuning: p.tuneSort(src, less), less: less, n: src.Len(), in: src}
	s.runLength = s.sorting.slots()
	levels := bits.Len(uint(max(0, s.n-1) / s.runLength)) // How often the runs must double.
	passes := divideUp(levels, int(s.merge))

	// Passes alternate between two ranges so that the last ends in dst. It is one of them if it can be read back.
	var sides [2]*ranges.Node
	if passes > 0 {
		sides = [2]*ranges.Node{dst, newSpare()}
		if passes > 1 && !keepsWhatIsWritten(dst) {
			sides[0] = newSpare()
		}
	}
	target := func(passesLeft int) *ranges.Node {
		if passesLeft == 0 {
			return dst
		}
		return sides[passesLeft%2]
	}
	s.reserveVirtualTiles()

	s.out = target(passes)
	s.launchTiles(sortTilesKernel, s.sorting, divideUp(s.n, s.runLength), func(l *launch) { l.words(s.n) })
	for ; passes > 0; passes-- {
		s.in, s.out = s.out, target(passes-1)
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

func (p pass) addTo(l *launch) {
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
	l.nest(s.in, reading, nil)
	l.comparator(s.less)
	l.constants(pass.fanIn)
	l.address(s.faults)
	pass.addTo(l)
	l.address(s.cuts)
	l.finish(divideUp(pass.tiles*pass.fanIn, findCutsThreads), block{threads: findCutsThreads})

	s.launchTiles(mergeManyKernel, s.merging, pass.tiles, func(l *launch) {
		pass.addTo(l)
		l.address(s.cuts)
	})
}

// launchTiles adds a TileKernel, in waves if its tiles are virtual. rest adds the kernel's own members.
func (s *sorter) launchTiles(kind kernelKind, shape tileShape, tiles int, rest func(*launch)) {
	wave, sharedBytes := max(1, tiles), shape.bytes(s.in.Size())
	if shape.virtual {
		wave, sharedBytes = s.wave, 0
	}
	for first := 0; first < max(1, tiles) && s.err == nil; first += wave { // Even no tiles check the operators.
		l := s.add(kind)
		l.nest(s.out, writing, nil)
		l.nest(s.in, reading, nil)
		l.comparator(s.less)
		l.address(s.faults)
		l.open(tileShapeTemplate)
		l.constants(int(shape.engine), shape.threads, shape.items, oneIf(shape.virtual))
		l.close()
		l.words(first)
		l.address(s.backing)
		rest(l)
		l.finish(min(wave, tiles-first), block{threads: shape.threads, resident: shape.resident, sharedBytes: sharedBytes})
	}
}

func (s *sorter) reserveVirtualTiles() {
	if !s.sorting.virtual && !s.merging.virtual {
		return
	}
	size := s.in.Size()
	tileBytes := max(s.sorting.bytes(size), s.merging.bytes(size))
	s.wave = min(max(1, s.n/virtualTileShare*size/tileBytes), maxVirtualTilesPerMultiprocessor*s.target.multiprocessors)
	s.backing = s.reserve(s.wave * tileBytes)
}
