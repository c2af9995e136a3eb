package plan

const gridThreads, maxGridRows = 256, 8

// gridRows returns how many rows each thread of a grid takes: several, once they would fill the GPU many times over.
func (p *Plan) gridRows(points int) int {
	waves := max(points, p.force.TuneAsForLength) / (p.target.Multiprocessors * p.target.ResidentThreads)
	return min(max(1, waves/8), maxGridRows)
}

func (p *Plan) tuneVisitSegments() expandShape {
	return expandShape{tile(256, 4, 0).unlessForced(p.force.Tile), 1, 1024}
}
