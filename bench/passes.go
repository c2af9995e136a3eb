package main

import (
	"reflect"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/ops"
)

// This file has the reductions, scans, selections and algorithms on runs. cub/passes.cu makes the same data.

func init() {
	narrow, wide := passWorkloads[int32]("int32"), passWorkloads[int64]("int64")
	for i := range narrow {
		workloads = append(workloads, narrow[i], wide[i])
		if narrow[i].name == "scan/int32" {
			workloads = append(workloads, floatScan[float32]("float32", 1e-4), floatScan[float64]("float64", 1e-12))
		}
	}
}

type integer interface{ int32 | int64 }

func isOdd[T integer](x T) bool             { return x&1 != 0 }
func hasSecondBit[T integer](x T) bool      { return x&2 != 0 }
func makeLowBits[T integer](x ops.Int128) T { return T(x.Lo & 0xffffff) }

// runsOfSixteen returns keys in runs of random length, 16 on average.
func runsOfSixteen[T integer](w *work.Space, n int) *device.Vector[T] {
	keys := generate(w, n, 3, startsRun[T])
	w.Do(func() error { return algo.InclusiveScan(w.Ex, keys, keys, ops.Plus[T]) })
	return keys
}

func startsRun[T integer](x ops.Int128) T {
	if x.Lo%16 == 0 {
		return 1
	}
	return 0
}

// randomOffsets cuts n elements at random places into segments of the given mean length.
func randomOffsets(w *work.Space, n, mean int) *device.Vector[int32] {
	place := ops.Bind(uint64(n), func(n uint64, x ops.Int128) int32 { return int32(x.Lo % n) })
	offsets := generate(w, max(1, n/mean)+1, 4, place)
	last := offsets.Len() - 1
	w.Do(func() error { return algo.MergeSort(w.Ex, offsets, ops.Less) })
	w.Do(func() error { return offsets.Set(0, 0) })
	w.Do(func() error { return offsets.Set(last, int32(n)) })
	return offsets
}

func passWorkloads[T integer](typeName string) (all []workload) {
	add := func(family, name string, prepare func(w *work.Space, dst, src *device.Vector[T]) job) {
		all = append(all, workload{
			algorithm: family, name: name + "/" + typeName, elementSize: int(reflect.TypeFor[T]().Size()),
			prepare: func(w *work.Space, n int) job {
				return prepare(w, work.Allocate[T](w, n), generate(w, n, 1, makeLowBits[T]))
			},
		})
	}
	type vector = *device.Vector[T]
	plus := ops.Plus[T]
	equal := ops.Equal[T]

	add("Reduce", "reduce", func(w *work.Space, dst, src vector) job {
		sum := dst.Slice(0, 1)
		return writing(w, sum, func() error { return algo.ReduceInto(w.Ex, sum, src, 0, plus) })
	})
	add("Reduce", "argmin", func(w *work.Space, _, src vector) job {
		index := work.Allocate[int](w, 1)
		return writing(w, index, func() error { return algo.ArgMinInto(w.Ex, index, src, less[T]) })
	})
	add("Reduce", "reduce-by-key", func(w *work.Space, dst, src vector) job {
		keys, dstKeys := runsOfSixteen[T](w, src.Len()), work.Allocate[T](w, src.Len())
		return answering(w, dst, func() (int, error) { return algo.ReduceByKey(w.Ex, dstKeys, dst, keys, src, equal, plus) })
	})
	add("Scan", "scan", func(w *work.Space, dst, src vector) job {
		return writing(w, dst, func() error { return algo.ExclusiveScan(w.Ex, dst, src, 0, plus) })
	})
	add("Scan", "scan-by-key", func(w *work.Space, dst, src vector) job {
		keys := runsOfSixteen[T](w, src.Len())
		return writing(w, dst, func() error { return algo.InclusiveScanByKey(w.Ex, dst, keys, src, equal, plus) })
	})
	add("Select", "select", func(w *work.Space, dst, src vector) job {
		return answering(w, dst, func() (int, error) { return algo.Select(w.Ex, dst, src, isOdd[T]) })
	})
	add("Select", "unique", func(w *work.Space, dst, src vector) job {
		keys := runsOfSixteen[T](w, src.Len())
		return answering(w, dst, func() (int, error) { return algo.Unique(w.Ex, dst, keys, equal) })
	})
	add("Partition", "split", func(w *work.Space, dst, src vector) job {
		rejected := work.Allocate[T](w, src.Len())
		return answering(w, dst, func() (int, error) { return algo.Split(w.Ex, dst, rejected, src, isOdd[T]) })
	})
	add("Partition", "split3", func(w *work.Space, dst, src vector) job {
		second, rest := work.Allocate[T](w, src.Len()), work.Allocate[T](w, src.Len())
		first := isOdd[T]
		return answering(w, dst, func() (int, error) {
			n, _, err := algo.Split3(w.Ex, dst, second, rest, src, first, hasSecondBit[T])
			return n, err
		})
	})
	add("Partition", "partition", func(w *work.Space, dst, src vector) job {
		return answering(w, dst, func() (int, error) { return algo.Partition(w.Ex, dst, src, isOdd[T]) })
	})
	add("RunLengthEncode", "run-lengths", func(w *work.Space, dst, src vector) job {
		keys, counts := runsOfSixteen[T](w, src.Len()), work.Allocate[int32](w, src.Len())
		return answering(w, counts, func() (int, error) { return algo.RunLengthEncode(w.Ex, dst, counts, keys) })
	})
	for _, mean := range []struct {
		name   string
		length int
	}{{"16", 16}, {"256", 256}, {"65536", 65536}} {
		add("SegmentedReduce", "segment-sums/"+mean.name, func(w *work.Space, dst, src vector) job {
			offsets := randomOffsets(w, src.Len(), mean.length)
			sums := dst.Slice(0, offsets.Len()-1)
			return writing(w, sums, func() error { return algo.SegmentedReduce(w.Ex, sums, src, offsets, 0, plus) })
		})
	}
	return all
}

// floatScan shows the cost of rounding the same way in every run, which our scan does and CUB's does not.
func floatScan[T float32 | float64](typeName string, tolerance float64) workload {
	return workload{
		algorithm: "Scan", name: "scan/" + typeName, elementSize: int(reflect.TypeFor[T]().Size()), tolerance: tolerance,
		prepare: func(w *work.Space, n int) job {
			dst, src := work.Allocate[T](w, n), generate(w, n, 1, makeFloat[T])
			return writing(w, dst, func() error { return algo.ExclusiveScan(w.Ex, dst, src, 0, ops.Plus[T]) })
		},
	}
}
