package main

import (
	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// These cells have the other families, on a quarter of the length. Their baselines are the same calls on one core.

// scalingData has random numbers a and b, sorted numbers, and offsets of segments that are 16 long on average.
type scalingData struct {
	ex                        device.Executor
	a, b, sorted, keys, out   *device.Vector[int32]
	offsets, lengths, indices *device.Vector[int32]
}

func newScalingData(w *work.Space, n int) scalingData {
	d := scalingData{
		ex: w.Ex, a: work.Collect(w, randomNumbers[int32](n, 1)), b: work.Allocate[int32](w, n),
		sorted: work.Collect(w, randomNumbers[int32](n, 3)), keys: work.Collect(w, runsOfSixteen(n)), out: work.Allocate[int32](w, n),
		offsets: work.Collect(w, iter.Tabulate(n/16, func(i int) int32 { return int32(16*i) + hash(i)&15 })),
	}
	d.lengths = work.Collect(w, iter.Map(iter.Zip(d.offsets.Slice(1, n/16), d.offsets.Slice(0, n/16-1)),
		func(p iter.Pair[int32, int32]) int32 { return p.First - p.Second }))
	d.indices = work.Collect(w, iter.Map(d.a, func(x int32) int32 { return x & int32(n-1) }))
	w.Do(func() error { return algo.Sort(w.Ex, d.sorted) })
	return d
}

func (d scalingData) halves() (a, b iter.Range[int32]) {
	return iter.Stride(d.sorted, 2), iter.Stride(d.sorted.Slice(1, d.sorted.Len()), 2)
}

func failureOf[T any](_ T, err error) error { return err }

// lessByProducts is a strict weak order that has no key. It compares the fractions that the numbers' halves make.
func lessByProducts(a, b int32) bool { return crossProduct(a, b) < crossProduct(b, a) }

func crossProduct(a, b int32) int64 { return int64(a>>16) * int64(b&0xffff+1) }

func scalingCells() (cells []cell) {
	add := func(name string, call func(d scalingData) error) {
		cells = append(cells, cell{"CPUScaling/" + name, func(w *work.Space, n int) (baseline, ours float64) {
			d := newScalingData(w, n/4)
			reset, timed := func() error { return algo.Copy(d.ex, d.b, d.a) }, func() error { return call(d) }
			ours = medianTime(w, reset, timed)
			return onOneCore(func() float64 {
				var once stopwatch
				once.time(w, reset, timed)
				return once[0]
			}), ours
		}})
	}
	add("For", func(d scalingData) error {
		out := d.out.Span()
		return algo.For(d.ex, out.Len(), func(i int) { out.Set(i, hash(i)) })
	})
	add("Copy", func(d scalingData) error { return algo.Copy(d.ex, d.out, d.a) })
	add("Reverse", func(d scalingData) error { return algo.Reverse(d.ex, d.b) })
	add("Gather", func(d scalingData) error { return algo.Copy(d.ex, d.out, iter.Permute(d.a, d.indices)) })
	add("CopyRanges", func(d scalingData) error {
		starts := iter.Take(d.offsets, d.lengths.Len())
		return algo.CopyRanges(d.ex, d.out, d.a, starts, starts, d.lengths)
	})
	add("CopyBatched", func(d scalingData) error {
		var dsts, srcs []*device.Vector[int32]
		for lo, length := 0, d.a.Len()/256; lo < d.a.Len(); lo += length {
			dsts, srcs = append(dsts, d.out.Slice(lo, lo+length)), append(srcs, d.a.Slice(lo, lo+length))
		}
		return algo.CopyBatched(d.ex, dsts, srcs)
	})
	add("RunLengthEncode", func(d scalingData) error { return failureOf(algo.RunLengthEncode(d.ex, d.out, d.b, d.keys)) })
	add("RunLengthDecode", func(d scalingData) error {
		return failureOf(algo.RunLengthDecode(d.ex, d.out, iter.Take(d.a, d.lengths.Len()), d.lengths))
	})
	add("InclusiveScanByKey", func(d scalingData) error {
		return algo.InclusiveScanByKey(d.ex, d.out, d.keys, d.a, ops.Equal, ops.Plus)
	})
	add("SegmentedInclusiveScan", func(d scalingData) error { return algo.SegmentedInclusiveScan(d.ex, d.out, d.a, d.offsets, ops.Plus) })
	add("SegmentedReduce", func(d scalingData) error {
		return algo.SegmentedReduce(d.ex, iter.Take(d.out, d.lengths.Len()), d.a, d.offsets, 0, ops.Plus)
	})
	add("HistogramRange", func(d scalingData) error {
		edges := iter.Stride(d.sorted, d.sorted.Len()/256)
		return algo.HistogramRange(d.ex, iter.Take(d.out, edges.Len()-1), d.a, edges)
	})
	add("ReduceByIndex", func(d scalingData) error { return algo.ReduceByIndex(d.ex, d.out, d.indices, d.a, ops.Plus) })
	add("Merge", func(d scalingData) error {
		a, b := d.halves()
		return algo.Merge(d.ex, d.out, a, b, less)
	})
	add("SetUnion", func(d scalingData) error {
		a, b := d.halves()
		return failureOf(algo.SetUnion(d.ex, d.out, a, b, less))
	})
	add("LowerBound", func(d scalingData) error {
		return algo.LowerBound(d.ex, iter.Take(d.out, d.a.Len()/4), d.sorted, iter.Take(d.a, d.a.Len()/4), less)
	})
	add("TopK", func(d scalingData) error { return algo.TopK(d.ex, iter.Take(d.out, 100), d.a, less) })
	add("SegmentedSort", func(d scalingData) error { return algo.SegmentedSort(d.ex, d.b, d.offsets, less) })
	add("SortByKey", func(d scalingData) error { return algo.SortByKey(d.ex, d.b, d.out) })
	add("MergeSort-by-a-key", func(d scalingData) error {
		return algo.MergeSort(d.ex, d.b, func(a, b int32) bool { return a>>4 < b>>4 })
	})
	add("MergeSort", func(d scalingData) error { return algo.MergeSort(d.ex, d.b, lessByProducts) })
	return cells
}
