package algo

import (
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/hashtable"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// This file has GroupBy's method for few groups. A sample finds the frequent keys, a perfect hash table numbers them, and the
// rows are reduced by those numbers.

// sampleKeys returns the distinct keys of so many rows, but for those that hold a NaN. The rows are evenly spread.
func sampleKeys[K comparable](scope *device.Scope, keys iter.Range[K], length int) (*device.Vector[K], error) {
	rows := iter.Tabulate(length, ops.Bind(keys.Len()/max(1, length), sampledRow))
	sample := iter.Permute(keys, rows)
	parts, err := grouper[K, bool]{scope, ops.Or}.bySorting(sample, noValues(sample))
	if err != nil {
		return nil, err
	}
	if hashtable.IsInteger[K]() {
		return parts[0].keys, nil
	}
	distinct, err := concatenate(scope, parts)
	if err != nil {
		return nil, err
	}
	return Filter(scope, distinct.keys, hashtable.EqualsItself[K])
}

// sampledRow picks a row at random from each stretch, so that no period in the keys hides any of them.
func sampledRow(stretch, i int) int { return i*stretch + ops.Random{}.IntN(i, stretch) }

// dictionary is the table of the frequent keys.
type dictionary[K comparable] struct {
	table  hashtable.Perfect[K]
	keys   *device.Vector[K]     // Those of its slots.
	filled *device.Vector[int32] // The slots that have a key of their own.
}

func newDictionary[K comparable](scope *device.Scope, frequent *device.Vector[K]) (d dictionary[K], _ error) {
	hasher := hashtable.NewHasher[K]()
	hashes, err := Collect(scope, iter.Map(frequent, ops.Bind(hasher, hashtable.Hash[K])))
	if err != nil {
		return d, err
	}
	onHost, err := hashes.ToSlice()
	if err != nil {
		return d, err
	}
	placement := hashtable.Place(onHost)
	pilots, err := device.FromSlice(scope, placement.Pilots)
	if err != nil {
		return d, err
	}
	slots := len(placement.KeyAt)
	indices, err := device.FromSlice(scope, append(placement.KeyAt, placement.Filled...))
	if err != nil {
		return d, err
	}
	d.filled = indices.Slice(slots, indices.Len())
	d.keys, err = Collect(scope, iter.Permute(frequent, indices.Slice(0, slots)))
	d.table = hashtable.Perfect[K]{Hasher: hasher, Pilots: pilots.Span(), Keys: d.keys.Span()}
	return d, err
}

// search finds keys in a table, and notes whether it has missed any.
type search[K comparable] struct {
	table  hashtable.Perfect[K]
	missed device.Span[int32]
}

func slotOf[K comparable](s search[K], key K) int32 {
	slot := s.table.SlotOf(key)
	if slot < 0 && device.AtomicLoad(s.missed, 0) == 0 {
		device.AtomicStore(s.missed, 0, 1)
	}
	return slot
}

func isRare[K comparable, V any](table hashtable.Perfect[K], row iter.Pair[K, V]) bool {
	return table.SlotOf(row.First) < 0
}

// byDictionary reduces the rows of the frequent keys by index. It sorts the other rows, if there are any.
func (g grouper[K, V]) byDictionary(frequent *device.Vector[K], keys iter.Range[K], values iter.Range[V]) ([]groups[K, V], error) {
	d, err := newDictionary(g.scope, frequent)
	if err != nil {
		return nil, err
	}
	missed, err := device.New[int32](g.scope, 1)
	if err != nil {
		return nil, err
	}
	totals, err := device.NewUninitialized[V](g.scope, d.keys.Len())
	if err != nil {
		return nil, err
	}
	slots := iter.Map(keys, ops.Bind(search[K]{d.table, missed.Span()}, slotOf[K]))
	if err := reduceByIndex(g.scope, totals, slots, values, ranges.Group, g.op); err != nil {
		return nil, err
	}
	found, err := newGroups[K, V](g.scope, d.filled.Len())
	if err != nil {
		return nil, err
	}
	if err := Gather(g.scope, found.rows(), groups[K, V]{d.keys, totals}.rows(), d.filled); err != nil {
		return nil, err
	}
	misses, err := missed.Get(0)
	if err != nil || misses == 0 && !queue.Of(g.scope).CompilesAhead() {
		return []groups[K, V]{found}, err
	}

	rare, err := Filter(g.scope, iter.Zip(keys, values), ops.Bind(d.table, isRare[K, V]))
	if err != nil {
		return nil, err
	}
	parts, err := g.bySorting(unzip(rare))
	return append(parts, found), err
}
