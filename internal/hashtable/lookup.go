package hashtable

import (
	"slices"

	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// Lookup returns what View.Get does for each key.
func (t *Table[K, V]) Lookup(keys iter.Range[K]) iter.Range[iter.Pair[V, bool]] {
	results := iter.Map(keys, ops.Bind(t.View(), get[K, V]))
	return ranges.ByBlocks(ranges.Of(results), ranges.Of(keys), t.getAll)
}

func get[K comparable, V any](t View[K, V], key K) iter.Pair[V, bool] {
	value, found := t.Get(key)
	return iter.Pair[V, bool]{First: value, Second: found}
}

// getAll is get for the CPU. It first reads the homes of many keys in a short loop, in which the cache misses overlap.
func (t *Table[K, V]) getAll(results []iter.Pair[V, bool], keys []K) {
	view, slots := t.View(), ranges.Of[Slot[K, V]](t.slots).Slice()
	slots = slots[:len(slots)-extraSlots]
	hasDeleted := view.marks.At(view.summarySlot()) != 0
	var homes [64]uint64
	for some := range slices.Chunk(keys, len(homes)) {
		HashAll(t.hasher, homes[:len(some)], some)
		for i := range some {
			homes[i] = uint64(homeAmong(len(slots), homes[i]))
			results[i].First = slots[homes[i]].Second
		}
		for i, key := range some {
			results[i] = search(slots, int(homes[i]), key)
			if isZero(key) || hasDeleted && !results[i].Second {
				results[i] = get(view, key)
			}
		}
		results = results[len(some):]
	}
}

// search stops at the first vacant slot.
func search[K comparable, V any](slots []Slot[K, V], i int, key K) iter.Pair[V, bool] {
	var zero K
	for slots[i].First != key {
		if slots[i].First == zero {
			return iter.Pair[V, bool]{}
		}
		i++
		if i == len(slots) {
			i = 0
		}
	}
	return iter.Pair[V, bool]{First: slots[i].Second, Second: true}
}
