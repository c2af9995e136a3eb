package main

import (
	"fmt"
	"math"
	"slices"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/math32"
	"github.com/warpvec/warpvec/ops"
)

// This file has the cells of ReduceByIndex and GroupBy.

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
	{"four-keys", func(count, _ int, bits uint32) int32 { return int32(int(bits%4) * count / 4) }},
	{"sorted", func(count, i int, _ uint32) int32 { return int32(i * count / tableRows) }},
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
		if i > 0 && !slices.Contains([]int{1000, 8000, 30_000, 1_000_000}, count) {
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

// padded has a gap between its fields, which holds random bytes.
type padded struct {
	low  uint8
	high int32
}

// keyKind returns a cell that sums int32 values by keys of 8 bytes, which are made from a row's group and from random bits.
func keyKind[K comparable](name string, groups func(w *work.Space) iter.Range[int32], bitsOf func(group int32, noise uint32) uint64) *cell {
	return tableCell(name, func(w *work.Space) job {
		keys, values := work.Allocate[uint64](w, tableRows), random[int32](w, tableRows)
		w.Do(func() error {
			return algo.Transform2(w.Ex, keys, groups(w), device.Reinterpret[uint32](values), bitsOf)
		})
		return inScope(w, func(ex device.Executor) error {
			return ignoringAnswers(algo.GroupBy(ex, device.Reinterpret[K](keys), values, sum))
		})
	})
}

func plainBits(group int32, _ uint32) uint64 { return uint64(group) }

// keyKindsGroup has keys whose bits might mislead a hash table, in so many groups.
func keyKindsGroup(count int) group {
	name := fmt.Sprint(count, "-wide-keys/")
	groups := func(w *work.Space) iter.Range[int32] { return keyDistributions[0].keys(w, count) }
	return group{
		keyKind[uint64](name+"uniform", groups, plainBits),
		keyKind[uint64](name+"high-bits", groups, func(group int32, _ uint32) uint64 { return uint64(group) << 44 }),
		keyKind[padded](name+"padding", groups, func(group int32, noise uint32) uint64 { return uint64(group)<<32 | uint64(noise)&^0xff }),
		keyKind[float64](name+"signed-zero", groups, func(group int32, noise uint32) uint64 {
			return math.Float64bits(math.Copysign(float64(group/2), float64(int32(noise))))
		}),
	}
}

// distinctKindsGroup has a group for each row.
func distinctKindsGroup() group {
	rows := func(*work.Space) iter.Range[int32] { return iter.Counting[int32](0, tableRows) }
	return group{
		keyKind[uint64]("distinct/numbers", rows, plainBits),
		keyKind[float64]("distinct/NaN", rows, func(int32, uint32) uint64 { return math.Float64bits(math.NaN()) }),
	}
}

func ignoringAnswers[A, B any](_ A, _ B, err error) error { return err }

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

// columnsGroup adds up seven columns, by Zips and by Tabulate over their Spans.
func columnsGroup() group {
	const n = 1 << 26
	type columns = [7]*device.Vector[float32]
	adding := func(name string, sums func(c columns) iter.Range[float32]) *cell {
		return tableCell("columns/"+name, func(w *work.Space) job {
			var c columns
			for i := range c {
				c[i] = work.Collect(w, iter.Tabulate(n, ops.Random{}.Float32))
			}
			src, total := sums(c), work.Allocate[float32](w, 1)
			return job{call: func() error { return algo.ReduceInto(w.Ex, total, src, 0, ops.Plus) }}
		})
	}
	add := func(a, b, c iter.Range[float32]) iter.Range[float32] {
		return iter.Map(iter.Zip3(a, b, c), func(t iter.Triple[float32, float32, float32]) float32 { return t.First + t.Second + t.Third })
	}
	return group{
		adding("Zip", func(c columns) iter.Range[float32] { return add(add(c[0], c[1], c[2]), add(c[3], c[4], c[5]), c[6]) }),
		adding("Tabulate", func(v columns) iter.Range[float32] {
			a, b, c, d, e, f, g := v[0].Span(), v[1].Span(), v[2].Span(), v[3].Span(), v[4].Span(), v[5].Span(), v[6].Span()
			return iter.Tabulate(n, func(i int) float32 { return a.At(i) + b.At(i) + c.At(i) + d.At(i) + e.At(i) + f.At(i) + g.At(i) })
		}),
	}
}

// centroidGroup is the update of k-means: the sum and the number of the points of 16 dimensions in each of 64 clusters.
func centroidGroup() group {
	const n, clusters = 10_000_000, 64
	counted := func(p [16]float32) (s [17]float32) {
		copy(s[:], p[:])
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
