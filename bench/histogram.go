package main

import (
	"reflect"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/ops"
)

// CUB divides faster where a sample times the number of bins fits in 32 bits, as with narrow samples.
const narrowSamples, wideSamples = 1 << 16, 1 << 30

func makeNarrow[T int32 | int64](x ops.Int128) T { return T(x.Lo % narrowSamples) }
func makeWide(x ops.Int128) int32                { return int32(x.Lo % wideSamples) }

// histogram counts samples from [0, hi), in even bins or else in bins that widen, with edges at the squares.
func histogram[T ops.Number](name string, data randomBits, element maker[T], hi T, bins int, even bool) workload {
	prepare := func(w *work.Space, n int) job {
		samples, counts := work.Allocate[T](w, n), work.Allocate[int32](w, bins)
		j := job{
			call:     func() error { return algo.HistogramEven(w.Ex, counts, samples, 0, hi) },
			checksum: func() (digest, error) { return checksum(w.Ex, counts) },
		}
		w.Do(func() error { return fill(w.Ex, samples, data, element) })
		if !even {
			edges := work.Allocate[T](w, bins+1)
			squares := make([]T, bins+1)
			for i := range squares {
				squares[i] = hi / T(bins*bins) * T(i*i)
			}
			w.Do(func() error { return edges.CopyFrom(squares) })
			j.call = func() error { return algo.HistogramRange(w.Ex, counts, samples, edges) }
		}
		return j
	}
	return workload{
		algorithm: "Histogram", name: "histogram/" + name, elementSize: int(reflect.TypeFor[T]().Size()),
		prepare: prepare,
	}
}

func init() {
	uniform, skewed := randomBits{1, 1}, randomBits{1, 5} // Of 256 bins, the first gets 78% of the skewed samples.
	workloads = append(workloads,
		histogram("int32", uniform, makeNarrow[int32], narrowSamples, 256, true),
		histogram("int64", uniform, makeNarrow[int64], narrowSamples, 256, true),
		histogram("float32", uniform, makeFloat[float32], 1, 256, true),
		histogram("uint8", uniform, makeInteger[uint8], 255, 255, true),
		histogram("int32/wide", uniform, makeWide, wideSamples, 256, true),
		histogram("int32/skewed", skewed, makeNarrow[int32], narrowSamples, 256, true),
		histogram("int32/2^15-bins", uniform, makeNarrow[int32], narrowSamples, 1<<15, true),
		histogram("int32/2^20-bins", uniform, makeWide, wideSamples, 1<<20, true),
		histogram("int32/2^20-bins/skewed", skewed, makeWide, wideSamples, 1<<20, true),
		histogram("int32/edges", uniform, makeNarrow[int32], narrowSamples, 256, false),
	)
}
