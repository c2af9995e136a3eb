package plan

import (
	"math"
	"math/bits"
	"slices"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/internal/translate"
)

// Every tuning choice is in this file or in a tuning_*.go beside it. The figures come from an H100.

const chunk, line = 16, 128 // kChunk and kLine in the kernels.

// alignmentFor is alignment_for in base.cuh.
func alignmentFor(bytes int) int { return min(chunk, bytes&-bytes) }

// registerBytes returns the room that an element takes in registers. Each of a Cell's words takes a whole one.
func registerBytes(size int) int {
	if size <= 2 {
		return size
	}
	return 4 * size / min(4, alignmentFor(size))
}

// isWide is kWide in base.cuh.
func isWide(size int) bool { return registerBytes(size) > 80 }

// ---- Programmatic dependent launch, from sm_90 ----

// Every kernel gains from it at every length: a sort 10% up to 2^20 elements, and 2% at 2^24. Only small grids
// release their successor early, since blocks that start early crowd onto the multiprocessors that are free
// first, which costs a sort up to 12%.
const dependentLaunch = true

// ---- Scratch ----

const clearThreads = 256

// ---- Transform ----

const (
	loadThreads, stageThreads = 128, 256

	maxGroupBytes  = 32       // Of any stream, for one thread. Longer groups leave gaps in a warp's accesses.
	maxRounds      = 4        // Groups for one thread.
	maxStagedSize  = 256      // A larger element is read in place, as the operator may want little of it.
	maxStagedBytes = 48 << 10 // For one block.
	stagedResident = 3        // Where shared memory is short, a block takes less, so that this many fit.
)

// tuneTransform aims at one 16-byte access to each stream by each thread.
func (p *Plan) tuneTransform(s *streams, valueSize int) transformShape {
	if p.force.OneElementAThread {
		return transformShape{force.Loads, 256, 1, 256}
	}
	narrowest, widest, alignments := valueSize, valueSize, chunk
	for _, leaf := range s.leaves {
		size := leaf.Size()
		narrowest, widest, alignments = min(narrowest, size), max(widest, size), alignments|size
	}
	items, rounds := chunk>>bits.TrailingZeros(uint(alignments)), 1
	for items > 1 && (items*widest > maxGroupBytes || s.scattered) {
		items /= 2
	}
	for rounds < maxRounds && 2*rounds*items*narrowest <= chunk && rounds*items*widest <= maxGroupBytes {
		rounds *= 2
	}

	engine := force.BulkCopy
	// From sm_90, loads of whole groups keep memory as busy as staging does, and start sooner.
	if widest > maxStagedSize || p.target.Architecture >= 90 && widest <= maxGroupBytes {
		engine = force.Loads
	}
	if engine = p.engine(engine); engine != force.Loads && len(s.leaves) > s.outputs {
		for groups := rounds * stageThreads; groups > 0; groups /= 2 {
			staged := transformShape{engine, stageThreads, items, groups}
			if staged.sharedBytes(s) <= min(maxStagedBytes, p.target.sharedEach(stagedResident)) {
				return staged
			}
		}
	}
	return transformShape{force.Loads, loadThreads, items, rounds * loadThreads}
}

// transformsSingly reports whether a range is too short to occupy the GPU with several elements a thread.
func (p *Plan) transformsSingly(n int) bool {
	return p.force.LoadMethod == 0 && n <= 1024*p.target.Multiprocessors
}

// ---- MergeSort ----

const (
	findCutsThreads = 128
	moveRowsThreads = 256

	// From this size an index is under 5% of an element, and sorting indices is faster.
	minIndexSortSize = 96

	virtualTileShare                 = 32 // Virtual tiles take at most this fraction of the input's bytes, or one tile.
	maxVirtualTilesPerMultiprocessor = 8
	staticSharedBytes                = 6 << 10 // More than a tile kernel declares beside its tile.
	usualStaticBytes                 = 4 << 10 // The same, for elements that are not wide.
)

// tileShape is TileShape in tile.cuh, with block.resident.
type tileShape struct {
	threads, items, resident int
	engine                   force.LoadMethod
	virtual                  bool
}

func tile(threads, items, resident int) tileShape {
	return tileShape{threads: threads, items: items, resident: resident}
}

func (t tileShape) slots() int { return t.threads * t.items }

// bytes is TileShape::kBytes.
func (t tileShape) bytes(size int) int {
	const maxSlices = 16
	return roundUp((t.slots()+t.threads/32+t.items)*size+t.threads/8, chunk) + (2*maxSlices+1)*chunk
}

type sortTuning struct {
	maxLength        int
	merge            mergeKind
	sorting, merging tileShape
}

// mergeKind is how runs are merged, as the most times that a pass doubles them.
type mergeKind int

const (
	twoWay  mergeKind = 1 // It counts in 32 bits, unless the elements are wide.
	manyWay mergeKind = 4 // Not for wide elements.
)

const anyLength = math.MaxInt

