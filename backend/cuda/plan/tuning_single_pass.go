package plan

import (
	"slices"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/ranges"
)

const (
	passThreads = 256
	// A tile loads nothing while it waits for those before it, so the tiles together fill shared memory.
	passResident     = 3
	maxPassTileBytes = 71 << 10
	// How far ahead of a tile the input is prefetched. At twice this distance, the cache starts to drop it unread.
	prefetchBytes = 4 << 20
	// Up to this length, short tiles spread the work over more multiprocessors.
	maxShortPass   = 1 << 20
	shortPassItems = 13
	// Past this length, a scan of plain 8-byte elements gains more from a fourth tile than from longer ones.
	maxPassOfThree = 1 << 25

	maxPassItems      = 31 // A Mask has a bit for each.
	maxCappedSumBytes = 16 // Larger sums would spill if registers were capped.

	// Wide elements up to both these sizes are scanned sooner in one pass than in shares.
	maxPassSumBytes, maxPassSumRegisters = 72, 36
)

// scansInOnePass reports whether the single-pass kernels can combine a range's elements, of which a thread holds several.
// The operator may give a register to each field.
func scansInOnePass(r *ranges.Node) bool {
	return !isWide(r.Size()) || r.Size() <= maxPassSumBytes && r.Size()/min(4, r.Element.Align()) <= maxPassSumRegisters
}

// passShape is SinglePassShape in block/single_pass_shape.cuh, with its block and what it prefetches.
type passShape struct {
	block
	loadMethod       force.LoadMethod
	items            int
	prefetched       []*ranges.Node
	prefetchDistance int // In elements.
}

func (s passShape) length() int { return s.threads * s.items }

// tunePass shapes the tiles of a single-pass kernel. The kernel scans the range `scanned`, reads the ranges `read`, and
// keeps a PositionList if `lists` is set. Any of the ranges may be nil.
func (p *Plan) tunePass(n int, scanned *ranges.Node, lists bool, read ...*ranges.Node) passShape {
	n = max(n, p.force.TuneAsForLength)
	var staged []*ranges.Node
	bytesEach := 2 * oneIf(lists) // The shared memory for each position of a tile.
	sumBytes := 0
	if scanned != nil {
		staged = append(staged, scanned)
		sumBytes = registerBytes(scanned.Size())
	}
	for _, r := range read {
		if r != nil && r.Size() <= maxStagedKeySize {
			staged = append(staged, r)
		}
	}
	for _, r := range staged {
		bytesEach += r.Size()
	}

	s := passShape{block: block{threads: passThreads}, loadMethod: p.loadMethod(force.BulkCopy), items: 1}
	tileBytes := min(maxPassTileBytes, p.target.sharedEach(passResident)-usualStaticBytes)
	switch {
	case p.force.Tile.Threads > 0:
		s.threads, s.items, s.resident = p.force.Tile.Threads, p.force.Tile.Items, p.force.Tile.Resident
	case len(staged) == 1 && sumBytes == 8 && !lists && n > maxPassOfThree && p.target.Architecture == 90:
		s.items, s.resident = 27, 4
	default:
		items := tileBytes / (passThreads * bytesEach)
		switch {
		case n <= maxShortPass || staged == nil:
			items = min(items, shortPassItems)
		case items > maxPassItems*5/4 && lists:
			s.threads *= 2
			items /= 2
		}
		s.items = max(0, min(maxPassItems, items)-1) | 1 // Rounded down to an odd number.
		if sumBytes <= maxCappedSumBytes {
			s.resident = p.target.resident(passResident, s.threads)
		}
	}

	if lists {
		s.sharedBytes = positionListBytes(s.length())
	}
	for _, r := range staged {
		s.sharedBytes += stageBytes(s.length(), r.Size())
		s.prefetched = appendInOrder(s.prefetched, r)
	}
	s.prefetched = slices.DeleteFunc(s.prefetched, func(leaf *ranges.Node) bool { return leaf.Size() > maxStagedKeySize })
	leafBytes := 0
	for _, leaf := range s.prefetched {
		leafBytes += leaf.Size()
	}
	s.prefetchDistance = roundUp(prefetchBytes/max(1, leafBytes), line)
	return s
}
