package hashtable

import (
	"math/rand/v2"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// Calls runs a table's operators. Its functions are those of package algo, which imports this one.
type Calls struct {
	Ex    device.Executor
	Copy  func(ex device.Executor, dst, src iter.Range[int]) error
	Count func(ex device.Executor, src iter.Range[int], match func(int) bool) (int, error)
}

// Insert gives each row's key that row's value, and returns how many keys were new. Of rows with equal keys the last wins.
// There must be an empty slot for each new key, and one more. It waits.
func (t *Table[K, V]) Insert(on Calls, rows *device.Vector[iter.Pair[K, V]]) (added int, _ error) {
	return t.change(on, rows, full)
}

// Delete removes the rows' keys, and returns how many entries that removed. Their slots do not become empty. It waits.
func (t *Table[K, V]) Delete(on Calls, rows *device.Vector[iter.Pair[K, V]]) (removed int, _ error) {
	return t.change(on, rows, deleted)
}

// maxBatch keeps a row's number within a claim.
const maxBatch = 1 << 30

// change gives the slots of the rows' keys a state, and returns how many did not have it before.
func (t *Table[K, V]) change(on Calls, rows *device.Vector[iter.Pair[K, V]], to state) (changed int, _ error) {
	claimed, err := device.NewUninitialized[int](on.Ex, min(rows.Len(), maxBatch))
	if err != nil {
		return 0, err
	}
	defer claimed.Close()
	for first := 0; first < max(1, rows.Len()); first += maxBatch {
		n := min(rows.Len()-first, maxBatch)
		b := batch[K, V]{t.View(), t.claims.Span(), rows.Slice(first, first+n).Span(), to, rand.Uint64()}
		slots := claimed.Slice(0, n)
		if err := on.Copy(on.Ex, slots, iter.Tabulate(n, ops.Bind(b, claim[K, V]))); err != nil {
			return changed, err
		}
		// This is no part of the Count, whose blocks would work on all regions of the table at once.
		if err := on.Copy(on.Ex, slots, iter.Map(iter.Zip(iter.Counting(0, n), slots), ops.Bind(b, commit[K, V]))); err != nil {
			return changed, err
		}
		count, err := on.Count(on.Ex, slots, isSlot)
		if err != nil {
			return changed, err
		}
		changed += count
	}
	return changed, nil
}

// batch is what the operators of a change hold. A claim is 0, or one more than the last row that wants the slot.
type batch[K comparable, V any] struct {
	table  View[K, V]
	claims device.Span[uint32]
	rows   device.Span[iter.Pair[K, V]]
	to     state
	salt   uint64
}

// rowAt returns the row whose turn it is. The last rows go first, so that the others of a frequent key find that they have
// lost, and need no atomic.
func (b batch[K, V]) rowAt(turn int) int { return b.rows.Len() - 1 - turn }

// claim returns the slot that a row has claimed, or -1 if there is nothing to delete.
func claim[K comparable, V any](b batch[K, V], turn int) int {
	row := b.rowAt(turn)
	key, own := b.rows.At(row).First, uint32(row+1)
	hash := Hash(b.table.hasher, key)
	if !EqualsItself(key) { // Each is a new entry, so they must not all share a home.
		hash = mix(b.salt + uint64(row))
	}
	for i := b.table.home(hash); ; i = b.table.after(i) {
		s := b.table.slots.At(i)
		if s.state == deleted || s.state == full && s.key != key {
			continue
		}
		if s.state == empty && b.to == deleted {
			return -1
		}
		other := device.AtomicLoad(b.claims, i)
		if other == 0 {
			other = device.AtomicCompareAndSwap(b.claims, i, 0, own)
		}
		if other == 0 {
			return i
		}
		if b.rows.At(int(other-1)).First == key {
			if other < own {
				device.AtomicMax(b.claims, i, own)
			}
			return i
		}
	}
}

// commit takes a turn and the slot that was claimed in it. If the row has won, it changes the slot and clears the claim. It
// returns the slot if that changed its state, and otherwise -1.
func commit[K comparable, V any](b batch[K, V], claimed iter.Pair[int, int]) int {
	row, i := b.rowAt(claimed.First), claimed.Second
	if i < 0 || device.AtomicLoad(b.claims, i) != uint32(row+1) {
		return -1
	}
	device.AtomicStore(b.claims, i, 0)
	entry, before := b.rows.At(row), b.table.slots.At(i).state
	b.table.slots.Set(i, Slot[K, V]{entry.First, b.to, entry.Second})
	if before == b.to {
		return -1
	}
	return i
}

func isSlot(i int) bool { return i >= 0 }
