package cuda

import (
	"math"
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
	{4, anyLength, tile(256, 23, 5)},
	{16, 1 << 20, tile(256, 5, 4)},
	{8, anyLength, tile(256, 15, 4)},
	{16, anyLength, tile(256, 7, 4)},
	{32, anyLength, tile(256, 5, 3)},
	{80, anyLength, tile(256, 3, 1)},
	{math.MaxInt, anyLength, tile(256, 1, 1)},
}

// Up to this length a launch costs more than the searches that each block would otherwise repeat.
const maxMergeWithoutCuts = 1 << 21

// tuneMerge returns the tile, and whether a kernel finds the cuts beforehand.
func (p *Plan) tuneMerge(size, n int, less comparator) (shape tileShape, precut bool) {
	precut = max(n, p.force.TuneAsForLength) > maxMergeWithoutCuts
	if p.force.Method != 0 {
		precut = p.force.Method != 64
	}
	return p.pickTile(mergeRows, size, n, less), precut
}

// cutLanes returns how many lanes search for each of so many cuts. More take fewer round trips, but read more.
func (p *Plan) cutLanes(cuts int) int {
	if p.force.Method != 0 {
		return p.force.Method
	}
	if cuts <= 32*p.target.multiprocessors {
		return 8
	}
	return 2
}

// ---- Set operations ----

// Items are odd and below 32.
var setRows = []mergeRow{
	{8, 1 << 20, tile(256, 7, 4)},
	{4, anyLength, tile(256, 23, 4)},
	{8, anyLength, tile(256, 15, 4)},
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

const mapSegmentsThreads = 256

// Items are odd and below 32.
var segmentedSortRows = []mergeRow{
	{8, 1 << 19, tile(512, 9, 2)},
	{4, 1 << 22, tile(256, 17, 4)},
	{4, anyLength, tile(256, 27, 4)},
	{8, anyLength, tile(256, 19, 4)},
	{16, anyLength, tile(256, 11, 4)},
	{32, anyLength, tile(256, 5, 3)},
	{80, anyLength, tile(256, 3, 1)},
	{math.MaxInt, anyLength, tile(256, 1, 1)},
}

// segmentedIndexSortRows is as indexSortRows.
var segmentedIndexSortRows = []mergeRow{{4, anyLength, tile(256, 5, 4)}}

const maxTwoWaySegmentedLength = 1 << 21

type segmentedSortTuning struct {
	tile  tileShape
	slack int // The slots that are kept for a short segment from the tile before. A MergeTree needs some too.
	merge mergeKind
}

func (t segmentedSortTuning) pitch() int { return t.tile.slots() - t.slack }

func (p *Plan) tuneSegmentedSort(keys *ranges.Node, less comparator) segmentedSortTuning {
	rows, size, n := segmentedSortRows, keys.Size(), keys.Len()
	if less.through != nil {
		rows = segmentedIndexSortRows
	}
	t := segmentedSortTuning{tile: p.pickTile(rows, size, n, less), merge: twoWay}
	t.slack = t.tile.slots() / 8
	if (max(n, p.force.TuneAsForLength) > maxTwoWaySegmentedLength || p.force.ManyWay) && !isWide(size) {
		t.merge = manyWay
	}
	return t
}

// segmentPassBlocks returns how many blocks fill the GPU.
func (p *Plan) segmentPassBlocks(shape tileShape) int {
	return max(1, shape.resident) * p.target.multiprocessors
}

// ---- LowerBound and UpperBound ----

const (
	boundsThreads = 256

	// A tree takes a launch, and an access for each leaf.
	minNeedlesForTree, minLengthForTree, maxLengthPerNeedle = 1 << 18, 1 << 14, 16
)

// tuneSearchTree returns the sizes of a node and of a leaf as powers of two, or zeros for no tree.
func (p *Plan) tuneSearchTree(sorted *ranges.Node, needles int) (nodeBits, leafBits int) {
	if t := p.force.Tile; t.Threads > 0 {
		return t.Items, t.Resident
	}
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
