package plan

import (
	"cmp"
	"math/bits"

	"github.com/warpvec/warpvec/internal/ranges"
)

const (
	reduceThreads, findCoordinatesThreads = 256, 128

	// A lane has this many elements in flight, or fewer if they would take more than this many bytes.
	laneItems, laneBytes = 16, 128

	// A few waves of blocks finish soonest, until their shares are so long that uneven progress costs more than
	// starting new blocks.
	sharesPerMultiprocessor = 8
	longShareBytes          = 256 << 10
	// The block that sums the shares' results loads this many at once.
	maxShares = reduceThreads * laneItems

	// Blocks that take whole segments start soonest. Past these sizes, even tiles end sooner. A mean is the segments'
	// mean length.
	maxBlockwiseBytes    = 16 << 20
	maxBlockwiseSegments = 1 << 13
	maxBlockwiseMean     = 1 << 13
	maxWarpwiseMean      = 512

	minSharedBytes = 64 << 10 // The least of a long segment that is worth a block.
)

type reduceShape struct{ threads, items, rounds int }

// tuneReduce gives a lane the longest group that leaves few gaps in a warp's loads, since each round ends in shuffles.
// A forced tile's Resident is the number of rounds.
func (p *Plan) tuneReduce(leaves []*ranges.Node, spans, valueSize int, segmented bool) reduceShape {
	if forced := p.force.Tile; forced.Threads > 0 {
		return reduceShape{forced.Threads, forced.Items, forced.Resident}
	}
	widest, all := 1, 0 // The size of the largest leaf's elements, and of all leaves' together.
	for _, leaf := range leaves {
		widest = max(widest, leaf.Size())
		all += leaf.Size()
	}
	if leaves == nil {
		widest, all = max(8, valueSize), max(8, valueSize)
	}
	groupBytes := maxGroupBytes
	if valueSize > widest || segmented && valueSize > 4 { // Where shuffles cost more, they are worth wider gaps.
		groupBytes *= 2
	}
	items := min(laneItems, 1<<bits.Len(uint(groupBytes/widest/2)))
	if leaves == nil && spans > 2 { // Each Span that a Tabulate reads by its index takes a load for each item.
		items = min(items, 2)
	}
	inFlight := min(laneBytes/all, laneItems*max(1, 4/all))
	if !segmented && len(leaves) == 1 && all == 8 && valueSize == 8 { // Twice as many blocks then fit.
		inFlight /= 2
	}
	return reduceShape{reduceThreads, items, min(4, max(1, inFlight/items))}
}

// specializesReduce reports whether a second copy of a reduction's loop is worth its time to compile and its registers.
func (l *Launch) specializesReduce(shape reduceShape, valueSize int) bool {
	return valueSize <= 8 && l.mayRepeat(8*shape.items*shape.rounds)
}

// reduceShare returns how many elements each block of a reduction takes. A forced Method is the most blocks.
func (p *Plan) reduceShare(src *ranges.Node) int {
	n := src.Len()
	const least = reduceThreads * laneItems
	long := longShareBytes / min(max(4, src.Size()), 8)
	shares := min(max(sharesPerMultiprocessor*p.target.Multiprocessors, n/long), maxShares)
	return least * max(1, divideUp(divideUp(n, least), cmp.Or(p.force.Method, shares)))
}

// reducesInOneLaunch reports whether the last block to end should sum the shares. That saves a launch, but slows every block.
func reducesInOneLaunch(src *ranges.Node) bool { return src.Len() <= 16<<20/src.Size() }

const (
	foldThreads, foldThreadsPerMultiprocessor = 64, 256
	// A short share ends sooner, and a long one leaves less for the level above. Floats lose accuracy along a share.
	minFoldShare, maxFoldShare = 8, 64
)

// foldShare returns how many of n wide elements each thread folds.
func (p *Plan) foldShare(n int) int {
	threads := foldThreadsPerMultiprocessor * p.target.Multiprocessors
	return min(max(divideUp(max(n, p.force.TuneAsForLength), threads), minFoldShare), maxFoldShare)
}

// The ways of a segmented reduction, for force.Paths.Method.
const blockwise, tilewise = 1, 2

// segmentsPerBlock returns the most whole segments that a block takes, or 0 if the work is divided into even tiles.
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

// segmentSharers returns how many blocks share the segments that are over twice as long as a share, and that length.
func (p *Plan) segmentSharers(src *ranges.Node) (sharers, share int) {
	least := minSharedBytes / max(4, src.Size())
	if p.force.Method == blockwise { // Short ranges then have shared segments too.
		least = 1
	}
	share = max(least, divideUp(src.Len(), maxSharers))
	if src.Len() <= 4*share {
		return 0, src.Len()
	}
	return divideUp(src.Len(), share), share
}
