package plan

import "github.com/warpvec/warpvec/internal/ranges"

const firstOfTilesThreads = 128

func (p *Plan) tuneDifference(src *ranges.Node) tileShape {
	items := min(8, max(1, chunk/registerBytes(src.Size())))
	if p.transformsSingly(src.Len()) {
		items = 1
	}
	return tile(256, items, 0).unlessForced(p.force.Tile)
}
