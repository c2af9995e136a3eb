package main

import (
	"fmt"
	"math/bits"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/hashmap"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/math32"
	"github.com/warpvec/warpvec/ops"
	"github.com/warpvec/warpvec/strvec"
)

// This file has the calls on tables. The reference of each group is the way to do without them, or a bound on their speed.

const tableRows = 1 << 28

func tableGroups() (groups []group) {
	for _, count := range []int{4, 64, 1000, 8000, 100_000, 1_000_000, tableRows} {
		groups = append(groups, groupingGroup(count))
	}
	return append(groups, insertGroup(), findGroup(), joinGroup(), argSortGroup(), wordCountGroup(), queryGroup(), centroidGroup(),
		segmentedScanGroup("short", 4, 0), segmentedScanGroup("long", 1<<16, 0), segmentedScanGroup("uneven", 64, 1<<20))
}

// tableCell returns a cell whose slowdown is simply its time over its reference's.
func tableCell(name string, prepare func(w *work.Space) job) *cell {
	return &cell{name: "Tables/" + name, bytes: tableRows, prepare: prepare}
}

// inScope returns a job for a call that allocates, which frees what that makes.
func inScope(w *work.Space, call func(ex device.Executor) error) job {
	return job{call: func() error {
		scope := device.NewScope(w.Ex)
		defer scope.Close()
		return call(scope)
	}}
}

// keyDistribution gives the key of row i, below count, from random bits.
type keyDistribution struct {
	name string
	at   func(count, i int, bits uint32) int32
}

func uniformKey(count, _ int, bits uint32) int32 { return int32(int(bits) * count >> 32) }

var keyDistributions = []keyDistribution{
	{"uniform", uniformKey},
	{"one-key", func(int, int, uint32) int32 { return 1 }},
	{"Zipf", func(count, _ int, bits uint32) int32 {
		return min(int32(math32.Pow(float32(count), float32(bits)*0x1p-32))-1, int32(count-1))
	}},
	{"late-hot", func(count, i int, bits uint32) int32 {
		if i >= tableRows/2 {
			return 1
		}
		return uniformKey(count, i, bits)
	}},
}

func (d keyDistribution) keys(w *work.Space, count int) *device.Vector[int32] {
	keys := work.Allocate[int32](w, tableRows)
	w.Do(func() error {
		return algo.Transform2(w.Ex, keys, iter.Counting(0, tableRows), random[uint32](w, tableRows), ops.Bind2(count, d.at))
	})
	return keys
}

func sum(a, b int32) int32 { return a + b }

// groupingGroup sums int32 values into so many groups.
func groupingGroup(count int) group {
	name := fmt.Sprint(count, "-groups/")
	g := group{tableCell(name+"SortByKey+ReduceByKey", func(w *work.Space) job {
		unsorted, keys, values := keyDistributions[0].keys(w, count), work.Allocate[int32](w, tableRows), random[int32](w, tableRows)
		distinct, sums := work.Allocate[int32](w, count), work.Allocate[int32](w, count)
		return job{func() error { return algo.Copy(w.Ex, keys, unsorted) }, func() error {
			if err := algo.SortByKey(w.Ex, keys, values); err != nil {
				return err
			}
			return ignoringAnswer(algo.ReduceByKey(w.Ex, distinct, sums, keys, values, ops.Equal, sum))
		}}
	})}
	if count <= 1000 {
		g[0] = tableCell(name+"Reduce", func(w *work.Space) job {
			src, total := random[int32](w, 2*tableRows), work.Allocate[int32](w, 1)
			return job{call: func() error { return algo.ReduceInto(w.Ex, total, src, 0, sum) }}
		})
	}
	for i, d := range keyDistributions {
		if i > 0 && count != 1000 && count != 1_000_000 {
			break
		}
		g = append(g, tableCell(name+"ReduceByIndex/"+d.name, func(w *work.Space) job {
			sums, keys, values := work.Allocate[int32](w, count), d.keys(w, count), random[int32](w, tableRows)
			return job{call: func() error { return algo.ReduceByIndex(w.Ex, sums, keys, values, sum) }}
		}), tableCell(name+"GroupBy/"+d.name, func(w *work.Space) job {
			keys, values := d.keys(w, count), random[int32](w, tableRows)
			return inScope(w, func(ex device.Executor) error { return ignoringAnswers(algo.GroupBy(ex, keys, values, sum)) })
		}))
	}
	return g
}

