package algo

import (
	"math"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/hashtable"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// This file has the first half of a join, which finds each row's match: the last row of right that has its key, or -1 if
// there is none.

// matches has the match of each row of the two sides.
type matches struct {
	left, right iter.Range[int]
	isDistinct  bool // Whether no two rows of right have equal keys.
}

func matchKeys[K comparable](scope *device.Scope, left, right iter.Range[K]) (matches, error) {
	if uint64(right.Len()) <= math.MaxUint32 { // A smaller table is faster.
		return matchInTable[K, uint32](scope, left, right)
	}
	return matchInTable[K, int](scope, left, right)
}

func matchInTable[K comparable, Row uint32 | int](scope *device.Scope, left, right iter.Range[K]) (matches, error) {
	n := right.Len()
	lastRows, distinct, err := tableOf(scope, right, iter.Counting(Row(0), n))
	if err != nil {
		return matches{}, err
	}
	return matches{matchesOf(lastRows.Lookup(left)), matchesOf(lastRows.Lookup(right)), distinct == n}, nil
}

func matchesOf[Row uint32 | int](found iter.Range[iter.Pair[Row, bool]]) iter.Range[int] {
	return ranges.ByBlocks(ranges.Of(iter.Map(found, matchOf[Row])), ranges.Of(found), func(matches []int, found []iter.Pair[Row, bool]) {
		for i := range found {
			matches[i] = matchOf(found[i])
		}
	})
}

func matchOf[Row uint32 | int](found iter.Pair[Row, bool]) int {
	return int(found.First) - oneIf(!found.Second)
}

// matchHashes is matchKeys for keys that no table can hold. It matches their hashes, and then compares the keys.
func matchHashes[K comparable](scope *device.Scope, left, right iter.Range[K]) (matches, error) {
	for {
		hash := ops.Bind(hashtable.NewHasher[K](), hashtable.Hash[K])
		m, err := matchKeys(scope, iter.Map(left, hash), iter.Map(right, hash))
		if err != nil {
			return m, err
		}
		m.left, err = confirmed(scope, m.left, left, right)
		if err != nil {
			return m, err
		}
		m.right, err = confirmed(scope, m.right, right, right)
		if err != nil {
			return m, err
		}
		// If two keys of right have one hash, some row has lost its match, and it is time for another hash function.
		lost, err := Count(scope, iter.Zip(right, m.right), hasLostMatch[K])
		if err != nil || lost == 0 {
			return m, err
		}
	}
}

// confirmed returns the candidates whose key in right is that of their row, and -1 in place of the others.
func confirmed[K comparable](scope *device.Scope, candidates iter.Range[int], keys, right iter.Range[K]) (iter.Range[int], error) {
	rows, err := Collect(scope, candidates)
	if err != nil {
		return nil, err
	}
	checked := rows
	if right.Len() == 0 { // There is no key to read, and no candidate. The call is still made, for Precompile's sake.
		checked = rows.Slice(0, 0)
	}
	others := iter.Permute(right, iter.Map(checked, ops.Bind(0, ops.Max[int])))
	return rows, Transform3(scope, checked, checked, iter.Take(keys, checked.Len()), others, ifEqual[K])
}

func ifEqual[K comparable](candidate int, key, other K) int {
	if key == other {
		return candidate
	}
	return -1
}

func hasLostMatch[K comparable](row iter.Pair[K, int]) bool {
	return row.Second < 0 && hashtable.EqualsItself(row.First)
}

// tableOf returns a hash table with the last value of each key, and the number of distinct keys.
func tableOf[K comparable, V any](
	scope *device.Scope, keys iter.Range[K], values iter.Range[V],
) (_ *hashtable.Table[K, V], distinct int, _ error) {
	rows, err := Collect(scope, iter.Zip(keys, values))
	if err != nil {
		return nil, 0, err
	}
	defer rows.Close()
	const sparseCapacity = 1 << 14 // Up to this a table stays in the cache, where long searches cost more than vacant slots.
	table, err := hashtable.New[K, V](scope, hashtable.SlotsFor(max(keys.Len(), min(8*keys.Len(), sparseCapacity))))
	if err != nil {
		return nil, 0, err
	}
	distinct, err = table.Insert(hashtable.Calls{Ex: scope, CopySlots: Copy[int], CopyFlags: Copy[bool], Count: Count[bool]}, rows)
	return table, distinct, err
}
