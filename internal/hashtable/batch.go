package hashtable

import (
	"cmp"
	"math/rand/v2"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/iter"
)

// Calls runs a table's operators. Its functions are those of package algo, which imports this one.
type Calls struct {
	Ex        device.Executor
	CopySlots func(ex device.Executor, dst, src iter.Range[int]) error
	CopyFlags func(ex device.Executor, dst, src iter.Range[bool]) error
	Count     func(ex device.Executor, src iter.Range[bool], match func(bool) bool) (int, error)
}

// room is the scratch memory of a batch. It is all taken first, so that running out changes no entry.
type room struct {
	Calls
	slots   *device.Vector[int]
	changes *device.Vector[bool]
}

// inRoom calls change with room for so many rows.
func (on Calls) inRoom(rows int, change func(room) (int, error)) (int, error) {
	scope := device.NewScope(on.Ex)
	defer scope.Close()
	slots, slotsErr := device.NewUninitialized[int](scope, min(rows, maxBatch))
	changes, changesErr := device.NewUninitialized[bool](scope, rows)
	if err := cmp.Or(slotsErr, changesErr); err != nil {
		return 0, err
	}
	return change(room{on, slots, changes})
}

// countChanges reads a range once, in order. The blocks of a Count would work on all regions of the table at once.
func (r room) countChanges(changes iter.Range[bool]) (int, error) {
	stored := r.changes.Slice(0, changes.Len())
	if err := r.CopyFlags(r.Ex, stored, changes); err != nil {
		return 0, err
	}
	return r.Count(r.Ex, stored, isTrue)
}

func isTrue(b bool) bool { return b }

// Insert gives each row's key that row's value, and returns how many keys were new. Of rows with equal keys the last wins.
// There must be an empty slot for each new key, and one more. It waits.
func (t *Table[K, V]) Insert(on Calls, rows *device.Vector[iter.Pair[K, V]]) (added int, _ error) {
	return on.inRoom(rows.Len(), func(r room) (int, error) {
		placed, err := t.placeNewKeys(r, rows)
		if err != nil || placed == rows.Len() && placed > 0 && !queue.Of(on.Ex).CompilesAhead() {
			return placed, err
		}
		changed, err := t.change(r, rows, false)
		return placed + changed, err
	})
}

// Delete removes the rows' keys, and returns how many entries that removed. Their slots do not become empty. It waits.
func (t *Table[K, V]) Delete(on Calls, rows *device.Vector[iter.Pair[K, V]]) (removed int, _ error) {
	return on.inRoom(rows.Len(), func(r room) (int, error) { return t.change(r, rows, true) })
}

// maxBatch keeps a row's number within a claim.
const maxBatch = 1 << 29

// change inserts or deletes the rows, and returns by how many that changed the number of entries.
func (t *Table[K, V]) change(r room, rows *device.Vector[iter.Pair[K, V]], deletes bool) (changed int, _ error) {
	for first := 0; first < max(1, rows.Len()); first += maxBatch {
		n := min(rows.Len()-first, maxBatch)
		b := batch[K, V]{t.View(), rows.Slice(first, first+n).Span(), deletes, rand.Uint64()}
		slots := r.slots.Slice(0, n)
		if err := r.CopySlots(r.Ex, slots, b.claims()); err != nil {
			return changed, err
		}
		count, err := r.countChanges(b.commits(slots))
		if err != nil {
			return changed, err
		}
		changed += count
	}
	return changed, nil
}

// batch is what the operators of a change hold. A claim is 0, or one more than the last row that wants the slot.
type batch[K comparable, V any] struct {
	table   View[K, V]
	rows    device.Span[iter.Pair[K, V]]
	deletes bool
	salt    uint64
}

// rowAt returns the row whose turn it is. The last rows go first, so that the others of a frequent key find that they have
// lost, and need no atomic.
func (b batch[K, V]) rowAt(turn int) int { return b.rows.Len() - 1 - turn }

// claim returns the slot that a row has claimed, or -1 if there is nothing to delete.
func claim[K comparable, V any](b batch[K, V], turn int) int {
	t, row := b.table, b.rowAt(turn)
	key, own := b.rows.At(row).First, uint32(row+1)
	if isZero(key) {
		t.raiseClaim(t.zeroSlot(), device.AtomicLoad(t.marks, t.zeroSlot()), own)
		return t.zeroSlot()
	}
	hash := Hash(t.hasher, key)
	if !EqualsItself(key) { // Each is a new entry, so they must not all share a home.
		hash = mix(b.salt + uint64(row))
	}
	for i := t.home(hash); ; i = t.after(i) {
		held := t.slots.At(i).First
		if held != key && !isZero(held) {
			continue
		}
		mark := device.AtomicLoad(t.marks, i)
		if mark == wasDeleted {
			continue
		}
		if held != key && b.deletes {
			return -1
		}
		if mark == 0 {
			mark = device.AtomicCompareAndSwap(t.marks, i, 0, own)
		}
		if mark == 0 {
			return i
		}
		if held == key || b.rows.At(int(mark-1)).First == key {
			t.raiseClaim(i, mark, own)
			return i
		}
	}
}

// raiseClaim makes a claim on a slot, unless the mark that it had shows a later row's.
func (t View[K, V]) raiseClaim(i int, mark, claim uint32) {
	if mark&claimBits < claim {
		device.AtomicMax(t.marks, i, mark&^claimBits|claim)
	}
}

// commit takes a turn and the slot that was claimed in it. If the row has won, it changes the slot and clears the claim. It
// reports whether the slot has gained or lost an entry.
func commit[K comparable, V any](b batch[K, V], claimed iter.Pair[int, int]) bool {
	t, row, i := b.table, b.rowAt(claimed.First), claimed.Second
	if i < 0 {
		return false
	}
	mark := device.AtomicLoad(t.marks, i)
	if mark&claimBits != uint32(row+1) {
		return false
	}
	wasFull := IsFull(Marked[K, V]{First: t.slots.At(i), Second: mark})
	var slot Slot[K, V]
	if !b.deletes {
		slot = b.rows.At(row)
	}
	t.slots.Set(i, slot)
	t.markAfterChange(i, b.deletes)
	return wasFull == b.deletes
}

func (t View[K, V]) markAfterChange(i int, deleted bool) {
	var mark uint32
	switch {
	case i == t.zeroSlot() && !deleted:
		mark = holdsZeroKey
	case i != t.zeroSlot() && deleted:
		mark = wasDeleted
		if device.AtomicLoad(t.marks, t.summarySlot()) == 0 {
			device.AtomicStore(t.marks, t.summarySlot(), wasDeleted)
		}
	}
	device.AtomicStore(t.marks, i, mark)
}
