package main

import (
	"errors"
	"reflect"
	"slices"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/ops"
)

// These cells use the standard operators. Their baselines are OpenMP, vqsort and ips4o.

func cellsBesideCXX() []cell {
	return slices.Concat(numberCells[int32](-1<<31, 1<<31-1), numberCells[int64](-1<<63, 1<<63-1), numberCells[float32](0, 1),
		numberCells[float64](0, 1), numberCells[uint8](0, 255)[:5], sortCells[uint64]())
}

// numberCells is given the bounds of a histogram.
func numberCells[T ops.Number](lo, hi T) []cell {
	element := reflect.TypeFor[T]().Name()
	streaming := func(name string, call func(ex device.Executor, dst, src *device.Vector[T], counts *device.Vector[int]) error) cell {
		return cell{"CPUBesideCXX/" + name + "/" + element, func(w *work.Space, n int) (baseline, ours float64) {
			dst, src, counts := work.Allocate[T](w, n), work.Collect(w, randomNumbers[T](n, 1)), work.Allocate[int](w, 256)
			return peerTime(w, name, element, n), medianTime(w, nil, func() error { return call(w.Ex, dst, src, counts) })
		}}
	}
	type vector = *device.Vector[T]
	return append([]cell{
		streaming("sum", func(ex device.Executor, dst, src vector, _ *device.Vector[int]) error {
			return algo.ReduceInto(ex, dst.Slice(0, 1), src, 0, ops.Plus)
		}),
		streaming("max", func(ex device.Executor, dst, src vector, _ *device.Vector[int]) error {
			return algo.ReduceInto(ex, dst.Slice(0, 1), src, lo, ops.Max)
		}),
		streaming("inclusive-scan", func(ex device.Executor, dst, src vector, _ *device.Vector[int]) error {
			return algo.InclusiveScan(ex, dst, src, ops.Plus)
		}),
		streaming("exclusive-scan", func(ex device.Executor, dst, src vector, _ *device.Vector[int]) error {
			return algo.ExclusiveScan(ex, dst, src, 0, ops.Plus)
		}),
		streaming("histogram", func(ex device.Executor, _, src vector, counts *device.Vector[int]) error {
			return algo.HistogramEven(ex, counts, src, lo, hi)
		}),
	}, sortCells[T]()...)
}

func sortCells[T ops.Number]() []cell {
	element := reflect.TypeFor[T]().Name()
	sorting := func(w *work.Space, n int) func() float64 {
		input, keys := work.Collect(w, randomNumbers[T](n, 1)), work.Allocate[T](w, n)
		return func() float64 {
			ms := medianTime(w, func() error { return algo.Copy(w.Ex, keys, input) }, func() error { return algo.Sort(w.Ex, keys) })
			w.Do(func() error {
				if sorted, err := algo.IsSorted(w.Ex, keys, ops.Less); !sorted {
					return errors.Join(errors.New("the keys are not sorted"), err)
				}
				return nil
			})
			return ms
		}
	}
	return []cell{
		{"CPUBesideCXX/vqsort/" + element, func(w *work.Space, n int) (baseline, ours float64) {
			return peerTime(w, "vqsort", element, n/8), onOneCore(sorting(w, n/8))
		}},
		{"CPUBesideCXX/ips4o/" + element, func(w *work.Space, n int) (baseline, ours float64) {
			return peerTime(w, "ips4o", element, n), sorting(w, n)()
		}},
	}
}
