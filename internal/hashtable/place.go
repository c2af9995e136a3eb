package hashtable

import (
	"reflect"
	"unsafe"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// This file has a shortcut for keys that an atomic can write. A row puts its key straight into a vacant slot, in one kernel
// and with no claim. If every row does, the keys were new and distinct, and the batch is done.

// placeNewKeys inserts some row of each key that the table lacks, and returns how many. It does nothing for other types of
// key, or on the CPU, where Go would call the store of a slot a race with the atomics on its key.
func (t *Table[K, V]) placeNewKeys(r room, rows *device.Vector[iter.Pair[K, V]]) (int, error) {
	keySize, slotSize := reflect.TypeFor[K]().Size(), reflect.TypeFor[Slot[K, V]]().Size()
	switch {
	case !IsInteger[K]() || !r.Ex.Device().Info().GPU:
		return 0, nil
	case keySize == 8 || slotSize == 8:
		return placeAs[uint64](t, r, rows)
	case keySize == 4 || slotSize == 4:
		return placeAs[uint32](t, r, rows)
	}
	return 0, nil
}

func placeAs[W uint32 | uint64, K comparable, V any](t *Table[K, V], r room, rows *device.Vector[iter.Pair[K, V]]) (int, error) {
	words := device.Reinterpret[W](t.slots)
	p := placer[W, K, V]{t.View(), words.Span(), words.Len() / t.slots.Len()}
	return r.countChanges(iter.Map(rows, ops.Bind(p, place[W, K, V])))
}

// placer has a table's slots as words too. The first word of each is its key, or else the whole slot.
type placer[W uint32 | uint64, K comparable, V any] struct {
	table     View[K, V]
	words     device.Span[W]
	wordsEach int
}

func keyIn[K comparable, W uint32 | uint64](word W) K { return *(*K)(unsafe.Pointer(&word)) }

// place reports whether a row has filled a slot, which it does unless its key is there.
func place[W uint32 | uint64, K comparable, V any](p placer[W, K, V], row iter.Pair[K, V]) bool {
	t, key := p.table, row.First
	if isZero(key) {
		return placeZeroKey(t, row)
	}
	for i := t.home(Hash(t.hasher, key)); ; i = t.after(i) {
		// These loads may come from the first-level cache. Only a vacant slot can have changed since, and the atomic finds that out.
		held := p.words.At(i * p.wordsEach)
		for keyIn[K](held) != key && (!isZero(keyIn[K](held)) || t.isDeleted(i)) {
			i = t.after(i)
			held = p.words.At(i * p.wordsEach)
		}
		if held == 0 {
			held = device.AtomicCompareAndSwap(p.words, i*p.wordsEach, 0, *(*W)(unsafe.Pointer(&row)))
		}
		if held == 0 && p.wordsEach > 1 {
			t.slots.Set(i, row)
		}
		if held == 0 || keyIn[K](held) == key {
			return held == 0
		}
	}
}

func placeZeroKey[K comparable, V any](t View[K, V], row iter.Pair[K, V]) bool {
	i := t.zeroSlot()
	isFirst := device.AtomicLoad(t.marks, i) == 0 && device.AtomicCompareAndSwap(t.marks, i, 0, holdsZeroKey) == 0
	if isFirst {
		t.slots.Set(i, row)
	}
	return isFirst
}
