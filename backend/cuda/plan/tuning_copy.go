package plan

import (
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/ranges"
)

// unlessForced returns the forced tile, if there is one.
func (t tileShape) unlessForced(forced force.Tile) tileShape {
	if forced.Threads > 0 {
		return tile(forced.Threads, forced.Items, forced.Resident)
	}
	return t
}

// ---- For and ForEach ----

// tuneFor keeps a warp on adjacent elements, since the operator does its own accesses. Threads take several in
// turn once there are enough to fill the GPU many times over, as blocks cannot start as fast as short ones end.
func (p *Plan) tuneFor(n, size int) transformShape {
	t := tile(256, 1, 0)
	switch share := n / p.target.Multiprocessors; {
	case size > chunk || share < 4<<10:
	case share < 16<<10:
		t = tile(256, 2, 0)
	default:
		t = tile(128, 4, 0)
	}
	t = t.unlessForced(p.force.Tile)
	return transformShape{force.Loads, t.threads, 1, t.slots()}
}

// ---- Copy and Fill ----

const (
	overlapScratchBytes = 16 << 20 // It stays in the second-level cache.

	uploadBytes, uploadThreads = 4080, 128 // With two more words, the most that a kernel takes in CUDA 12.0.
)

// ---- AdjacentDifference ----

const firstOfTilesThreads = 128

func (p *Plan) tuneDifference(src *ranges.Node) tileShape {
	items := min(8, max(1, chunk/registerBytes(src.Size())))
	if p.transformsSingly(src.Len()) {
		items = 1
	}
	return tile(256, items, 0).unlessForced(p.force.Tile)
}

// ---- CopyRanges, CopyBatched and RunLengthDecode ----

const (
	maxExpandShare                = 1 << 20 // So that a stretch's bytes can be counted in an int.
	expandBlocksPerMultiprocessor = 32
)

// expandShape has a tile of pieces, which is a batch.
type expandShape struct {
	tileShape
	rounds   int // Loads in flight for each thread.
	minShare int // Of the work, for one block at one time.
}

// shortPieceChunks is the most that a thread copies alone. With more, its scattered accesses cost more than balancing.
const shortPieceChunks = 3

func (p *Plan) tuneCopyPieces(size int, plain bool) expandShape {
	rounds := 2
	if !plain {
		rounds = min(4, max(1, 2*chunk/registerBytes(size)))
	}
	return expandShape{tile(256, 2, 0).unlessForced(p.force.Tile), rounds, 512}
}

func (p *Plan) tuneDecode() expandShape {
	return expandShape{tile(256, 4, 0).unlessForced(p.force.Tile), 1, 2048}
}

func tuneSumBatches(batches int) tileShape {
	if batches <= 512 {
		return tile(128, 4, 0)
	}
	return tile(512, 16, 0)
}
