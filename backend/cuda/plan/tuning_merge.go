package plan

import (
	"math"
	"math/bits"
	"slices"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/ranges"
)

// mergeRow is a tile for elements and ranges up to a size.
type mergeRow struct {
	maxRegisterBytes, maxLength int
	tile                        tileShape
}

// pickTile takes the first row that holds n elements of a size, and fits its tile to the target.
func (p *Plan) pickTile(rows []mergeRow, size, n int, less comparator) tileShape {
	t := rows[slices.IndexFunc(rows, func(row mergeRow) bool {
		return registerBytes(size) <= row.maxRegisterBytes && max(n, p.force.TuneAsForLength) <= row.maxLength
	})].tile
	if less.readsSpans() {
		t.items = min(t.items, maxItemsWhenReading)
	}
	return p.fit(t, p.force.Tile, size)
}

// ---- Merge ----

var mergeRows = []mergeRow{
	{4, 1 << 18, tile(256, 5, 4)},
	{4, 1 << 22, tile(256, 9, 4)},
	{1, anyLength, tile(256, 60, 5)},
	{2, anyLength, tile(256, 46, 5)},
	{4, anyLength, tile(256, 41, 4)},
	{16, 1 << 20, tile(256, 5, 4)},
	{8, anyLength, tile(256, 21, 4)},
	{16, anyLength, tile(256, 7, 4)},
	{32, anyLength, tile(256, 5, 3)},
	{80, anyLength, tile(256, 3, 1)},
	{math.MaxInt, anyLength, tile(256, 1, 1)},
}

// Up to this length a launch costs more than the searches that each block would otherwise repeat.
const maxMergeWithoutCuts = 1 << 21

// tuneMerge returns the tile, and whether a kernel finds the cuts beforehand.
func (p *Plan) tuneMerge(size, n int, less comparator) (shape tileShape, precut bool) {
	return p.pickTile(mergeRows, size, n, less), max(n, p.force.TuneAsForLength) > maxMergeWithoutCuts
}

// cutLanes returns how many lanes search for each of so many cuts. More take fewer round trips, but read more.
func (p *Plan) cutLanes(cuts int) int {
	if cuts <= 32*p.target.Multiprocessors {
		return 8
	}
	return 1
}

// ---- Set operations ----

// Items are odd and below 32.
var setRows = []mergeRow{
	{8, 1 << 20, tile(256, 7, 4)},
	{4, anyLength, tile(256, 31, 3)},
	{8, anyLength, tile(256, 19, 3)},
	{16, anyLength, tile(256, 7, 4)},
	{32, anyLength, tile(256, 5, 3)},
	{80, anyLength, tile(256, 3, 1)},
}

// tuneSet returns a tile that is never virtual, and its bytes. Wide elements are not brought into it.
func (p *Plan) tuneSet(size, n int, less comparator) (shape tileShape, sharedBytes int) {
	if isWide(size) {
		return tileShape{threads: 256, items: 1, engine: force.Loads}, 0
	}
	shape = p.pickTile(setRows, size, n, less)
	shape.virtual = false
	return shape, shape.bytes(size)
}

// ---- SegmentedSort ----

const mapSegmentsThreads, maxMapClearedByOneBlock = 512, 40 << 10

// Items are odd and below 32.
var segmentedSortRows = []mergeRow{
	{8, 1 << 16, tile(512, 9, 2)},
	{8, 1 << 20, tile(512, 13, 2)},
	{4, anyLength, tile(256, 23, 6)},
	{8, anyLength, tile(256, 23, 4)},
	{16, anyLength, tile(256, 11, 4)},
	{32, anyLength, tile(256, 5, 3)},
	{80, anyLength, tile(256, 3, 1)},
	{math.MaxInt, anyLength, tile(256, 1, 1)},
}

// segmentedIndexSortRows is as indexSortRows.
var segmentedIndexSortRows = []mergeRow{{4, anyLength, tile(256, 5, 4)}}

// More blocks than this leave a pass too few registers.
const maxResidentInSegmentPass = 5

type segmentedSortTuning struct {
	sorting, merging tileShape // They differ only in how many are resident.
	pitch            int
	merge            mergeKind
	passBlocks       int  // As many as fill the GPU.
	precut           bool // Whether a kernel finds a pass's cuts beforehand.
}

// slack and runLength are those of SegmentMap.
func (t segmentedSortTuning) slack() int     { return t.sorting.slots() - t.pitch }
func (t segmentedSortTuning) runLength() int { return max(1, t.slack()/t.pitch) * t.pitch }

func (p *Plan) tuneSegmentedSort(keys *ranges.Node, less comparator) segmentedSortTuning {
	rows, size, n := segmentedSortRows, keys.Size(), max(keys.Len(), p.force.TuneAsForLength)
	if less.through != nil {
		rows = segmentedIndexSortRows
	}
	shape := p.pickTile(rows, size, n, less)
	t := segmentedSortTuning{sorting: shape, merging: shape, merge: manyWay}
	t.merging.resident = min(shape.resident, maxResidentInSegmentPass)
	t.passBlocks = max(1, t.merging.resident) * p.target.Multiprocessors

	// A MergeTree keeps up to an eighth of a tile spare. A short range gets a short pitch, which occupies more of the
	// GPU and keeps longer segments whole.
	t.pitch = shape.slots() / 8 * 7
	if n <= 1<<20 {
		t.pitch = min(t.pitch, 512<<min(3, bits.Len(uint(max(0, n-1)>>16)))) // 128 tiles from 2^16 to 2^19.
	}
	if isWide(size) {
		t.merge = twoWay
	} else {
		t.precut = n/t.runLength() > t.passBlocks || p.force.ManyWay
	}
	return t
}

// ---- LowerBound and UpperBound ----

const (
	boundsThreads = 256

	// A tree takes a launch, and an access for each leaf.
	minNeedlesForTree, minLengthForTree, maxLengthPerNeedle = 1 << 18, 1 << 14, 16
)

// tuneSearchTree returns the sizes of a node and of a leaf as powers of two, or zeros for no tree.
func (p *Plan) tuneSearchTree(sorted *ranges.Node, needles int) (nodeBits, leafBits int) {
	n, size := sorted.Len(), registerBytes(sorted.Size())
	pays := needles >= minNeedlesForTree && n >= minLengthForTree && n/maxLengthPerNeedle <= needles
	switch {
	case !pays && p.force.TuneAsForLength == 0 || size > 16:
		return 0, 0
	case size <= 4:
		return 3, 4
	}
	return 2, 4
}
