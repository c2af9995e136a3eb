package plan

var mergeRows = []mergeRow{
	{4, 1 << 18, tile(256, 5, 4)},
	{4, 1 << 22, tile(256, 9, 4)},
	{1, anyLength, tile(256, 60, 5)},
	{2, anyLength, tile(256, 46, 5)},
	{4, anyLength, tile(256, 41, 4)},
	{16, 1 << 20, tile(256, 5, 4)},
	{8, anyLength, tile(256, 21, 4)},
	{16, anyLength, tile(256, 7, 4)},
	{32, anyLength, tile(256, 5, 3)},
	{80, anyLength, tile(256, 3, 1)},
}

// Up to this length a launch costs more than the searches that each block would otherwise repeat.
const maxMergeInOneLaunch = 1 << 21

// tuneMerge returns the tile, and whether a kernel finds the partitions beforehand.
func (p *Plan) tuneMerge(size, n int, less comparator) (shape tileShape, prepartitioned bool) {
	return p.pickTile(mergeRows, size, n, less), max(n, p.force.TuneAsForLength) > maxMergeInOneLaunch
}

// partitionLanes returns how many lanes search for each partition. More lanes need fewer round trips to memory, but
// read more.
func (p *Plan) partitionLanes(partitions int) int {
	if partitions <= 32*p.target.Multiprocessors {
		return 8
	}
	return 1
}
