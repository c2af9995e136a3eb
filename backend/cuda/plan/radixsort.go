package plan

import (
	"fmt"
	"math"
	"reflect"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/radix"
	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	radixOrderTemplate = template("RadixOrder")
	digitSplitTemplate = template("DigitSplit")
)

// The kernels of device/radix_sort.cuh, which explains how they fit together.
var (
	countDigitsKernel = kernelTemplate{"device/radix_sort.cuh", template("CountDigits")}
	sweepDigitsKernel = kernelTemplate{"device/radix_sort.cuh", template("SweepDigits")}
	sortTiesKernel    = kernelTemplate{"device/radix_sort.cuh", template("SortTies")}
	writeRunsKernel   = kernelTemplate{"device/radix_sort.cuh", template("WriteRuns")}
	sortOneTileKernel = kernelTemplate{"device/radix_sort.cuh", template("SortOneTile")}
)

// Sort plans a stable sort in ascending order, by RadixSort or MergeSort, whichever is faster. pair is the type of a
// Pair of a key and a value.
func (p *Plan) Sort(keys, values *ranges.Node, order radix.Order, pair reflect.Type) {
	p.suppose(&keys, &values)
	switch {
	case !p.mergesFaster(keys, values):
		p.RadixSort(keys, values, order)
	case values == nil:
		p.MergeSort(keys, keys, ranges.Comparator{Form: ranges.Less})
	default:
		pairs := zipped(pair, keys, values)
		p.MergeSort(pairs, pairs, ranges.Comparator{Form: ranges.LessOnFirst})
	}
}

// RadixSort plans a stable sort of keys in place. values, which move with them, may be nil.
func (p *Plan) RadixSort(keys, values *ranges.Node, order radix.Order) {
	p.suppose(&keys, &values)
	if keys.Len() > maxSortLength {
		p.fail(fmt.Errorf("%w: %d elements in a sort, and a GPU takes %d", errs.TooLarge, keys.Len(), maxSortLength))
		return
	}
	p.inPlainMemory(keys, func(keys *ranges.Node) {
		switch {
		case values == nil:
			p.sortDigits(keys, nil, order)
		case registerBytes(values.Size()) <= maxCarriedBytes:
			p.inPlainMemory(values, func(values *ranges.Node) { p.sortDigits(keys, values, order) })
		default:
			p.sortDigitsByIndex(keys, values, order)
		}
	})
}

// ArgSort plans writing the indices of the keys in the order of their stable sort. widen converts a uint32 to an index.
func (p *Plan) ArgSort(dst, keys *ranges.Node, order radix.Order, widen any) {
	p.suppose(&dst, &keys)
	n := keys.Len()
	indices := dst
	switch {
	case dst.Size() > 4 && uint64(n) <= math.MaxUint32: // Narrow indices save a third of each pass.
		indices = p.plainScratch(reflect.TypeFor[uint32](), n)
	case !dst.Contiguous():
		indices, widen = p.plainScratch(dst.Element, n), nil
	}
	copied := p.Snapshot(keys, true)
	p.Transform(indices, nil, countingUp(indices.Element, n))
	p.RadixSort(copied, indices, order)
	if indices != dst {
		p.Transform(dst, widen, indices)
	}
}

// inPlainMemory calls change with r if that is contiguous. Otherwise it passes a contiguous copy, and then copies that
// back.
func (p *Plan) inPlainMemory(r *ranges.Node, change func(*ranges.Node)) {
	if r.Contiguous() {
		change(r)
		return
	}
	plain := p.plainScratch(r.Element, r.Len())
	p.Transform(plain, nil, r)
	change(plain)
	p.Transform(r, nil, plain)
}

// sortDigitsByIndex carries indices through the passes, so that large values move only twice.
func (p *Plan) sortDigitsByIndex(keys, values *ranges.Node, order radix.Order) {
	n := keys.Len()
	indexType := reflect.TypeFor[uint32]()
	if uint64(n) > math.MaxUint32 {
		indexType = reflect.TypeFor[int64]()
	}
	indices, gathered := p.plainScratch(indexType, n), p.plainScratch(values.Element, n)
	p.Transform(indices, nil, countingUp(indexType, n))
	p.sortDigits(keys, indices, order)

	if values.Kind == ranges.Stored && indices.Size() == 4 {
		p.moveRows(gathered, values, indices.Region.Address())
		p.moveRows(values, gathered, 0)
		return
	}
	p.Transform(gathered, nil, permuted(values, indices))
	p.Transform(values, nil, gathered)
}

// digitSorter plans a radix sort of plain memory.
type digitSorter struct {
	*Plan
	order        radix.Order
	n, valueSize int
	buffers      [2]struct{ keys, values uint64 } // The ping-pong buffers: the ranges, and spare ones.
	state        uint64                           // The address of the RadixState.
}

func (p *Plan) sortDigits(keys, values *ranges.Node, order radix.Order) {
	s := digitSorter{Plan: p, order: order, n: keys.Len()}
	s.buffers[0].keys = keys.Region.Address()
	if values != nil {
		s.valueSize = values.Size()
		s.buffers[0].values = values.Region.Address()
	}
	t := p.tuneRadixSort(s.n, order, s.valueSize)
	switch {
	case t.oneTile:
		s.sortOneTile(t.tileShape)
	case order.Size == 1 && values == nil:
		s.state = p.zeroed(radixStateBytes)
		s.countDigits(t)
		s.writeRuns()
	default:
		s.sortInPasses(keys, values, t)
	}
}

