package main

import (
	"math/bits"
	"reflect"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func init() {
	workloads = append(workloads, mergeWorkloads[int32]()...)
	workloads = append(workloads, mergeWorkloads[int64]()...)
}

// crowdedKeys returns n random keys below 2n, so that many are equal. n is a power of two.
func crowdedKeys[T int32 | int64](w *work.Space, n int, seed uint64) *device.Vector[T] {
	keys := generate(w, n, seed, makeInteger[T])
	w.Do(func() error {
		return algo.Transform(w.Ex, keys, keys, ops.Bind(T(1<<bits.Len(uint(2*n-1))-1), ops.BitAnd[T]))
	})
	return keys
}

func sortedKeys[T int32 | int64](w *work.Space, n int, seed uint64) *device.Vector[T] {
	keys := crowdedKeys[T](w, n, seed)
	w.Do(func() error { return algo.MergeSort(w.Ex, keys, less[T]) })
	return keys
}

func mergeJob[T int32 | int64](w *work.Space, n int) job {
	dst, a, b := work.Allocate[T](w, n), sortedKeys[T](w, n/2, 1), sortedKeys[T](w, n/2, 2)
	return job{
		call:     func() error { return algo.Merge(w.Ex, dst, a, b, less[T]) },
		checksum: func() (digest, error) { return checksum(w.Ex, dst) },
	}
}

func mergeByKeyJob[T int32 | int64](w *work.Space, n int) job {
	keys, a, b := work.Allocate[T](w, n), sortedKeys[T](w, n/2, 1), sortedKeys[T](w, n/2, 2)
	values := work.Allocate[T](w, n)
	aValues, bValues := generate(w, n/2, 3, makeInteger[T]), generate(w, n/2, 4, makeInteger[T])
	return job{
		call:     func() error { return algo.MergeByKey(w.Ex, keys, values, a, aValues, b, bValues, less[T]) },
		checksum: func() (digest, error) { return checksum(w.Ex, keys) }, // CUB promises no order for equal keys.
	}
}

func setJob[T int32 | int64](
	operation func(ex device.Executor, dst, a, b iter.Range[T], less func(a, b T) bool) (int, error),
) func(*work.Space, int) job {
	return func(w *work.Space, n int) job {
		dst, a, b := work.Allocate[T](w, n), sortedKeys[T](w, n/2, 1), sortedKeys[T](w, n/2, 2)
		var count int
		return job{
			call: func() (err error) {
				count, err = operation(w.Ex, dst, a, b, less[T])
				return err
			},
			checksum: func() (digest, error) { return checksum(w.Ex, dst.Slice(0, count)) },
		}
	}
}

func lowerBoundJob[T int32 | int64](w *work.Space, n int) job {
	dst, sorted, needles := work.Allocate[int32](w, n), sortedKeys[T](w, n, 1), crowdedKeys[T](w, n, 2)
	return job{
		call:     func() error { return algo.LowerBound(w.Ex, dst, sorted, needles, less[T]) },
		checksum: func() (digest, error) { return checksum(w.Ex, dst) },
	}
}

func mergeWorkloads[T int32 | int64]() []workload {
	element := reflect.TypeFor[T]()
	of := func(algorithm, name string, columns int, prepare func(*work.Space, int) job) workload {
		return workload{
			algorithm: algorithm, name: name + "/" + element.Name(), elementSize: columns * int(element.Size()),
			prepare: prepare,
		}
	}
	return []workload{
		of("Merge", "merge", 1, mergeJob[T]),
		of("Merge", "merge-pairs", 2, mergeByKeyJob[T]),
		of("Sets", "set-union", 1, setJob(algo.SetUnion[T])),
		of("Sets", "set-intersection", 1, setJob(algo.SetIntersection[T])),
		of("LowerBound", "lower-bound", 1, lowerBoundJob[T]),
	}
}
