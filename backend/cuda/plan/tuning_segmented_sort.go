package plan

import (
	"math/bits"

	"github.com/warpvec/warpvec/internal/ranges"
)

const mapSegmentsThreads, maxMapClearedByOneBlock = 512, 40 << 10

// The items must be odd, and below 32 so that their head flags fit in a word.
var segmentedSortRows = []mergeRow{
	{8, 1 << 16, tile(512, 9, 2)},
	{8, 1 << 20, tile(512, 13, 2)},
	{4, anyLength, tile(256, 23, 6)},
	{8, anyLength, tile(256, 23, 4)},
	{16, anyLength, tile(256, 11, 4)},
	{32, anyLength, tile(256, 5, 3)},
	{80, anyLength, tile(256, 3, 1)},
}

// segmentedIndexSortRows is for the indices of large elements, like indexSortRows.
var segmentedIndexSortRows = []mergeRow{{4, anyLength, tile(256, 5, 4)}}

// More blocks than this leave a pass too few registers.
const maxResidentInSegmentPass = 5

type segmentedSortTuning struct {
	sorting, merging tileShape // They differ only in how many are resident.
	pitch            int
	merge            mergeKind
	passBlocks       int  // The blocks of a merge pass: as many as fill the GPU.
	prepartitioned   bool // Whether a kernel finds a pass's partitions beforehand.
}

// slack and runLength are explained at SegmentMap, in device/segment_map.cuh.
func (t segmentedSortTuning) slack() int     { return t.sorting.length() - t.pitch }
func (t segmentedSortTuning) runLength() int { return segmentRunLength(t.pitch, t.slack()) }

func (p *Plan) tuneSegmentedSort(keys *ranges.Node, less comparator) segmentedSortTuning {
	size := keys.Size()
	n := max(keys.Len(), p.force.TuneAsForLength)
	rows := segmentedSortRows
	if less.through != nil {
		rows = segmentedIndexSortRows
	}
	shape := p.pickTile(rows, size, n, less)
	t := segmentedSortTuning{sorting: shape, merging: shape, merge: multiway}
	t.merging.resident = min(shape.resident, maxResidentInSegmentPass)
	t.passBlocks = max(1, t.merging.resident) * p.target.Multiprocessors

	// A MergeTree keeps up to an eighth of a tile spare. A short range gets a short pitch, which occupies more of the
	// GPU and keeps longer segments whole.
	t.pitch = shape.length() / 8 * 7
	if n <= 1<<20 {
		// This gives 128 tiles from 2^16 to 2^19 elements.
		t.pitch = min(t.pitch, 512<<min(3, bits.Len(uint(max(0, n-1)>>16))))
	}
	if size > maxMultiwaySize {
		t.merge = twoWay
	} else {
		t.prepartitioned = n/t.runLength() > t.passBlocks || p.force.Multiway
	}
	return t
}