func (s *digitSorter) sortOneTile(shape tileShape) {
	l := s.addSplitting(sortOneTileKernel, shape)
	l.pointer("entries.keys", s.buffers[0].keys)
	l.pointer("entries.values", s.buffers[0].values)
	l.index("n", s.n)
	l.finish(min(1, s.n), s.blockFor(shape))
}

func (s *digitSorter) writeRuns() {
	l := s.add(writeRunsKernel)
	chunks := runChunks(s.n)
	l.constants(digitValues, chunks)
	l.word("flip", s.order.Flip)
	l.pointer("keys", s.buffers[0].keys)
	l.index("n", s.n)
	l.pointer("state", s.state)
	l.finish(divideUp(s.n+chunk-1, digitValues*chunks*chunk), block{threads: digitValues})
}

func (s *digitSorter) sortInPasses(keys, values *ranges.Node, t radixTuning) {
	switch {
	case interleaves(s.order.Size, s.valueSize):
		s.buffers[1].keys = s.reserve(s.n * (s.order.Size + s.valueSize))
	case values != nil:
		s.buffers[1].keys, s.buffers[1].values = s.spareFor(keys), s.spareFor(values)
	default:
		s.buffers[1].keys = s.spareFor(keys)
	}
	chainRows := t.window + divideUp(s.n, t.length()) // The table of a DigitChain follows the state.
	s.state = s.zeroed(radixStateBytes + chainRows*digitValues*t.offsetBytes)
	s.countDigits(t)
	s.sweep(0, t)
	if t.shortcut {
		s.sortTies()
		s.sweep(1, t)
	}
}

// spareFor returns room for a contiguous range, at the same offset within a sector.
func (p *Plan) spareFor(r *ranges.Node) uint64 {
	room := p.reserve(r.Len()*r.Size() + sector)
	return room + (r.Region.Address()-room)%sector
}

func (s *digitSorter) countDigits(t radixTuning) {
	share := s.evenShare(s.n, s.order.Size)
	l := s.add(countDigitsKernel)
	l.radixOrder(s.order)
	l.constants(sampleThreads, t.copies, oneIf(t.shortcut))
	l.word("order.flip", s.order.Flip)
	l.pointer("keys.cells", s.buffers[0].keys)
	l.index("shares.n", s.n)
	l.index("shares.length", share)
	l.pointer("state", s.state)
	counters := s.order.Size * digitValues * t.copies
	l.finish(divideUp(s.n, share), block{threads: sampleThreads, sharedBytes: 4 * counters})
}

func (s *digitSorter) sweep(number int, t radixTuning) {
	tiles := divideUp(s.n, t.length())
	l := s.addSplitting(sweepDigitsKernel, t.tileShape)
	l.constants(t.offsetBytes, t.window, t.grain)
	s.addBuffers(l)
	l.index("n", s.n)
	l.index("tiles", tiles)
	l.pointer("state", s.state)
	l.index("sweep_number", number)
	l.pointer("chain_table", s.state+radixStateBytes)
	l.finish(min(tiles, t.resident*s.target.Multiprocessors), s.blockFor(t.tileShape))
}

func (s *digitSorter) sortTies() {
	shape := tiesTile(s.n)
	l := s.add(sortTiesKernel)
	l.radixOrder(s.order)
	l.constants(s.valueSize, shape.threads, shape.items, maxTiedRun)
	l.word("order.flip", s.order.Flip)
	s.addBuffers(l)
	l.index("n", s.n)
	l.pointer("state", s.state)
	l.finish(min(divideUp(s.n, tiesPitch(shape)), shape.resident*s.target.Multiprocessors),
		block{threads: shape.threads, resident: shape.resident})
}

// addSplitting starts a kernel that is built on DigitSplit.
func (s *digitSorter) addSplitting(kernel kernelTemplate, shape tileShape) *Launch {
	l := s.add(kernel)
	l.open(digitSplitTemplate)
	l.radixOrder(s.order)
	l.constants(s.valueSize, shape.threads, shape.items)
	l.close()
	l.radixOrder(s.order)
	l.word("order.flip", s.order.Flip)
	return l
}

func (s *digitSorter) blockFor(shape tileShape) block {
	bytes := shape.length() * (s.order.Size + s.valueSize)
	return block{threads: shape.threads, resident: shape.resident, sharedBytes: bytes}
}

func (s *digitSorter) addBuffers(l *Launch) {
	for i, buffer := range s.buffers {
		l.enterAt("buffers", i)
		l.pointer("keys", buffer.keys)
		l.pointer("values", buffer.values)
		l.leave()
	}
}

// radixOrder adds the order's type as a template argument.
func (l *Launch) radixOrder(order radix.Order) {
	l.open(radixOrderTemplate)
	l.constants(order.Size, oneIf(order.Infinity != 0))
	l.close()
}
