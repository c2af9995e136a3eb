package plan

// This file holds the sizes and constants that both the host and the kernels need, each with its name in C++.
// TestGoAndCxxAgreeOnSizes asserts that the two copies are equal.

const (
	warpSize   = 32  // kWarpSize.
	chunk      = 16  // kChunk: the widest access.
	line       = 128 // kLine: a cache line.
	indexBytes = 8   // sizeof(Index), and of other counts.

	maxSlices        = 16  // kMaxSlices: the most runs that one tile merges.
	maxSharers       = 128 // kMaxSharers.
	maxStagedKeySize = 32  // kMaxStagedKeySize.

	hotCopies = 128 // kHotCopies.
	maxFan    = 512 // kMaxFan.

	handleBytes          = 4  // sizeof(Handle), for a wide element.
	twoWayPartitionBytes = 16 // sizeof(Cursors<Index>).
	coordinateBytes      = 16 // sizeof(Coordinate).
	findStateBytes       = 16 // sizeof(FindState).
	segmentBytes         = 16 // sizeof(Segment).
	segmentSummaryBytes  = 32 // sizeof(SegmentMap::Summary).

	digitValues     = 256                    // kRadix.
	radixStateBytes = 8*digitValues*8 + line // sizeof(RadixState), rounded up to a cache line.

	selectBits       = 11                      // kSelectBits.
	selectThreads    = 1024                    // kSelectThreads.
	digitCountsBytes = 2*chunk + 4<<selectBits // sizeof(DigitCounts).
)

// counted is Counted: what a histogram's block counts in shared memory.
type counted int

const (
	everyBin counted = iota
	frequentBins
	byteValues
)

// alignmentFor is alignment_for: the widest access that an element of this size allows.
func alignmentFor(size int) int { return min(chunk, size&-size) }

// registerBytes returns how much of the registers an element takes. Each of a Cell's words takes a whole register,
// but elements of one or two bytes can be packed.
func registerBytes(size int) int {
	if size <= 2 {
		return size
	}
	return 4 * size / min(4, alignmentFor(size))
}

// isWide is kWide: whether an element is too large for registers.
func isWide(size int) bool { return registerBytes(size) > 80 }

// bytes is TileShape::kBytes, for elements of the given size.
func (t tileShape) bytes(size int) int {
	elements := roundUp((t.length()+t.threads/warpSize+t.items)*size+t.threads/8, chunk) + (2*maxSlices+1)*chunk
	if isWide(size) {
		return elements + t.bytes(handleBytes)
	}
	return elements
}

// interleaves is DigitSplit::kInterleaves.
func interleaves(keySize, valueSize int) bool { return keySize == 4 && valueSize == 4 }

// stageBytes is Stage::kBytes.
func stageBytes(tileLength, size int) int { return roundUp((tileLength+1)*size+2*line+2*chunk, line) }

// positionListBytes is PositionList::kBytes.
func positionListBytes(tileLength int) int { return roundUp(2*tileLength, line) }

// transformStageBytes is Transform::kStageBytes, for an input whose elements have the given size.
func transformStageBytes(tileLength, size int) int { return roundUp(tileLength*size, line) + line }

// sumSize is kUsedBytes of a Sum of elements of the given size.
func sumSize(size int, keyed bool) int {
	if keyed {
		return roundUp(size, 4) + 4
	}
	return size
}

// slotBytes returns how much of SharedTotals one slot takes, for elements of the given size.
func slotBytes(size int) int { return roundUp(size, 4) + 1 }

// fillBytes is FillBuckets::kSharedBytes.
func fillBytes(tileLength, rowSize int) int { return tileLength * (rowSize + 2) }

// totalBytes is sizeof(Total).
func totalBytes(size int) int { return roundUp(roundUp(size, 4)+4, alignmentFor(size)) }

// countTreeBytes returns the size of a CountTree for so many kinds of count, rounded up to a cache line.
func countTreeBytes(tiles, kinds int) int {
	const upperLevels = 4
	nodes := upperLevels*(tiles/warpSize/warpSize+1)*warpSize + tiles
	return roundUp(nodes*kinds*8, line)
}

// sumTreeBytes returns room for the families that SumTree::family_of numbers, and one more.
func sumTreeBytes(tiles, sumSize int) int {
	families := 1
	for nodes := tiles; nodes > 0; nodes /= warpSize {
		families += nodes/warpSize + 1
	}
	return families * warpSize * 8 * divideUp(sumSize, 4)
}

// searchTreeNodes is SearchTree::nodes_for: the nodes of a level that has so many samples.
func searchTreeNodes(samples, nodeBits int) int { return samples>>nodeBits + 1 }

// segmentRunLength is SegmentMap::kRunLength.
func segmentRunLength(pitch, slack int) int { return max(1, slack/pitch) * pitch }

// rowParts is MoveRows::kParts: the threads that move a row of the given size.
func rowParts(size int) int { return size / alignmentFor(size) }

// tiesPitch is SortTies::kPitch: how far apart its tiles start.
func tiesPitch(shape tileShape) int { return shape.length() - maxTiedRun }