func ignoringAnswers[A, B any](_ A, _ B, err error) error { return err }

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

func newMap(w *work.Space) (m *hashmap.Map[int32, int32]) {
	w.Do(func() (err error) {
		m, err = hashmap.New[int32, int32](w.Scope(), mapEntries)
		return err
	})
	return m
}

func insertGroup() group {
	swap := func(table device.Span[uint64], i int) uint64 { return device.AtomicCompareAndSwap(table, i, 0, 1) }
	return group{randomAccesses("insert/random-CAS", swap), tableCell("insert/Insert", func(w *work.Space) job {
		keys, m := distinctKeys(w, mapEntries), newMap(w)
		renew := func() error {
			err := m.Close()
			m = newMap(w)
			return err
		}
		return job{renew, func() error { return m.Insert(w.Ex, keys, keys) }}
	})}
}

func findGroup() group {
	return group{randomAccesses("find/random-load", device.Span[uint64].At), tableCell("find/Lookup", func(w *work.Space) job {
		keys, values, m := distinctKeys(w, mapEntries), work.Allocate[int32](w, mapEntries), newMap(w)
		w.Do(func() error { return m.Insert(w.Ex, keys, keys) })
		return job{call: func() error { return m.Lookup(w.Ex, values, iter.Discard[bool](mapEntries), keys) }}
	})}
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

func argSortGroup() group {
	floats := func(w *work.Space) *device.Vector[float32] {
		return work.Collect(w, iter.Tabulate(tableRows, ops.Random{}.Float32))
	}
	return group{
		tableCell("argsort/SortByKey", func(w *work.Space) job {
			unsorted, keys, rows := floats(w), work.Allocate[float32](w, tableRows), work.Allocate[int32](w, tableRows)
			return job{func() error { return algo.Copy(w.Ex, keys, unsorted) }, func() error { return algo.SortByKey(w.Ex, keys, rows) }}
		}),
		tableCell("argsort/ArgSort", func(w *work.Space) job {
			keys, rows := floats(w), work.Allocate[int32](w, tableRows)
			return job{call: func() error { return algo.ArgSort(w.Ex, rows, keys) }}
		}),
	}
}

// wordByte returns byte i of a text whose words follow Zipf's law, among a million. Each 12 bytes hold two words.
func wordByte(i int) byte {
	pair, at := i/12, i%12
	split := 3 + pair%7 // Where the second word starts.
	if at == split-1 || at == 11 {
		return ' '
	}
	word := 2 * pair
	if at >= split {
		word, at = word+1, at-split
	}
	rank := uint64(math32.Pow(1e6, ops.Random{}.Float32(word)))
	return 'a' + byte(rank*0x9e3779b97f4a7c15>>(5*at+16)&31)%26
}

func wordCountGroup() group {
	withText := func(name string, call func(ex device.Executor, text *device.Vector[byte]) error) *cell {
		return tableCell("words/"+name, func(w *work.Space) job {
			text := work.Collect(w, iter.Tabulate(256<<20, wordByte))
			return inScope(w, func(ex device.Executor) error { return call(ex, text) })
		})
	}
	return group{
		withText("Fields", func(ex device.Executor, text *device.Vector[byte]) error {
			return ignoringAnswer(strvec.Fields(ex, text))
		}),
		withText("count", func(ex device.Executor, text *device.Vector[byte]) error {
			words, err := strvec.Fields(ex, text)
			if err != nil {
				return err
			}
			codes, dictionary, err := strvec.Encode(ex, words)
			if err != nil {
				return err
			}
			counts, err := device.New[int](ex, dictionary.Len())
			if err != nil {
				return err
			}
			return algo.HistogramEven(ex, counts, codes, 0, max(1, counts.Len()))
		}),
	}
}

func addFloats[T [6]F | [17]F, F constraints.Float](a, b T) T {
	for i := range len(a) {
		a[i] += b[i]
	}
	return a
}

// queryGroup has the shape of TPC-H's first query: six sums over 60 million rows of seven columns, in four groups.
func queryGroup() group {
	const n = 60_000_000
	columns := func(w *work.Space) (keys iter.Range[[2]byte], values iter.Range[[6]float64]) {
		numbers := func() device.Span[float64] { return work.Collect(w, iter.Tabulate(n, ops.Random{}.Float64)).Span() }
		quantity, price, discount, tax := numbers(), numbers(), numbers(), numbers()
		date, flag, status := random[int32](w, n).Span(), random[byte](w, n).Span(), random[byte](w, n+1).Span()
		keys = iter.Tabulate(n, func(i int) [2]byte { return [2]byte{flag.At(i) % 2, status.At(i+1) % 2} })
		values = iter.Tabulate(n, func(i int) [6]float64 {
			q, p, d, t := quantity.At(i), price.At(i), discount.At(i), tax.At(i)
			if date.At(i) > 2e9 {
				return [6]float64{}
			}
			return [6]float64{q, p, p * (1 - d), p * (1 - d) * (1 + t), d, 1}
		})
		return keys, values
	}
	return group{
		tableCell("query/Reduce", func(w *work.Space) job {
			src, total := random[int32](w, n*38/4), work.Allocate[int32](w, 1)
			return job{call: func() error { return algo.ReduceInto(w.Ex, total, src, 0, sum) }}
		}),
		tableCell("query/GroupBy", func(w *work.Space) job {
			keys, values := columns(w)
			return inScope(w, func(ex device.Executor) error {
				return ignoringAnswers(algo.GroupBy(ex, keys, values, addFloats[[6]float64, float64]))
			})
		}),
	}
}

// centroidGroup is the update of k-means: the sum and the number of the points of 16 dimensions in each of 64 clusters.
func centroidGroup() group {
	const n, clusters = 10_000_000, 64
	counted := func(p [16]float32) (s [17]float32) {
		for i, x := range p { //nolint:staticcheck // The saved figures are of this loop.
			s[i] = x
		}
		s[16] = 1
		return s
	}
	return group{
		tableCell("centroids/Reduce", func(w *work.Space) job {
			src, total := random[int32](w, 17*n), work.Allocate[int32](w, 1)
			return job{call: func() error { return algo.ReduceInto(w.Ex, total, src, 0, sum) }}
		}),
		tableCell("centroids/ReduceByIndex", func(w *work.Space) job {
			points := device.Reinterpret[[16]float32](work.Collect(w, iter.Tabulate(16*n, ops.Random{}.Float32)))
			nearest, sums := keyDistributions[0].keys(w, clusters).Slice(0, n), work.Allocate[[17]float32](w, clusters)
			return job{call: func() error {
				return algo.ReduceByIndex(w.Ex, sums, nearest, iter.Map(points, counted), addFloats[[17]float32, float32])
			}}
		}),
	}
}

// segmentedScanGroup scans segments of one length. If merged is not 0, every other stretch of so many elements is one segment.
func segmentedScanGroup(name string, length, merged int) group {
	startOf := func(i int) int {
		if merged != 0 && i/merged%2 == 1 {
			return i / merged * merged
		}
		return i / length * length
	}
	name = "scan-" + name + "/"
	return group{
		tableCell(name+"InclusiveScanByKey", func(w *work.Space) job {
			dst, src := work.Allocate[int32](w, tableRows), random[int32](w, tableRows)
			keys := work.Collect(w, iter.Tabulate(tableRows, func(i int) int32 { return int32(startOf(i)) }))
			return job{call: func() error { return algo.InclusiveScanByKey(w.Ex, dst, keys, src, ops.Equal, sum) }}
		}),
		tableCell(name+"SegmentedInclusiveScan", func(w *work.Space) job {
			dst, src := work.Allocate[int32](w, tableRows), random[int32](w, tableRows)
			offsets := work.Collect(w, iter.Tabulate(tableRows/length+1, func(i int) int32 { return int32(startOf(i * length)) }))
			return job{call: func() error { return algo.SegmentedInclusiveScan(w.Ex, dst, src, offsets, sum) }}
		}),
	}
}
