package plan

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/ranges"
)

// ---- Scans, selections and runs ----

const (
	passThreads = 256
	// A tile loads nothing while it waits for those before it, so the tiles together fill shared memory.
	passResident     = 3
	maxPassTileBytes = 71 << 10
	// How far ahead of a tile the input is prefetched. From twice this, the cache starts to drop it unread.
	leadBytes = 4 << 20
	// Up to this length, short tiles spread the work over more multiprocessors.
	maxShortPass   = 1 << 20
	shortPassItems = 13

	maxPassItems      = 31 // A Mask has a bit for each.
	maxStagedKeySize  = 32
	wideTileBytes     = 32 << 10
	maxCappedSumBytes = 16 // Larger sums would spill if registers were capped.
)

// passShape is PassShape in pass.cuh, with its block and what its Sweep prefetches.
type passShape struct {
	block
	engine       force.LoadMethod
	items, slots int
	prefetched   []*ranges.Node
	lead         int
}

// tunePass shapes the tiles of a kernel that scans the range `scanned`, lists slots if `lists`, and reads the
// ranges `read`. Any of the ranges may be nil.
func (p *Plan) tunePass(n int, scanned *ranges.Node, lists bool, read ...*ranges.Node) passShape {
	var staged []*ranges.Node
	slotBytes, sumBytes := 2*oneIf(lists), 0
	if scanned != nil {
		staged, sumBytes = append(staged, scanned), registerBytes(scanned.Size())
	}
	for _, r := range read {
		if r != nil && r.Size() <= maxStagedKeySize {
			staged = append(staged, r)
		}
	}
	for _, r := range staged {
		slotBytes += r.Size()
	}

	s := passShape{block: block{threads: passThreads}, engine: p.engine(force.BulkCopy), items: 1}
	tileBytes := min(maxPassTileBytes, p.target.sharedEach(passResident)-usualStaticBytes)
	switch {
	case p.force.Tile.Threads > 0:
		s.threads, s.items, s.resident = p.force.Tile.Threads, p.force.Tile.Items, p.force.Tile.Resident
	case scanned != nil && isWide(scanned.Size()):
		s.slots = min(passThreads, min(wideTileBytes, tileBytes)/slotBytes)
		s.threads = roundUp(s.slots, 32)
	default:
		items := tileBytes / (passThreads * slotBytes)
		switch {
		case max(n, p.force.TuneAsForLength) <= maxShortPass || staged == nil:
			items = min(items, shortPassItems)
		case items > maxPassItems*5/4 && lists:
			s.threads, items = 2*passThreads, items/2
		}
		s.items = max(0, min(maxPassItems, items)-1) | 1
		if sumBytes <= maxCappedSumBytes {
			s.resident = p.target.resident(passResident, s.threads)
		}
	}
	s.slots = cmp.Or(s.slots, s.threads*s.items)

	if lists {
		s.sharedBytes = roundUp(2*s.slots, line)
	}
	for _, r := range staged {
		s.sharedBytes += stageBytes(s.slots, r.Size())
		s.prefetched = appendInOrder(s.prefetched, r)
	}
	s.prefetched = slices.DeleteFunc(s.prefetched, func(leaf *ranges.Node) bool { return leaf.Size() > maxStagedKeySize })
	leafBytes := 0
	for _, leaf := range s.prefetched {
		leafBytes += leaf.Size()
	}
	s.lead = roundUp(leadBytes/max(1, leafBytes), line)
	return s
}

// stageBytes is Stage::kBytes.
func stageBytes(slots, size int) int { return roundUp((slots+1)*size+2*line+2*chunk, line) }

// ---- Reductions ----

const (
	reduceThreads, findCornersThreads = 256, 128

	laneItems = 16  // What a lane has in flight,
	laneBytes = 128 // unless that is more than this.

	// A few waves of blocks are soonest done, until shares are so long that uneven progress costs more than new blocks.
	sharesPerMultiprocessor = 8
	longShareBytes          = 256 << 10
	maxShares               = reduceThreads * laneItems // What the last block loads at once.

	// Blocks that take whole segments start soonest, and up to these sizes no segment holds one up for long.
	maxBlockwiseBytes    = 8 << 20
	maxBlockwiseSegments = 1 << 13
	maxBlockwiseMean     = 1 << 13
	maxWarpwiseMean      = 512
)

type reduceShape struct{ threads, items, rounds int }

// tuneReduce gives a lane the longest group that leaves few gaps in a warp's loads, since each round ends in shuffles.
// A forced tile's Resident is the number of rounds.
func (p *Plan) tuneReduce(leaves []*ranges.Node, valueSize int, segmented bool) reduceShape {
	if forced := p.force.Tile; forced.Threads > 0 {
		return reduceShape{forced.Threads, forced.Items, forced.Resident}
	}
	if isWide(valueSize) {
		return reduceShape{reduceThreads, 1, 1}
	}
	widest, all := 1, 0
	for _, leaf := range leaves {
		widest, all = max(widest, leaf.Size()), all+leaf.Size()
	}
	if leaves == nil {
		widest, all = max(8, valueSize), max(8, valueSize)
	}
	groupBytes := maxGroupBytes
	if valueSize > widest || segmented && valueSize > 4 { // Where shuffles cost more, they are worth wider gaps.
		groupBytes *= 2
	}
	items := min(laneItems, 1<<bits.Len(uint(groupBytes/widest/2)))
	inFlight := min(laneBytes/all, laneItems*max(1, 4/all))
	return reduceShape{reduceThreads, items, min(4, max(1, inFlight/items))}
}

// reduceShare returns how many elements each block of a reduction takes. A forced Method is the most blocks.
func (p *Plan) reduceShare(src *ranges.Node) int {
	n, least := src.Len(), reduceThreads*laneItems
	if isWide(src.Size()) {
		least = reduceThreads
	}
	long := longShareBytes / min(max(4, src.Size()), 8)
	shares := min(max(sharesPerMultiprocessor*p.target.Multiprocessors, n/long), maxShares)
	return least * max(1, divideUp(divideUp(n, least), cmp.Or(p.force.Method, shares)))
}

// The ways of a segmented reduction, for force.Paths.Method.
const blockwise, tilewise = 1, 2

// segmentsPerBlock returns the most whole segments that a block takes, or 0 if the work is cut into even tiles.
func (p *Plan) segmentsPerBlock(src *ranges.Node, segments int) int {
	mean := src.Len() / max(1, segments)
	small := src.Len() <= maxBlockwiseBytes/src.Size() && segments <= maxBlockwiseSegments && mean <= maxBlockwiseMean
	switch {
	case p.force.Method == tilewise || p.force.Method != blockwise && !small:
		return 0
	case mean > maxWarpwiseMean:
		return 1
	}
	return max(1, divideUp(segments, 4*p.target.Multiprocessors))
}

// ---- Find ----

const findThreads, findItems, findResident = 256, 16, 8
