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
func (t *Table[K, V]) placeNewKeys(on Calls, rows *device.Vector[iter.Pair[K, V]], slots *device.Vector[int]) (int, error) {
	if IsInteger[K]() && on.Ex.Device().Info().GPU {
		switch reflect.TypeFor[K]().Size() {
		case 4:
			return placeAs[uint32](t, on, rows, slots)
		case 8:
			return placeAs[uint64](t, on, rows, slots)
		}
	}
	return 0, nil
}

func placeAs[W uint32 | uint64, K comparable, V any](
	t *Table[K, V], on Calls, rows *device.Vector[iter.Pair[K, V]], slots *device.Vector[int],
) (int, error) {
	words := device.Reinterpret[W](t.slots)
	p := placer[W, K, V]{t.View(), words.Span(), words.Len() / t.slots.Len()}
	if err := on.Copy(on.Ex, slots, iter.Map(rows, ops.Bind(p, place[W, K, V]))); err != nil {
		return 0, err
	}
	return on.Count(on.Ex, slots, isSlot)
}

// placer has a table's slots as words too. The first word of each is its key.
type placer[W uint32 | uint64, K comparable, V any] struct {
	table     View[K, V]
	words     device.Span[W]
	wordsEach int
}

// place returns the slot that a row has filled, or -1 if its key was there.
func place[W uint32 | uint64, K comparable, V any](p placer[W, K, V], row iter.Pair[K, V]) int {
	t, key := p.table, row.First
	word := *(*W)(unsafe.Pointer(&key))
	if word == 0 {
		return placeZeroKey(t, row)
	}
	for i := t.home(Hash(t.hasher, key)); ; i = t.after(i) {
		held := device.AtomicLoad(p.words, i*p.wordsEach)
		if held == 0 && !t.isDeleted(i) {
			held = device.AtomicCompareAndSwap(p.words, i*p.wordsEach, 0, word)
			if held == 0 {
				t.slots.Set(i, row)
				return i
			}
		}
		if held == word {
			return -1
		}
	}
}

func placeZeroKey[K comparable, V any](t View[K, V], row iter.Pair[K, V]) int {
	i := t.zeroSlot()
	if device.AtomicLoad(t.marks, i) != 0 || device.AtomicCompareAndSwap(t.marks, i, 0, holdsZeroKey) != 0 {
		return -1
	}
	t.slots.Set(i, row)
	return i
}
