package main

import (
	"cmp"
	"reflect"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/ops"
)

func radixSort[T ops.Number](name string, data stream, element maker[T]) workload {
	prepare := func(w *workspace, n int) job {
		keys := allocate[T](w, n)
		return job{
			reset:    func() error { return fill(w.dev, keys, data, element) },
			call:     func() error { return algo.RadixSort(w.dev, keys) },
			checksum: func() (uint64, error) { return checksum(w.dev, keys) },
		}
	}
	return workload{
		algorithm: "RadixSort", name: "radix/" + name, elementSize: int(reflect.TypeFor[T]().Size()),
		variants: launchVariants, prepare: prepare,
	}
}

func radixPairs[T int32 | int64](name string) workload {
	prepare := func(w *workspace, n int) job {
		keys, values := allocate[T](w, n), allocate[T](w, n)
		return job{
			reset: func() error {
				return cmp.Or(fill(w.dev, keys, stream{1, 1}, makeInteger[T]), fill(w.dev, values, stream{2, 1}, makeInteger[T]))
			},
			call:     func() error { return algo.RadixSortByKey(w.dev, keys, values) },
			checksum: func() (uint64, error) { return checksum(w.dev, values) },
		}
	}
	return workload{
		algorithm: "RadixSort", name: "radix-pairs/" + name, elementSize: 2 * int(reflect.TypeFor[T]().Size()),
		variants: launchVariants, prepare: prepare,
	}
}

func init() {
	random, lowEntropy := stream{1, 1}, stream{1, 5}
	workloads = append(workloads,
		radixSort("int32", random, makeInteger[int32]),
		radixSort("int64", random, makeInteger[int64]),
		radixSort("int32/low-entropy", lowEntropy, makeInteger[int32]),
		radixSort("int64/low-entropy", lowEntropy, makeInteger[int64]),
		radixSort("int8", random, makeInteger[int8]),
		radixSort("int16", random, makeInteger[int16]),
		radixSort("float32", random, makeFloat[float32]),
		radixSort("float64", random, makeFloat[float64]),
		radixPairs[int32]("int32"),
		radixPairs[int64]("int64"),
	)
}
