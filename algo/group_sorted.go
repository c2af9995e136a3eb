package algo

import (
	"math"
	"reflect"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/hashtable"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// This file has GroupBy's method for rows that no table can hold: a radix sort that brings equal keys together, and a ReduceByKey.

// bySorting makes its result through ex.
func (g grouper[K, V]) bySorting(ex device.Executor, keys iter.Range[K], values iter.Range[V]) (groups[K, V], error) {
	parts, err := g.sortedParts(keys, values)
	if err != nil {
		return groups[K, V]{}, err
	}
	return concatenate(ex, parts)
}

// sortedParts returns the groups in parts that share no key.
func (g grouper[K, V]) sortedParts(keys iter.Range[K], values iter.Range[V]) ([]groups[K, V], error) {
	if !hashtable.IsInteger[K]() {
		rows, err := Collect(g.scope, iter.Zip(keys, values))
		if err != nil {
			return nil, err
		}
		return g.byHash(rows, queue.Of(g.scope).CompilesAhead())
	}
	sortedKeys, err := Collect(g.scope, keys)
	if err != nil {
		return nil, err
	}
	defer sortedKeys.Close()
	sortedValues, err := Collect(g.scope, values)
	if err != nil {
		return nil, err
	}
	defer sortedValues.Close()
	if err := sortByBits(g.scope, sortedKeys, sortedValues); err != nil {
		return nil, err
	}
	totals, err := g.reduceRuns(sortedKeys, sortedValues)
	return []groups[K, V]{totals}, err
}

// sortByBits sorts keys of any integer type as unsigned ones.
func sortByBits[K, V any](ex device.Executor, keys *device.Vector[K], values *device.Vector[V]) error {
	switch reflect.TypeFor[K]().Size() {
	case 1:
		return SortByKey(ex, device.Reinterpret[uint8](keys), values)
	case 2:
		return SortByKey(ex, device.Reinterpret[uint16](keys), values)
	case 4:
		return SortByKey(ex, device.Reinterpret[uint32](keys), values)
	}
	return SortByKey(ex, device.Reinterpret[uint64](keys), values)
}

// reduceRuns returns a group for each run of equal keys.
func (g grouper[K, V]) reduceRuns(keys iter.Range[K], values iter.Range[V]) (groups[K, V], error) {
	room, err := newGroups[K, V](g.scope, keys.Len())
	if err != nil {
		return room, err
	}
	n, err := ReduceByKey(g.scope, room.keys, room.values, keys, values, ops.Equal[K], g.op)
	return room.slice(0, n), err
}

// byHash sorts rows by a hash of their keys, and closes them. Different keys with one hash may then interleave, and so each
// make several runs. The totals of those runs are grouped again, by another hash. If again is set, that is done even if
// there are none.
func (g grouper[K, V]) byHash(rows *device.Vector[iter.Pair[K, V]], again bool) ([]groups[K, V], error) {
	hash := shortHash{hashtable.NewHasher[K](), 32}
	if rows.Len() > math.MaxInt32/2 { // Too many would collide.
		hash.shift = 1
	}
	runs, err := g.runsByHash(rows, hash)
	if err != nil {
		return nil, err
	}

	collides := iter.Tabulate(runs.keys.Len(), ops.Bind(hashedKeys[K]{hash, runs.keys.Span()}, sharesHash[K]))
	flagged := iter.Zip(collides, runs.rows())
	collided, err := Count(g.scope, flagged, isFlagged[K, V])
	if err != nil || collided == 0 && !again {
		return []groups[K, V]{runs}, err
	}
	done, err := newGroups[K, V](g.scope, runs.keys.Len()-collided)
	if err != nil {
		return nil, err
	}
	rest, err := device.NewUninitialized[iter.Pair[K, V]](g.scope, collided)
	if err != nil {
		return nil, err
	}
	unflagged := secondOf[bool, iter.Pair[K, V]]
	_, err = Split(g.scope, iter.MapOutput(rest, unflagged), iter.MapOutput(done.rows(), unflagged), flagged, isFlagged[K, V])
	if err != nil {
		return nil, err
	}
	parts, err := g.byHash(rest, false)
	return append(parts, done), err
}

// runsByHash sorts rows by their hashes, returns a group for each run of equal keys, and closes the rows.
func (g grouper[K, V]) runsByHash(rows *device.Vector[iter.Pair[K, V]], hash shortHash) (groups[K, V], error) {
	defer rows.Close()
	if err := SortBy(g.scope, rows, ops.Bind(hash, hashOfRow[K, V])); err != nil {
		return groups[K, V]{}, err
	}
	return g.reduceRuns(unzip(rows))
}

// shortHash is the leading bits of a hash. A radix sort makes no pass for the bytes that are left zero.
type shortHash struct {
	hasher hashtable.Hasher
	shift  int
}

// shortHashOf gives the keys that hold a NaN a hash of their own, so that they split no other key's run.
func shortHashOf[K comparable](h shortHash, key K) uint64 {
	if !hashtable.EqualsItself(key) {
		return 0
	}
	return max(1, hashtable.Hash(h.hasher, key)>>h.shift)
}

func hashOfRow[K comparable, V any](h shortHash, row iter.Pair[K, V]) uint64 {
	return shortHashOf(h, row.First)
}

type hashedKeys[K comparable] struct {
	hash shortHash
	keys device.Span[K]
}

// sharesHash reports whether key i has the hash of a neighbour, and may equal another key.
func sharesHash[K comparable](s hashedKeys[K], i int) bool {
	own := shortHashOf(s.hash, s.keys.At(i))
	return own != 0 &&
		(i > 0 && shortHashOf(s.hash, s.keys.At(i-1)) == own || i+1 < s.keys.Len() && shortHashOf(s.hash, s.keys.At(i+1)) == own)
}

func isFlagged[K comparable, V any](row iter.Pair[bool, iter.Pair[K, V]]) bool { return row.First }
