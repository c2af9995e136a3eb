package plan

import "github.com/warpvec/warpvec/internal/force"

// The items must be odd, and below 32 so that their flags fit in a word.
var setRows = []mergeRow{
	{8, 1 << 20, tile(256, 7, 4)},
	{4, anyLength, tile(256, 31, 3)},
	{8, anyLength, tile(256, 19, 3)},
	{16, anyLength, tile(256, 7, 4)},
	{32, anyLength, tile(256, 5, 3)},
	{80, anyLength, tile(256, 3, 1)},
}

// tuneSet returns a tile that is never virtual, and its bytes. Wide elements are not brought into it.
func (p *Plan) tuneSet(size, n int, less comparator) (shape tileShape, sharedBytes int) {
	if isWide(size) {
		return tileShape{threads: 256, items: 1, loadMethod: force.Loads}, 0
	}
	shape = p.pickTile(setRows, size, n, less)
	shape.virtual = false
	return shape, shape.bytes(size)
}
