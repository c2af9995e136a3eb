package main

import (
	"fmt"
	"math/bits"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/hashmap"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// This file has the cells of hash maps and joins.

const mapEntries = 1 << 27

// distinctKeys returns n different numbers that look random.
func distinctKeys(w *work.Space, n int) *device.Vector[int32] {
	return work.Collect(w, iter.Tabulate(n, func(i int) int32 { return int32(bits.RotateLeft32(uint32(i)*0x9e3779b1, 16) * 0x85ebca6b) }))
}

// randomAccesses returns a cell that makes an access for each entry of a map, at a random place in 2 GiB.
func randomAccesses(name string, access func(table device.Span[uint64], i int) uint64) *cell {
	return tableCell(name, func(w *work.Space) job {
		table, places := work.Allocate[uint64](w, 2*mapEntries), random[uint32](w, mapEntries)
		results, words := work.Allocate[uint32](w, mapEntries), table.Span()
		return job{func() error { return algo.Fill(w.Ex, table, 0) }, func() error {
			return algo.Transform(w.Ex, results, places, func(x uint32) uint32 { return uint32(access(words, int(x>>4))) })
		}}
	})
}

func newMap[K comparable](w *work.Space) (m *hashmap.Map[K, K]) {
	w.Do(func() (err error) {
		m, err = hashmap.New[K, K](w.Scope(), mapEntries)
		return err
	})
	return m
}

// inserting returns a cell that fills an empty map. Each key is its own value.
func inserting[K comparable](name string, keysOf func(w *work.Space) *device.Vector[K]) *cell {
	return tableCell(name, func(w *work.Space) job {
		keys, m := keysOf(w), newMap[K](w)
		renew := func() error {
			err := m.Close()
			m = newMap[K](w)
			return err
		}
		return job{renew, func() error { return m.Insert(w.Ex, keys, keys) }}
	})
}

// finding returns a cell that looks up each key of a map.
func finding[K comparable](name string, keysOf func(w *work.Space) *device.Vector[K]) *cell {
	return tableCell(name, func(w *work.Space) job {
		keys, values, m := keysOf(w), work.Allocate[K](w, mapEntries), newMap[K](w)
		w.Do(func() error { return m.Insert(w.Ex, keys, keys) })
		return job{call: func() error { return m.Lookup(w.Ex, values, iter.Discard[bool](mapEntries), keys) }}
	})
}

func mapKeys(w *work.Space) *device.Vector[int32] { return distinctKeys(w, mapEntries) }

func insertGroup() group {
	swap := func(table device.Span[uint64], i int) uint64 { return device.AtomicCompareAndSwap(table, i, 0, 1) }
	g := group{randomAccesses("insert/random-CAS", swap), inserting("insert/Insert", mapKeys)}
	for _, d := range keyDistributions[:4] {
		g = append(g, inserting("insert/repeats/"+d.name, func(w *work.Space) *device.Vector[int32] {
			return work.Collect(w, iter.Stride(d.keys(w, mapEntries), tableRows/mapEntries))
		}))
	}
	return g
}

func findGroup() group {
	return group{randomAccesses("find/random-load", device.Span[uint64].At), finding("find/Lookup", mapKeys)}
}

// wideMapGroup has keys and values of 8 bytes.
func wideMapGroup() group {
	highBits := func(w *work.Space) *device.Vector[int64] {
		return work.Collect(w, iter.Map(mapKeys(w), func(key int32) int64 { return int64(key) << 32 }))
	}
	structs := func(w *work.Space) *device.Vector[padded] { return device.Reinterpret[padded](highBits(w)) }
	return group{
		inserting("wide-map/Insert/int64", highBits), inserting("wide-map/Insert/struct", structs),
		finding("wide-map/Lookup/int64", highBits), finding("wide-map/Lookup/struct", structs),
	}
}

// joinGroup matches each left row with one of 2^24 distinct right rows.
func joinGroup() group {
	const rightRows = 1 << 24
	sides := func(w *work.Space) (left, right *device.Vector[int32]) {
		right = distinctKeys(w, rightRows)
		return work.Collect(w, iter.Permute(right, keyDistributions[0].keys(w, rightRows))), right
	}
	return group{
		tableCell("join/SortByKey+LowerBound+Gather", func(w *work.Space) job {
			left, right := sides(w)
			sorted, rows := work.Allocate[int32](w, rightRows), work.Allocate[int](w, rightRows)
			places, partners := work.Allocate[int32](w, tableRows), work.Allocate[int](w, tableRows)
			reset := func() error {
				return algo.Copy(w.Ex, iter.Zip(sorted, rows), iter.Zip(right, iter.Counting(0, rightRows)))
			}
			return job{reset, func() error {
				w.Do(func() error { return algo.SortByKey(w.Ex, sorted, rows) })
				w.Do(func() error { return algo.LowerBound(w.Ex, places, sorted, left, ops.Less) })
				return algo.Gather(w.Ex, partners, rows, places)
			}}
		}),
		tableCell("join/Join", func(w *work.Space) job {
			left, right := sides(w)
			return inScope(w, func(ex device.Executor) error { return ignoringAnswers(algo.Join(ex, left, right)) })
		}),
	}
}

// joinKindsGroup has joins whose results all have 2^28 pairs, and whose right sides have 2^24 rows.
func joinKindsGroup() group {
	const rightRows = 1 << 24
	joining := func(name string, d keyDistribution, partners int) *cell {
		return tableCell("join-kinds/"+name, func(w *work.Space) job {
			keys := distinctKeys(w, rightRows/partners)
			left := work.Collect(w, iter.Permute(keys, iter.Stride(d.keys(w, keys.Len()), partners)))
			right := work.Collect(w, iter.Permute(keys, iter.Tabulate(rightRows, ops.Bind(keys.Len(), remainderOf))))
			return inScope(w, func(ex device.Executor) error { return ignoringAnswers(algo.Join(ex, left, right)) })
		})
	}
	var g group
	for _, d := range keyDistributions[:4] {
		g = append(g, joining(d.name, d, 1))
	}
	for _, partners := range []int{2, 16, 4096, rightRows} {
		g = append(g, joining(fmt.Sprint(partners, "-partners"), keyDistributions[0], partners))
	}
	return g
}

func remainderOf(divisor, i int) int { return i % divisor }