// sortTable is searched for the first class that holds the element, and then for the first row that holds the
// length.
var sortTable = []struct {
	maxRegisterBytes int
	rows             []sortTuning
}{
	// In the first two classes, even numbers of items are packed into words.
	{1, []sortTuning{
		{1 << 18, twoWay, tile(512, 9, 2), tile(256, 5, 4)},
		{1 << 19, twoWay, tile(512, 9, 2), tile(256, 9, 4)},
		{1 << 20, twoWay, tile(512, 20, 2), tile(256, 12, 4)},
		{1 << 22, twoWay, tile(512, 36, 2), tile(256, 20, 4)},
		{anyLength, manyWay, tile(512, 36, 2), tile(256, 60, 5)},
	}},
	{2, []sortTuning{
		{1 << 18, twoWay, tile(512, 9, 2), tile(256, 5, 4)},
		{1 << 19, twoWay, tile(512, 9, 2), tile(256, 9, 4)},
		{1 << 20, twoWay, tile(512, 18, 2), tile(256, 10, 4)},
		{1 << 22, twoWay, tile(512, 34, 2), tile(256, 18, 4)},
		{anyLength, manyWay, tile(256, 34, 4), tile(256, 78, 4)},
	}},
	{4, []sortTuning{
		{1 << 16, twoWay, tile(512, 9, 2), tile(256, 3, 4)},
		{1 << 18, twoWay, tile(512, 9, 2), tile(256, 5, 4)},
		{1 << 19, twoWay, tile(512, 9, 2), tile(256, 9, 4)},
		{1 << 20, twoWay, tile(512, 17, 2), tile(256, 9, 4)},
		{1 << 22, twoWay, tile(512, 33, 2), tile(256, 17, 4)},
		{anyLength, manyWay, tile(256, 33, 5), tile(256, 41, 4)},
	}},
	{8, []sortTuning{
		{1 << 16, twoWay, tile(256, 9, 4), tile(256, 3, 4)},
		{1 << 18, twoWay, tile(256, 9, 4), tile(256, 5, 4)},
		{1 << 19, twoWay, tile(512, 9, 2), tile(256, 5, 4)},
		{1 << 20, twoWay, tile(512, 17, 2), tile(256, 9, 4)},
		{1 << 21, twoWay, tile(512, 17, 2), tile(256, 17, 4)},
		{anyLength, manyWay, tile(256, 23, 4), tile(256, 23, 4)},
	}},
	{16, []sortTuning{
		{1 << 16, twoWay, tile(256, 5, 4), tile(256, 3, 4)},
		{1 << 18, twoWay, tile(256, 9, 4), tile(256, 5, 4)},
		{1 << 19, twoWay, tile(512, 9, 2), tile(256, 5, 4)},
		{1 << 20, twoWay, tile(512, 17, 1), tile(256, 9, 4)},
		{anyLength, manyWay, tile(256, 11, 4), tile(256, 11, 4)},
	}},
	{32, []sortTuning{
		{1 << 19, twoWay, tile(256, 5, 3), tile(256, 5, 3)},
		{anyLength, manyWay, tile(256, 5, 3), tile(256, 5, 3)},
	}},
	{80, []sortTuning{
		{1 << 19, twoWay, tile(256, 3, 1), tile(256, 3, 1)},
		{anyLength, manyWay, tile(256, 3, 1), tile(256, 3, 1)},
	}},
	{math.MaxInt, []sortTuning{
		{anyLength, twoWay, tile(256, 1, 1), tile(256, 1, 1)},
	}},
}

// indexSortRows is for the indices of large elements. Each key takes a cache line, so short tiles do best.
var indexSortRows = []sortTuning{
	{1 << 17, twoWay, tile(256, 3, 4), tile(256, 1, 4)},
	{anyLength, manyWay, tile(1024, 1, 1), tile(1024, 1, 1)},
}

// maxItemsWhenReading is for a comparator that reads memory, whose waits more resident threads hide.
const maxItemsWhenReading = 17

func (c comparator) readsSpans() bool {
	return c.Func != nil && translate.Spans(c.Func) != nil
}

func (p *Plan) tuneSort(src *ranges.Node, less comparator) sortTuning {
	size, n := src.Size(), max(src.Len(), p.force.TuneAsForLength)
	class := 0
	for sortTable[class].maxRegisterBytes < registerBytes(size) {
		class++
	}
	rows := sortTable[class].rows
	if less.through != nil {
		rows = indexSortRows
	}
	t := rows[slices.IndexFunc(rows, func(row sortTuning) bool { return n <= row.maxLength })]
	if p.force.ManyWay && !isWide(size) {
		t.merge = manyWay
	}
	if less.readsSpans() {
		t.sorting.items = min(t.sorting.items, maxItemsWhenReading)
		t.merging.items = min(t.merging.items, maxItemsWhenReading)
	}
	t.sorting, t.merging = p.fit(t.sorting, p.force.Sorting, size), p.fit(t.merging, p.force.Merging, size)
	return t
}

// fit shrinks a tile to the target's shared memory, and makes it virtual if two warps' share is still too much.
func (p *Plan) fit(t tileShape, forced force.Tile, size int) tileShape {
	if forced.Threads > 0 {
		t = tile(forced.Threads, forced.Items, forced.Resident)
	} else {
		t = p.keepResident(t, size)
	}
	tooLarge := func() bool { return t.bytes(size)+staticSharedBytes > p.target.SharedLimit }
	for t.threads > 64 && tooLarge() {
		t.threads /= 2
	}
	t.engine = p.engine(force.BulkCopy)
	if tooLarge() || p.force.VirtualTiles == force.On {
		t.engine, t.virtual = force.Loads, true
	}
	return t
}

// keepResident shortens a tile until as many are resident as it was tuned for, on a GPU with less shared memory than an
// H100. A thread's items still take an odd number of stores, whether one, two or four go in each.
func (p *Plan) keepResident(t tileShape, size int) tileShape {
	t.resident = p.target.resident(t.resident, t.threads)
	step := 2 * (t.items & -t.items)
	for t.items > step && t.bytes(size)+usualStaticBytes > p.target.sharedEach(t.resident) {
		t.items -= step
	}
	return t
}
