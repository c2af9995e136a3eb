package main

import (
	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// distribution gives element i of some data from random bits.
type distribution struct {
	name string
	at   func(i int, bits uint32) uint32
}

const skewedLength = sweptBytes / 4

var distributions = []distribution{
	{"uniform", func(_ int, bits uint32) uint32 { return bits }},
	{"constant", func(int, uint32) uint32 { return 77 }},
	{"ascending", func(i int, _ uint32) uint32 { return uint32(i) * (1 << 32 / skewedLength) }},
	{"descending", func(i int, _ uint32) uint32 { return ^(uint32(i) * (1 << 32 / skewedLength)) }},
	{"power-law", func(_ int, bits uint32) uint32 { return bits >> (bits % 32) }},
	// Each stretch of the data ends in one value, which comes after many others have been seen.
	{"late-hot", func(i int, bits uint32) uint32 {
		if i%(1<<17) >= 1<<16 {
			return 77
		}
		return bits
	}},
}

func skewGroups() []group {
	type vector = *device.Vector[uint32]
	overDistributions := func(name string, call func(ex device.Executor, dst, src vector) error) (g group) {
		for _, d := range distributions {
			data := func(w *work.Space) vector {
				v := random[uint32](w, skewedLength)
				w.Do(func() error { return algo.Transform2(w.Ex, v, iter.Counting(0, skewedLength), v, d.at) })
				return v
			}
			g = append(g, cellOn("Skew/"+name+"/"+d.name, sweptBytes, data, call))
		}
		return g
	}
	histogram := func(bins int) func(ex device.Executor, dst, src vector) error {
		return func(ex device.Executor, dst, src vector) error {
			return algo.HistogramEven(ex, dst.Slice(0, bins), src, 0, 1<<32-1)
		}
	}
	return []group{
		overDistributions("Histogram256", histogram(256)),
		overDistributions("Histogram100000", histogram(100_000)),
		overDistributions("MergeSort", sorting(ops.Less[uint32])),
		overDistributions("TopK", func(ex device.Executor, dst, src vector) error {
			return algo.TopK(ex, dst.Slice(0, 100), src, ops.Less)
		}),
		overDistributions("Unique", func(ex device.Executor, dst, src vector) error {
			return ignoringAnswer(algo.Unique(ex, dst, src, ops.Equal))
		}),
		segmentGroup("8MiB", 2<<20), segmentGroup("1MiB", 1<<18), segmentGroup("256MiB", skewedLength),
	}
}

// segmentGroup reduces n elements in segments of 2,048, and in as many of which all but one are empty.
func segmentGroup(size string, n int) group {
	const length = 2048
	reducing := func(name string, offset func(segment int) int) *cell {
		return &cell{name: "Skew/SegmentedReduce/" + size + "/" + name, bytes: 4 * n, prepare: func(w *work.Space) job {
			src, dst := random[uint32](w, n), work.Allocate[uint32](w, n/length)
			offsets := work.Collect(w, iter.Tabulate(dst.Len()+1, offset))
			return job{call: func() error { return algo.SegmentedReduce(w.Ex, dst, src, offsets, 0, ops.Plus) }}
		}}
	}
	return group{
		reducing("even", func(segment int) int { return segment * length }),
		reducing("one", func(segment int) int { return min(segment, 1) * n }),
	}
}
