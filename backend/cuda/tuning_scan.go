package cuda

import (
	"cmp"
	"math/bits"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/ranges"
)

// ---- Scans, selections and runs ----

const (
	passThreads = 256
	// A tile loads nothing while it waits for those before it, so the tiles together fill shared memory.
	passResident  = 6
	passTileBytes = 35 << 10
	// Up to this length, short tiles spread the work over more multiprocessors.
	maxShortPass   = 1 << 20
	shortPassItems = 7

	maxPassItems      = 31 // A Mask has a bit for each.
	maxStagedKeySize  = 32
	wideTileBytes     = 32 << 10
	maxCappedSumBytes = 8 // Larger sums would spill if registers were capped.
)

// passShape is PassShape in stage.cuh, with its block.
type passShape struct {
	block
	engine       force.Engine
	items, slots int
}

// tunePass shapes the tiles of a kernel that scans the range `scanned`, lists slots if `lists`, and reads the
// ranges `read`. Any of the ranges may be nil.
func (p *Plan) tunePass(n int, scanned *ranges.Node, lists bool, read ...*ranges.Node) passShape {
	var room [3]int
	staged, slotBytes, sumBytes := room[:0], 2*oneIf(lists), 0
	if scanned != nil {
		staged, sumBytes = append(staged, scanned.Size()), registerBytes(scanned.Size())
	}
	for _, r := range read {
		if r != nil && r.Size() <= maxStagedKeySize {
			staged = append(staged, r.Size())
		}
	}
	for _, size := range staged {
		slotBytes += size
	}

	s := passShape{block: block{threads: passThreads}, engine: p.engine(force.BulkCopy), items: 1}
	switch {
	case p.force.Tile.Threads > 0:
		s.threads, s.items, s.resident = p.force.Tile.Threads, p.force.Tile.Items, p.force.Tile.Resident
	case scanned != nil && isWide(scanned.Size()):
		s.slots = min(passThreads, wideTileBytes/slotBytes)
		s.threads = roundUp(s.slots, 32)
	default:
		s.items = max(0, min(maxPassItems, passTileBytes/(passThreads*slotBytes))-1) | 1
		if max(n, p.force.TuneAsForLength) <= maxShortPass || len(staged) == 0 {
			s.items = min(s.items, shortPassItems)
		}
		if sumBytes <= maxCappedSumBytes && p.target.Architecture >= 80 {
			s.resident = passResident
		}
	}
	s.slots = cmp.Or(s.slots, s.threads*s.items)

	for _, size := range staged {
		s.sharedBytes += stageBytes(s.slots, size)
	}
	if lists {
		s.sharedBytes += roundUp(2*s.slots, line)
	}
	return s
}

// stageBytes is Stage::kBytes.
func stageBytes(slots, size int) int { return roundUp((slots+1)*size+line+2*chunk, line) }

// ---- Reductions ----

const (
	reduceThreads  = 128
	segmentThreads = 64
	laneBytes      = 128 // In flight.

	// One wave of blocks is soonest done, until shares are so long that uneven progress costs more than new blocks.
	reduceResident = 8
	minShareBytes  = reduceThreads * laneBytes
	longShareBytes = 256 << 10
	maxShares      = 4096 // What the last block loads at once.

	// A block for each segment starts soonest, and up to these sizes no segment can hold it up for long.
	maxBlockwiseBytes    = 8 << 20
	maxBlockwiseSegments = 1 << 13
)

type reduceShape struct{ threads, items, rounds int }

// tuneReduce gives a lane the longest group that leaves few gaps in a warp's loads, since each round ends in shuffles.
func (p *Plan) tuneReduce(leaves []*ranges.Node, valueSize, threads int) reduceShape {
	if forced := p.force.Tile; forced.Threads > 0 {
		return reduceShape{forced.Threads, forced.Items, forced.Resident}
	}
	if isWide(valueSize) {
		return reduceShape{threads, 1, 1}
	}
	widest, all := 1, 0
	for _, leaf := range leaves {
		widest, all = max(widest, leaf.Size()), all+leaf.Size()
	}
	if leaves == nil {
		widest, all = max(8, valueSize), max(8, valueSize)
	}
	groupBytes := maxGroupBytes
	if valueSize > widest { // Longer shuffles are worth wider gaps.
		groupBytes *= 2
	}
	items := min(16, 1<<bits.Len(uint(groupBytes/widest/2)))
	return reduceShape{threads, items, min(4, max(1, laneBytes/(items*all)))}
}

// reduceShare returns how many elements each block of a reduction takes.
func (p *Plan) reduceShare(src *ranges.Node) int {
	n, size := src.Len(), max(4, min(src.Size(), 8))
	least := 1 << bits.Len(uint(minShareBytes/size/2))
	if isWide(src.Size()) {
		least = reduceThreads
	}
	shares := min(max(reduceResident*p.target.multiprocessors, n/(longShareBytes/size)), maxShares)
	return least * max(1, divideUp(divideUp(n, least), cmp.Or(p.force.Method, shares)))
}

// The ways of a segmented reduction, for force.Paths.Method.
const blockwise, tilewise = 1, 2

func (p *Plan) reducesEachSegmentInABlock(src *ranges.Node, segments int) bool {
	small := src.Len() <= maxBlockwiseBytes/src.Size() && segments <= maxBlockwiseSegments
	return p.force.Method == blockwise || p.force.Method != tilewise && small
}

// ---- Find ----

const findThreads, findItems, findResident = 256, 16, 8
