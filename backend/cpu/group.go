package cpu

import (
	"math/bits"
	"runtime"
	"sync/atomic"

	"github.com/warpvec/warpvec/internal/ranges"
)

// This file has a round of GroupBy, which works as it does on a GPU. If the keys are too many for a core's cache, the rows are
// first split into buckets by the leading bits of their hashes. Each part of a bucket is then reduced in a hash table.

// Grouping is a round of GroupBy.
type Grouping[K comparable, V any] struct {
	Keys       *ranges.View[K]
	Values     *ranges.View[V]
	Done, Left *RowList[K, V] // For the groups of whole buckets, and for the rows of the next round.
	HashAll    func(hashes []uint64, keys []K)
	Combine    func(a, b V) V
}

// RowList is room for rows that any goroutine may append to. The count goes on past the room.
type RowList[K, V any] struct {
	Keys   []K
	Values []V
	count  atomic.Int64
}

func (l *RowList[K, V]) append(rows ...row[K, V]) {
	end := int(l.count.Add(int64(len(rows))))
	if end > len(l.Keys) {
		return
	}
	for i, r := range rows {
		l.Keys[end-len(rows)+i], l.Values[end-len(rows)+i] = r.key, r.value
	}
}

func (l *RowList[K, V]) hasOverflowed() bool { return int(l.count.Load()) > len(l.Keys) }

type row[K, V any] struct {
	key   K
	value V
}

// part is some adjacent rows of one bucket.
type part struct {
	lo, hi  int
	isWhole bool
}

// Run groups rows that are expected to have at most so many keys. It returns how many rows Done and Left need room for.
func (g Grouping[K, V]) Run(s *Scratch, keys int) (counts [2]int, err error) {
	const maxUnsplitKeys, keysPerBucket, minBucketBits, maxBucketBits = 1 << 18, 1 << 13, 6, 10
	n := g.Keys.Len()
	starts, addPart := []int{0, n}, g.addFromRanges
	// Each core's table leaves its groups for the next round.
	if keys > maxUnsplitKeys || keys > keysPerBucket && 8*runtime.GOMAXPROCS(0)*keys > len(g.Left.Keys) {
		bucketBits := min(max(bits.Len(uint(keys/keysPerBucket)), minBucketBits), maxBucketBits)
		var split splitRows[K, V]
		split, starts, err = g.split(s, bucketBits)
		if err != nil {
			return counts, err
		}
		keys >>= bucketBits
		addPart = func(t *groupTable[K, V], p part) { g.add(t, split.keys[p.lo:p.hi], split.values[p.lo:p.hi]) }
	}

	parts := partsOf(starts, g.partLength(keys))
	tables, err := takeGroupTables[K, V](s, min(len(parts), runtime.GOMAXPROCS(0)), min(n, keys+keys/4+256))
	if err != nil {
		return counts, err
	}
	var next atomic.Int64
	err = eachInParallel(len(tables), func(worker int) {
		table := &tables[worker]
		for i := int(next.Add(1) - 1); i < len(parts) && !g.Left.hasOverflowed(); i = int(next.Add(1) - 1) {
			table.reset()
			addPart(table, parts[i])
			if parts[i].isWhole {
				g.Done.append(table.groups...)
			} else {
				g.Left.append(table.groups...)
			}
		}
	})
	return [2]int{int(g.Done.count.Load()), int(g.Left.count.Load())}, err
}

// partLength returns the most rows in a part that has so many keys. Short parts keep all cores busy and sums of floats
// accurate, but each leaves its groups for the next round.
func (g Grouping[K, V]) partLength(keys int) int {
	n := g.Keys.Len()
	fitsInLeft := 4 * keys * (n / max(1, len(g.Left.Keys)))
	return max(1<<12, fitsInLeft, min(128*keys, n/(2*runtime.GOMAXPROCS(0))))
}

// partsOf cuts the buckets that have more rows than length.
func partsOf(starts []int, length int) (parts []part) {
	for bucket, end := range starts[1:] {
		for lo := starts[bucket]; lo < end; lo += length {
			parts = append(parts, part{lo, min(lo+length, end), end-starts[bucket] <= length})
		}
	}
	return parts
}

func (g Grouping[K, V]) addFromRanges(t *groupTable[K, V], p part) {
	readValues := g.Values.NewReader()
	inBlocks(g.Keys, p.lo, p.hi, func(first int, keys []K) {
		g.add(t, keys, readValues(ranges.Block{First: first, Len: len(keys)}))
	})
}

// hashed calls visit for each few keys in turn, with their hashes. Loops that do one thing each let cache misses overlap.
func (g Grouping[K, V]) hashed(buffer *[256]uint64, keys []K, visit func(first int, hashes []uint64)) {
	for first := 0; first < len(keys); first += len(buffer) {
		hashes := buffer[:min(len(buffer), len(keys)-first)]
		g.HashAll(hashes, keys[first:][:len(hashes)])
		visit(first, hashes)
	}
}

// add adds rows to their groups.
func (g Grouping[K, V]) add(t *groupTable[K, V], keys []K, values []V) {
	g.hashed(&t.hashes, keys, func(first int, hashes []uint64) { t.add(hashes, keys[first:], values[first:], g.Combine, g.Left) })
}

type splitRows[K, V any] struct {
	keys   []K
	values []V
}

// split returns a copy of the rows in buckets, and where each bucket starts.
func (g Grouping[K, V]) split(s *Scratch, bucketBits int) (rows splitRows[K, V], starts []int, err error) {
	tasks := sharesOf(g.Keys.Len())
	tasks.count = min(tasks.count, 4*runtime.GOMAXPROCS(0))
	buckets, err := take[uint16](s, tasks.n)
	if err != nil {
		return rows, nil, err
	}
	places, err := takeEach[int](s, tasks.count, func(int) int { return 1 << bucketBits })
	if err != nil {
		return rows, nil, err
	}
	rows.keys, err = take[K](s, tasks.n)
	if err != nil {
		return rows, nil, err
	}
	rows.values, err = take[V](s, tasks.n)
	if err != nil {
		return rows, nil, err
	}

	err = tasks.each(func(task, lo, hi int) {
		counts, buffer := places[task], new([256]uint64)
		inBlocks(g.Keys, lo, hi, func(block int, keys []K) {
			g.hashed(buffer, keys, func(first int, hashes []uint64) {
				for i, hash := range hashes {
					bucket := hash >> (64 - bucketBits)
					buckets[block+first+i] = uint16(bucket)
					counts[bucket]++
				}
			})
		})
	})
	if err != nil {
		return rows, nil, err
	}
	starts = countsToPlaces(places)
	return rows, starts, tasks.each(func(task, lo, hi int) {
		next, readValues := places[task], g.Values.NewReader()
		inBlocks(g.Keys, lo, hi, func(first int, keys []K) {
			for i, value := range readValues(ranges.Block{First: first, Len: len(keys)}) {
				place := &next[buckets[first+i]]
				rows.keys[*place], rows.values[*place] = keys[i], value
				*place++
			}
		})
	})
}

// countsToPlaces replaces each task's count for each bucket by the place of its first row. It returns the buckets' starts.
func countsToPlaces(tasks [][]int) []int {
	starts := make([]int, len(tasks[0])+1)
	for bucket := range tasks[0] {
		place := starts[bucket]
		for _, counts := range tasks {
			counts[bucket], place = place, place+counts[bucket]
		}
		starts[bucket+1] = place
	}
	return starts
}
