package plan

import (
	"math"
	"slices"

	"github.com/warpvec/warpvec/internal/ranges"
)

const (
	moveRowsThreads = 256

	// From this size an index is under 5% of an element, and sorting indices is faster. Contiguous elements load faster
	// than others, and so are sorted directly for longer.
	minIndexSortSize, minContiguousIndexSortSize = 96, 160
	// A tile holds too few larger elements to pay for finding 16 partitions.
	maxMultiwaySize = 256
)

// sortTuning is how to sort up to maxLength elements: the tiles of the first kernel, and those of the merge passes.
type sortTuning struct {
	maxLength        int
	merge            mergeKind
	sorting, merging tileShape
}

// mergeKind is how many runs a pass merges at most, as a power of two.
type mergeKind int

const (
	twoWay   mergeKind = 1 // Its kernel counts in 32 bits, unless the elements are wide.
	multiway mergeKind = 4
)

const anyLength = math.MaxInt

// sortTable is searched for the first entry that allows the element's size, and then for the first row that allows the
// length.
var sortTable = []struct {
	maxRegisterBytes int
	rows             []sortTuning
}{
	// For elements of one and two bytes, even numbers of items are packed into words.
	{1, []sortTuning{
		{1 << 18, twoWay, tile(512, 9, 2), tile(256, 5, 4)},
		{1 << 19, twoWay, tile(512, 9, 2), tile(256, 9, 4)},
		{1 << 20, twoWay, tile(512, 20, 2), tile(256, 12, 4)},
		{1 << 22, twoWay, tile(512, 36, 2), tile(256, 20, 4)},
		{anyLength, multiway, tile(512, 36, 2), tile(256, 60, 5)},
	}},
	{2, []sortTuning{
		{1 << 18, twoWay, tile(512, 9, 2), tile(256, 5, 4)},
		{1 << 19, twoWay, tile(512, 9, 2), tile(256, 9, 4)},
		{1 << 20, twoWay, tile(512, 18, 2), tile(256, 10, 4)},
		{1 << 22, twoWay, tile(512, 34, 2), tile(256, 18, 4)},
		{anyLength, multiway, tile(256, 34, 4), tile(256, 78, 4)},
	}},
	{4, []sortTuning{
		{1 << 16, twoWay, tile(512, 9, 2), tile(256, 3, 4)},
		{1 << 18, twoWay, tile(512, 9, 2), tile(256, 5, 4)},
		{1 << 19, twoWay, tile(512, 9, 2), tile(256, 9, 4)},
		{1 << 20, twoWay, tile(512, 17, 2), tile(256, 9, 4)},
		{1 << 22, twoWay, tile(512, 33, 2), tile(256, 17, 4)},
		{anyLength, multiway, tile(256, 33, 5), tile(256, 41, 4)},
	}},
	{8, []sortTuning{
		{1 << 16, twoWay, tile(256, 9, 4), tile(256, 3, 4)},
		{1 << 18, twoWay, tile(256, 9, 4), tile(256, 5, 4)},
		{1 << 19, twoWay, tile(512, 9, 2), tile(256, 5, 4)},
		{1 << 20, twoWay, tile(512, 17, 2), tile(256, 9, 4)},
		{1 << 21, twoWay, tile(512, 17, 2), tile(256, 17, 4)},
		{1 << 25, multiway, tile(256, 23, 4), tile(256, 23, 4)},
		{anyLength, multiway, tile(256, 33, 3), tile(256, 33, 3)},
	}},
	{16, []sortTuning{
		{1 << 16, twoWay, tile(256, 5, 4), tile(256, 3, 4)},
		{1 << 18, twoWay, tile(256, 9, 4), tile(256, 5, 4)},
		{1 << 19, twoWay, tile(512, 9, 2), tile(256, 5, 4)},
		{1 << 20, twoWay, tile(512, 17, 1), tile(256, 9, 4)},
		{1 << 25, multiway, tile(256, 11, 4), tile(256, 11, 4)},
		{anyLength, multiway, tile(256, 17, 3), tile(256, 17, 3)},
	}},
	{32, []sortTuning{
		{1 << 19, twoWay, tile(256, 5, 3), tile(256, 5, 3)},
		{anyLength, multiway, tile(256, 5, 3), tile(256, 5, 3)},
	}},
	{80, []sortTuning{
		{1 << 19, twoWay, tile(256, 3, 1), tile(256, 3, 1)},
		{anyLength, multiway, tile(256, 3, 1), tile(256, 3, 1)},
	}},
}

// wideSortRows is for wide elements, by their size. Their tiles shrink until so many are resident.
func wideSortRows(size int) []sortTuning {
	t := wideTile(size)
	if size > maxMultiwaySize {
		return []sortTuning{{anyLength, twoWay, t, t}}
	}
	return []sortTuning{{1 << 17, twoWay, t, t}, {anyLength, multiway, t, t}}
}

// indexSortRows is for the indices of large elements. Each key takes a cache line, so short tiles do best.
var indexSortRows = []sortTuning{
	{1 << 17, twoWay, tile(256, 3, 4), tile(256, 1, 4)},
	{anyLength, multiway, tile(1024, 1, 1), tile(1024, 1, 1)},
}

func (p *Plan) tuneSort(src *ranges.Node, less comparator) sortTuning {
	size := src.Size()
	n := max(src.Len(), p.force.TuneAsForLength)
	var rows []sortTuning
	switch {
	case less.through != nil:
		rows = indexSortRows
	case isWide(size):
		rows = wideSortRows(size)
	default:
		entry := 0
		for sortTable[entry].maxRegisterBytes < registerBytes(size) {
			entry++
		}
		rows = sortTable[entry].rows
	}
	t := rows[slices.IndexFunc(rows, func(row sortTuning) bool { return n <= row.maxLength })]
	if p.force.Multiway {
		t.merge = multiway
	}
	t.sorting = p.fit(less.suited(t.sorting), p.force.Sorting, size)
	t.merging = p.fit(less.suited(t.merging), p.force.Merging, size)
	return t
}

// sortsByIndex reports whether to sort the elements' indices, and move the elements only afterwards.
func (p *Plan) sortsByIndex(dst, src *ranges.Node) bool {
	least := minIndexSortSize
	if dst.Contiguous() && src.Contiguous() {
		least = minContiguousIndexSortSize
	}
	return p.force.SortByIndex.Or(dst.Size() >= least) &&
		uint64(dst.Len()) <= math.MaxUint32 && sameColumns(dst, src)
}
