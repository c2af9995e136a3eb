package plan

import (
	"math/bits"
	"reflect"
	"sort"

	"github.com/warpvec/warpvec/internal/ranges"
)

const (
	combineThreads = 256
	adjacentRows   = 4 // The most that a lane takes in one load.

	// A thread holds a few rows in registers. Wider ones are sorted.
	maxRowRegisters = 48
	// A block takes at least so many rows for each slot, to pay for clearing and combining its table.
	minRowsPerSlot = 4
	// Where there are more groups than this for each row, sorting the rows is faster than visiting every group.
	maxGroupsPerRow = 16

	// A pass into this many buckets runs at the speed of a copy. One into twice as many takes 10% longer.
	bestFanBits = 8
	// Past this there would be too many buckets for two passes.
	maxBucketBits = 18
)

// tableBytes returns the dynamic shared memory of a block that keeps tables. It has a multiprocessor to itself.
func (p *Plan) tableBytes() int { return p.target.SharedLimit - line }

func rowRegisters(rowSize int) int { return divideUp(registerBytes(rowSize), 4) }

// FitsInTables reports whether a row of this type is narrow enough for tables in shared memory.
func FitsInTables(row reflect.Type) bool { return rowRegisters(int(row.Size())) <= maxRowRegisters }

// tableBlock returns the block of a kernel that keeps tables.
func (p *Plan) tableBlock(rowSize int) block {
	b := block{threads: 1024, resident: 1, sharedBytes: p.tableBytes()}
	switch registers := rowRegisters(rowSize); {
	case registers > 32:
		b.threads = 256
	case registers > 14:
		b.threads = 512
	}
	return b
}

// largestTables returns the tables that hold the most groups, which may be none. keySize is 0 if they have no dictionary.
func (p *Plan) largestTables(rowSize, keySize, valueSize int) tables {
	t := tables{valueSize: valueSize, keySize: keySize}
	if rowRegisters(rowSize) > maxRowRegisters {
		return t
	}
	t.hotGroups = min(32, p.tableBytes()/10/hotCopies/slotBytes(valueSize))
	if keySize > 0 {
		t.entries = 1 << bits.Len(uint(min(1<<15, p.tableBytes()/6))) / 2
	}
	return p.withMostGroups(t)
}

// withMostGroups returns t with as many groups as there is room for.
func (p *Plan) withMostGroups(t tables) tables {
	most := p.tableBytes()
	if t.entries > 0 {
		most = t.entries / 3
	}
	t.groups = sort.Search(most, func(groups int) bool {
		t.groups = groups + 1
		return t.bytes() > p.tableBytes()
	})
	return t
}

// tablesFor narrows the largest tables to so many groups, and spends the room on copies. A part has about so many rows.
func (p *Plan) tablesFor(t tables, groups, rows, threads int) tables {
	const entriesPerKey = 64 // A warp waits for its longest search, so even rare collisions cost.
	t.groups = groups
	t.entries = min(t.entries, 1<<bits.Len(uint(entriesPerKey*max(1, groups))))
	for 2<<t.copyBits <= threads && groups<<t.copyBits <= rows/minRowsPerSlot/2 {
		more := t
		more.copyBits++
		if 1<<more.copyBits >= hotCopies {
			more.hotGroups = 0
		}
		if more.bytes() > p.tableBytes() {
			break
		}
		t = more
	}
	return t
}

// tableShares returns how blocks divide rows for tables of so many groups. Only long buckets are worth cutting.
func (p *Plan) tableShares(b bucketed, groups int) sharing {
	const minShare = 4096
	s := sharing{share: roundUp(max(minShare, divideUp(b.rows.Len(), p.target.Multiprocessors)), line)}
	if b.count == 1 {
		s.share = max(s.share, roundUp(minRowsPerSlot*groups, line))
	} else {
		s.mostWhole = max(s.share/8, minRowsPerSlot*groups)
	}
	return s
}

// groupShares is tableShares for GroupBy, where one block that ends the work is faster than many that leave another round.
func (p *Plan) groupShares(b bucketed, keys int) sharing {
	const maxRowsForOneBlock = 3 << 16
	if b.count == 1 && b.rows.Len() <= maxRowsForOneBlock {
		return sharing{share: max(1, b.rows.Len())}
	}
	return p.tableShares(b, keys)
}

// partLength returns about how many rows a part has.
func partLength(b bucketed, s sharing) int { return min(s.share, b.rows.Len()/b.count) }

// indexGroupBits returns how many of an index's last bits choose its group within a bucket. Small tables leave room for copies.
func indexGroupBits(indexBits, mostGroups int) int {
	most := bits.Len(uint(mostGroups)) - 1
	return min(most, max(most-3, indexBits-bestFanBits))
}

// hashBucketBits returns how many bits of a hash choose a bucket, if n rows have at most so many keys.
func hashBucketBits(n, keys, mostGroups int) int {
	const minBucketLength = 2048
	return max(1, bits.Len(uint(keys/max(1, mostGroups*7/8))), min(bestFanBits, bits.Len(uint(n/minBucketLength))))
}

// countTile fills a multiprocessor with threads, unless the items are too wide for the few registers that each then has.
func countTile(size int) tileShape {
	return tile(512, max(1, 8/rowRegisters(size)), max(1, 4/divideUp(size, 16)))
}

// fillTile returns the longest tile that fits, whose runs are then long enough to fill most sectors. It has no items if none fits.
func (p *Plan) fillTile(rowSize int) tileShape {
	const staticBytes = 7 << 10
	t := tile(1024, min(16, 32/rowRegisters(rowSize)), 1)
	if t.items < 4 {
		t = tile(maxFan, 64/rowRegisters(rowSize), 1)
	}
	t.items = min(t.items, (p.target.SharedLimit-staticBytes)/fillBytes(t.threads, rowSize))
	return t
}

// tileShares gives each resident block a share of whole tiles.
func (p *Plan) tileShares(n int, t tileShape) sharing {
	blocks := p.target.resident(t.resident, t.threads) * p.target.Multiprocessors
	return sharing{share: max(1, divideUp(n, blocks*t.length())) * t.length()}
}

// tableRows returns how many rows a lane may add to a table at once.
func tableRows(rowSize int) int { return max(1, min(8, 24/rowRegisters(rowSize))) }

// tuneRowReader returns how many adjacent rows a lane takes, and in how many rounds at once. It takes at most so many in all.
func tuneRowReader(l *Launch, leaves []*ranges.Node, rows *ranges.Node, most, mostAdjacent int) (items, rounds int) {
	const mostBytes, mostInstructions = 128, 2000
	widest, all := 4, 0
	for _, leaf := range leaves {
		widest = max(widest, leaf.Size())
		all += leaf.Size()
	}
	most = max(1, min(most, mostBytes/max(1, all), mostInstructions/max(1, l.inlined)))
	items = 1 << bits.Len(uint(min(chunk/widest, most, mostAdjacent)/2))
	if hasPositions(rows) && l.spans > 0 { // Reads of a Span near the row coalesce only if a warp takes adjacent rows.
		items = 1
	}
	return items, most / items
}
