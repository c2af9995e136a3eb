package plan

const (
	maxExpandShare                = 1 << 20 // So that a portion's bytes can be counted in an int.
	expandBlocksPerMultiprocessor = 32
)

// expandShape is the shape of an expansion. Its tile is a batch of pieces.
type expandShape struct {
	tileShape
	rounds   int // Loads in flight for each thread.
	minShare int // The least work that a block takes at one time.
}

// shortPieceChunks is the longest piece that a thread copies alone. For longer ones its scattered accesses cost more
// than balancing does.
const shortPieceChunks = 3

// maxLightBatch returns the most units that a block copies as soon as it has counted them. That saves reading the pieces twice,
// but pays only if there are enough batches to occupy the GPU.
func (p *Plan) maxLightBatch(batches int, shape expandShape) int {
	if max(batches, p.force.TuneAsForLength) < p.target.Multiprocessors {
		return 0
	}
	return 16 * shape.length()
}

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
