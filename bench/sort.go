package main

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/bench/report"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

var (
	merging      = force.Paths{SortByKeys: force.Off}
	tileVariants = []variant{
		{name: "shared tiles", forced: force.Paths{SortByKeys: force.Off, SortByIndex: force.Off, VirtualTiles: force.Off}},
		{name: "virtual tiles", forced: force.Paths{SortByKeys: force.Off, SortByIndex: force.Off, VirtualTiles: force.On}},
	}
)

func less[T cmp.Ordered](a, b T) bool { return a < b }

func lessComplex(a, b complex64) bool {
	return real(a) < real(b) || real(a) == real(b) && imag(a) < imag(b)
}

func lessOrder(a, b order) bool {
	if a.Day != b.Day {
		return a.Day < b.Day
	}
	if a.Customer != b.Customer {
		return a.Customer < b.Customer
	}
	return a.Price > b.Price
}

func lessDayAndCustomer(a, b order) bool {
	return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Customer, b.Customer)) < 0
}

func lessRecord[T words](a, b T) bool { return a[0] < b[0] }

// sorts returns a sort of random keys, and one of keys with low entropy.
func sorts[T any](name string, element maker[T], less func(a, b T) bool) (workloads []workload) {
	for i, entropy := range []string{"random", "low-entropy"} {
		data := randomBits{1, []uint64{1, 5}[i]}
		prepare := func(w *work.Space, n int) job {
			keys := work.Allocate[T](w, n)
			return job{
				reset:    func() error { return fill(w.Ex, keys, data, element) },
				call:     func() error { return algo.MergeSort(w.Ex, keys, less) },
				checksum: func() (digest, error) { return checksum(w.Ex, keys) },
			}
		}
		workloads = append(workloads, workload{
			algorithm: "MergeSort", name: "sort/" + name + "/" + entropy, elementSize: int(reflect.TypeFor[T]().Size()),
			prepare: prepare,
		})
	}
	return workloads
}

// orderSorts returns a sort of records, with SortBy of the same key as its variant.
func orderSorts[K ops.Number](name string, less func(a, b order) bool, key func(order) K) workload {
	w := sorts(name, makeOrder, less)[0]
	w.variants = []variant{{name: "SortBy", other: true}}
	w.prepare = func(w *work.Space, n int) job {
		orders := work.Allocate[order](w, n)
		return job{
			reset:    func() error { return fill(w.Ex, orders, randomBits{1, 1}, makeOrder) },
			call:     func() error { return algo.MergeSort(w.Ex, orders, less) },
			other:    func() error { return algo.SortBy(w.Ex, orders, key) },
			checksum: func() (digest, error) { return checksum(w.Ex, orders) },
		}
	}
	return w
}

func pairs[T int32 | int64](name string) workload {
	prepare := func(w *work.Space, n int) job {
		keys, values := work.Allocate[T](w, n), work.Allocate[T](w, n)
		return job{
			reset:    func() error { return fillPairs(w.Ex, keys, values) },
			call:     func() error { return algo.MergeSortByKey(w.Ex, keys, values, less[T]) },
			checksum: func() (digest, error) { return checksum(w.Ex, values) },
		}
	}
	return workload{
		algorithm: "MergeSort", name: "pairs/" + name + "/random", elementSize: 2 * int(reflect.TypeFor[T]().Size()),
		prepare: prepare,
	}
}

func argsort() workload {
	prepare := func(w *work.Space, n int) job {
		keys, indices := generate(w, n, 1, makeInteger[int32]), work.Allocate[int32](w, n)
		byKey := ops.Bind2(keys.Span(), func(keys device.Span[int32], a, b int32) bool {
			return keys.At(int(a)) < keys.At(int(b))
		})
		return job{
			reset:    func() error { return algo.Transform(w.Ex, indices, iter.Counting[int32](0, n), same) },
			call:     func() error { return algo.MergeSort(w.Ex, indices, byKey) },
			checksum: func() (digest, error) { return checksum(w.Ex, indices) },
		}
	}
	return workload{algorithm: "MergeSort", name: "argsort/int32/random", elementSize: 4, prepare: prepare}
}

func withTiles(w workload) workload {
	w.variants = slices.Concat(w.variants, tileVariants)
	return w
}

// Each sort is timed twice: as the general merge sort that any comparator gets, and as a program gets it, with the
// comparator read.
func init() {
	for _, w := range sortWorkloads() {
		w.forced = merging
		w.variants = slices.DeleteFunc(slices.Clone(w.variants), func(v variant) bool { return v.other })
		workloads = append(workloads, w)
	}
	for _, w := range sortWorkloads() {
		w.algorithm, w.name, w.peerName = report.ComparatorRead, "read-"+w.name, w.name
		w.variants = slices.DeleteFunc(w.variants, func(v variant) bool { return !v.other })
		workloads = append(workloads, w)
	}
}

func sortWorkloads() []workload {
	int32s := sorts("int32", makeInteger[int32], less[int32])
	return slices.Concat(
		sorts("int8", makeInteger[int8], less[int8]),
		sorts("int16", makeInteger[int16], less[int16]),
		[]workload{withTiles(int32s[0]), int32s[1]},
		sorts("int64", makeInteger[int64], less[int64]),
		sorts("Int128", same[ops.Int128], ops.Int128.Less),
		sorts("float32", makeFloat[float32], less[float32]),
		sorts("float64", makeFloat[float64], less[float64]),
		sorts("complex64", makeComplex, lessComplex),
		[]workload{
			orderSorts("one-field", func(a, b order) bool { return a.Customer < b.Customer },
				func(o order) int32 { return o.Customer }),
			orderSorts("float-field", func(a, b order) bool { return a.Price < b.Price },
				func(o order) float64 { return o.Price }),
			orderSorts("two-fields", lessDayAndCustomer, func(o order) int64 { return int64(o.Day)<<32 | int64(o.Customer) }),
			sorts("three-fields", makeOrder, lessOrder)[0],
			pairs[int32]("int32"),
			pairs[int64]("int64"),
			argsort(),
			withTiles(sorts("256-byte", makeRecord[[32]uint64], lessRecord[[32]uint64])[0]),
			withTiles(sorts("1024-byte", makeRecord[[128]uint64], lessRecord[[128]uint64])[0]),
		})
}
