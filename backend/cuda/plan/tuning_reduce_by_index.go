package plan

import (
	"math/bits"
	"reflect"

	"github.com/warpvec/warpvec/internal/ranges"
)

const (
	combineThreads = 256

	// With fewer warps on a multiprocessor, sorting is faster.
	minTableWarps, maxTableWarps = 4, 32
	// Slots for each lane are worth it while they leave room for this many warps.
	minPerLaneWarps = 16
	// A warp takes at least so many rows for each slot, to pay for clearing and combining its table.
	minRowsPerSlot = 2
	// A thread holds a few values in registers.
	maxTableRegisters = 40
)

// tableShape is the part of TableShape, in device/reduce_by_index.cuh, that depends on the groups.
type tableShape struct {
	warps, slotBits       int
	perLane               bool
	resident, sharedBytes int
}

// MaxGroupsInTables returns the most groups of an element type that ReduceByIndex keeps in shared memory. It may be 0.
func (t Target) MaxGroupsInTables(element reflect.Type) int {
	size := int(element.Size())
	if size/min(4, element.Align()) > maxTableRegisters {
		return 0
	}
	return 1 << bits.Len(uint(t.SharedLimit/minTableWarps/slotBytes(size))) / 2
}

// tuneTables returns the tables for so many groups, and whether there is room for any.
func (p *Plan) tuneTables(element reflect.Type, groups int) (tableShape, bool) {
	most := p.target.MaxGroupsInTables(element)
	if groups > most || most == 0 {
		return tableShape{}, false
	}
	perSlot := slotBytes(int(element.Size()))
	warpsFor := func(slotBits int) int { return p.target.SharedLimit / (perSlot << slotBits) }
	const laneBits = 5
	s := tableShape{slotBits: max(2, bits.Len(uint(max(1, groups)-1)))}
	if warpsFor(s.slotBits+laneBits) >= minPerLaneWarps {
		s.perLane = true
		s.slotBits += laneBits
	}
	s.warps = minTableWarps
	s.sharedBytes = s.warps * perSlot << s.slotBits
	s.resident = p.target.resident(maxTableWarps/s.warps, s.warps*warpSize)
	for s.resident > 1 && s.sharedBytes > p.target.sharedEach(s.resident) {
		s.resident--
	}
	return s, true
}

// tableBlocks returns the blocks for n rows. They are all resident at once, so that each table is combined only once.
func (p *Plan) tableBlocks(s tableShape, n int) int {
	return min(s.resident*p.target.Multiprocessors, divideUp(n, s.warps*minRowsPerSlot*max(1<<s.slotBits, 256)))
}

// tuneTableRows returns how many adjacent rows a lane takes, and in how many rounds at once.
func tuneTableRows(l *Launch, leaves []*ranges.Node, rows *ranges.Node) (items, rounds int) {
	const mostRows, mostBytes, mostInstructions = 8, 96, 4000
	mayRepeat := func(copies int) bool { return copies*l.inlined <= mostInstructions }
	widest, all := 4, 0
	for _, leaf := range leaves {
		widest = max(widest, leaf.Size())
		all += leaf.Size()
	}
	items = 1 << bits.Len(uint(chunk/widest/2))
	if hasPositions(rows) && l.holdsSpans { // Reads of a Span near the row coalesce only if a warp takes adjacent rows.
		items = 1
	}
	for items > 1 && !mayRepeat(items) {
		items /= 2
	}
	rounds = 1
	for 2*rounds*items <= mostRows && 2*rounds*items*all <= mostBytes && all > 0 && mayRepeat(2*rounds*items) {
		rounds *= 2
	}
	return items, rounds
}
