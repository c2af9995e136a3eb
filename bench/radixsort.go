package main

import (
	"reflect"
	"slices"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/ops"
)

// sortMethods shows whether Sort chooses well.
var sortMethods = []variant{
	{name: "MergeSort", forced: force.Paths{Method: 1}},
	{name: "RadixSort", forced: force.Paths{Method: 2}},
}

// radixAndSort returns the same work for RadixSort and for Sort. The peer does both by its radix sort.
func radixAndSort(kind, name string, elementSize int, prepare func(w *work.Space, n int, radix bool) job) []workload {
	return []workload{{
		algorithm: "RadixSort", name: "radix" + kind + name, elementSize: elementSize,
		prepare: func(w *work.Space, n int) job { return prepare(w, n, true) },
	}, {
		algorithm: "Sort", name: "natural" + kind + name, peerName: "radix" + kind + name, elementSize: elementSize,
		variants: sortMethods, prepare: func(w *work.Space, n int) job { return prepare(w, n, false) },
	}}
}

func radixKeys[T ops.Number](name string, data randomBits, element maker[T]) []workload {
	return radixAndSort("/", name, int(reflect.TypeFor[T]().Size()), func(w *work.Space, n int, radix bool) job {
		keys := work.Allocate[T](w, n)
		sort := algo.Sort[T]
		if radix {
			sort = algo.RadixSort[T]
		}
		return job{
			reset:    func() error { return fill(w.Ex, keys, data, element) },
			call:     func() error { return sort(w.Ex, keys) },
			checksum: func() (digest, error) { return checksum(w.Ex, keys) },
		}
	})
}

func radixPairs[T int32 | int64](name string) []workload {
	return radixAndSort("-pairs/", name, 2*int(reflect.TypeFor[T]().Size()), func(w *work.Space, n int, radix bool) job {
		keys, values := work.Allocate[T](w, n), work.Allocate[T](w, n)
		sort := algo.SortByKey[T, T]
		if radix {
			sort = algo.RadixSortByKey[T, T]
		}
		return job{
			reset:    func() error { return fillPairs(w.Ex, keys, values) },
			call:     func() error { return sort(w.Ex, keys, values) },
			checksum: func() (digest, error) { return checksum(w.Ex, values) },
		}
	})
}

func init() {
	random, lowEntropy := randomBits{1, 1}, randomBits{1, 5}
	workloads = slices.Concat(workloads,
		radixKeys("int32", random, makeInteger[int32]),
		radixKeys("int64", random, makeInteger[int64]),
		radixKeys("int32/low-entropy", lowEntropy, makeInteger[int32]),
		radixKeys("int64/low-entropy", lowEntropy, makeInteger[int64]),
		radixKeys("int8", random, makeInteger[int8]),
		radixKeys("int16", random, makeInteger[int16]),
		radixKeys("float32", random, makeFloat[float32]),
		radixKeys("float64", random, makeFloat[float64]),
		radixPairs[int32]("int32"),
		radixPairs[int64]("int64"),
	)
}
