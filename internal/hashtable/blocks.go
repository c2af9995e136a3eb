package hashtable

import (
	"runtime"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// This file has the two steps of a batch as ranges. The CPU takes them a block of rows at a time. An atomic waits for its cache
// miss, so it first reads all the block's marks in a short loop, in which the misses overlap.

// claims returns the slot that is claimed in each turn.
func (b batch[K, V]) claims() iter.Range[int] {
	turns := iter.Counting(0, b.rows.Len())
	return ranges.ByBlocks(ranges.Of(iter.Map(turns, ops.Bind(b, claim[K, V]))), ranges.Of(turns), func(slots, turns []int) {
		for i, turn := range turns {
			slots[i] = b.table.home(Hash(b.table.hasher, b.rows.At(b.rowAt(turn)).First))
		}
		var key K
		for _, home := range slots {
			key = b.table.slots.At(home).First
			device.AtomicLoad(b.table.marks, home)
			runtime.KeepAlive(&key)
		}
		for i, turn := range turns {
			slots[i] = claim(b, turn)
		}
	})
}

// commits takes the claimed slots, and returns whether each turn's has gained or lost an entry.
func (b batch[K, V]) commits(slots iter.Range[int]) iter.Range[bool] {
	claimed := iter.Zip(iter.Counting(0, slots.Len()), slots)
	changes := iter.Map(claimed, ops.Bind(b, commit[K, V]))
	return ranges.ByBlocks(ranges.Of(changes), ranges.Of(claimed), func(changes []bool, claimed []iter.Pair[int, int]) {
		for _, c := range claimed {
			device.AtomicLoad(b.table.marks, max(0, c.Second))
		}
		for i, c := range claimed {
			changes[i] = commit(b, c)
		}
	})
}
