package plan

import (
	"slices"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/translate"
)

// This file holds the tuning that the kernels built on block/merge_tile.cuh share.

const (
	partitionThreads = 128

	virtualTileShare                 = 32 // Virtual tiles take at most this fraction of the input's bytes, or one tile.
	maxVirtualTilesPerMultiprocessor = 8
)

// virtualTiles returns how many virtual tiles one launch takes, in a call on n elements of the given size.
func (p *Plan) virtualTiles(n, size, tileBytes int) int {
	return min(max(1, n/virtualTileShare*size/tileBytes), maxVirtualTilesPerMultiprocessor*p.target.Multiprocessors)
}

const (
	// If the comparator reads memory, more resident threads hide its waits.
	maxItemsWhenReading = 17
	// A thread's own sort has up to items²/2 copies of the comparator. This bounds its items times their instructions.
	maxItemInstructions = 1200
	// If the comparator is called, a thread's items stay in registers across each call.
	maxItemsWhenCalling = 11
	// A long comparator needs registers of its own.
	minLongComparator, maxResidentThreadsWhenLong = 100, 1024
)

// maxInlined returns the most instructions that c may have to be inlined, in a kernel for elements of the given size. With
// large ones a thread has few items, and so few copies of it.
func (c comparator) maxInlined(size int) int {
	if c.through != nil || registerBytes(size) > chunk {
		return maxInlinedOperator
	}
	return maxInlinedComparator
}

// suited returns a tile that was tuned for a plain comparator, changed to suit c.
func (c comparator) suited(t tileShape) tileShape {
	if c.Func == nil {
		return t
	}
	op, _, _ := translate.Translate(c.Func, nil) // The launch reports any error.
	if op.Instructions > maxInlinedComparator {
		t.items = min(t.items, maxItemsWhenCalling)
	} else {
		t.items = min(t.items, maxItemInstructions/max(1, op.Instructions)|1)
	}
	if op.Instructions >= minLongComparator {
		t.resident = min(t.resident, maxResidentThreadsWhenLong/t.threads)
	}
	if op.Spans > 0 {
		t.items = min(t.items, maxItemsWhenReading)
	}
	return t
}

// wideTile returns the tile for wide elements of the given size. fit then shortens it until enough are resident.
func wideTile(size int) tileShape {
	if size <= 64 {
		return tile(256, 7, 4)
	}
	return tile(128, 7, 4)
}

// mergeRow is the tile to use up to an element size and a length.
type mergeRow struct {
	maxRegisterBytes, maxLength int
	tile                        tileShape
}

// pickTile takes the first row that allows n elements of the given size, and fits its tile to the target.
func (p *Plan) pickTile(rows []mergeRow, size, n int, less comparator) tileShape {
	if isWide(size) {
		return p.fit(less.suited(wideTile(size)), p.force.Tile, size)
	}
	t := rows[slices.IndexFunc(rows, func(row mergeRow) bool {
		return registerBytes(size) <= row.maxRegisterBytes && max(n, p.force.TuneAsForLength) <= row.maxLength
	})].tile
	return p.fit(less.suited(t), p.force.Tile, size)
}

// fit shrinks a tile to the target's shared memory. If a tile for two warps is still too large, it makes it virtual.
func (p *Plan) fit(t tileShape, forced force.Tile, size int) tileShape {
	if forced.Threads > 0 {
		t = tile(forced.Threads, forced.Items, forced.Resident)
	} else {
		t = p.keepResident(t, size)
	}
	tooLarge := func() bool { return t.bytes(size)+staticSharedBytes > p.target.SharedLimit }
	for t.threads > 64 && tooLarge() {
		t.threads /= 2
	}
	t.loadMethod = p.loadMethod(force.BulkCopy)
	if tooLarge() || p.force.VirtualTiles == force.On {
		t.loadMethod = force.Loads
		t.virtual = true
	}
	return t
}

// keepResident is for GPUs with less shared memory than an H100. It shortens a tile until as many are resident as it
// was tuned for. A thread's items still take an odd number of stores, whether one, two or four items go in each.
func (p *Plan) keepResident(t tileShape, size int) tileShape {
	t.resident = p.target.resident(t.resident, t.threads)
	step := 2 * (t.items & -t.items)
	for t.items > step && t.bytes(size)+usualStaticBytes > p.target.sharedEach(t.resident) {
		t.items -= step
	}
	return t
}
