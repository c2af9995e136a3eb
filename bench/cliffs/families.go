package main

import (
	"fmt"
	"reflect"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// row is the element types of the sweep. Their operators work on every part.
type row[E constraints.Unsigned] interface {
	[1]E | [2]E | [3]E | [4]E | [7]E | [9]E | [11]E | [16]E | [20]E | [21]E | [25]E | [33]E | [36]E | [64]E | [100]E | [255]E
}

func add[T row[E], E constraints.Unsigned](a, b T) T {
	for i := range len(a) {
		a[i] += b[i]
	}
	return a
}

func increment[T row[E], E constraints.Unsigned](a T) T {
	for i := range len(a) {
		a[i]++
	}
	return a
}

func less[T row[E], E constraints.Unsigned](a, b T) bool {
	for i := range len(a) {
		if a[i] != b[i] {
			return a[i] < b[i]
		}
	}
	return false
}

func isOdd[T row[E], E constraints.Unsigned](a T) bool { return int(a[0])&1 != 0 }

// random returns n elements of random bytes.
func random[T any](w *work.Space, n int) *device.Vector[T] {
	size := int(reflect.TypeFor[T]().Size())
	words := work.Collect(w, iter.Tabulate((n*size+7)/8, ops.Random{Seed: 1}.Uint64))
	return device.Reinterpret[T](device.Reinterpret[byte](words).Slice(0, n*size))
}

// evenOffsets returns the offsets of segments of one length among n elements.
func evenOffsets(w *work.Space, n, length int) *device.Vector[int] {
	return work.Collect(w, iter.Tabulate((n+length-1)/length+1, func(i int) int { return min(i*length, n) }))
}

// family is an algorithm that can be called on any number of elements.
type family struct {
	name    string
	prepare func(w *work.Space, n int) job
}

func (f family) cell(variant string, n, size int) *cell {
	return &cell{name: f.name + "/" + variant, bytes: n * size, prepare: func(w *work.Space) job { return f.prepare(w, n) }}
}

func ignoringAnswer[R any](_ R, err error) error { return err }

// familiesOf returns a call of each family that takes elements of any type.
func familiesOf[T row[E], E constraints.Unsigned]() (families []family) {
	var zero T
	add, less := add[T, E], less[T, E]
	type vector = *device.Vector[T]
	prepared := func(name string, prepare func(w *work.Space, dst, src vector) job) {
		families = append(families, family{name, func(w *work.Space, n int) job {
			return prepare(w, work.Allocate[T](w, n), random[T](w, n))
		}})
	}
	plain := func(name string, call func(ex device.Executor, dst, src vector) error) {
		prepared(name, func(w *work.Space, dst, src vector) job {
			return job{call: func() error { return call(w.Ex, dst, src) }}
		})
	}
	runsOf := func(w *work.Space, n int) *device.Vector[int32] {
		return work.Collect(w, iter.Tabulate(n, func(i int) int32 { return int32(i / 20) }))
	}

	plain("Transform", func(ex device.Executor, dst, src vector) error { return algo.Transform(ex, dst, src, increment[T, E]) })
	plain("Reverse", func(ex device.Executor, dst, src vector) error { return algo.Copy(ex, dst, iter.Reverse(src)) })
	plain("AdjacentDifference", func(ex device.Executor, dst, src vector) error { return algo.AdjacentDifference(ex, dst, src, add) })
	plain("Reduce", func(ex device.Executor, dst, src vector) error {
		return algo.ReduceInto(ex, dst.Slice(0, 1), src, zero, add)
	})
	plain("Scan", func(ex device.Executor, dst, src vector) error { return algo.InclusiveScan(ex, dst, src, add) })
	plain("Select", func(ex device.Executor, dst, src vector) error {
		return ignoringAnswer(algo.Select(ex, dst, src, isOdd[T, E]))
	})
	plain("Partition", func(ex device.Executor, dst, src vector) error {
		return ignoringAnswer(algo.Partition(ex, dst, src, isOdd[T, E]))
	})
	plain("Unique", func(ex device.Executor, dst, src vector) error {
		return ignoringAnswer(algo.Unique(ex, dst, src, ops.Equal[T]))
	})
	plain("MergeSort", func(ex device.Executor, dst, src vector) error { return algo.MergeSortCopy(ex, dst, src, less) })
	plain("TopK", func(ex device.Executor, dst, src vector) error { return algo.TopK(ex, dst.Slice(0, 100), src, less) })
	prepared("ReduceByKey", func(w *work.Space, dst, src vector) job {
		keys, dstKeys := runsOf(w, src.Len()), work.Allocate[int32](w, src.Len())
		return job{call: func() error { return ignoringAnswer(algo.ReduceByKey(w.Ex, dstKeys, dst, keys, src, ops.Equal, add)) }}
	})
	prepared("SegmentedReduce", func(w *work.Space, dst, src vector) job {
		offsets := evenOffsets(w, src.Len(), 200)
		return job{call: func() error {
			return algo.SegmentedReduce(w.Ex, dst.Slice(0, offsets.Len()-1), src, offsets, zero, add)
		}}
	})
	prepared("Merge", func(w *work.Space, dst, src vector) job {
		a, b := src.Slice(0, src.Len()/2), src.Slice(src.Len()/2, src.Len())
		w.Do(func() error { return algo.MergeSort(w.Ex, a, less) })
		w.Do(func() error { return algo.MergeSort(w.Ex, b, less) })
		return job{call: func() error { return algo.Merge(w.Ex, dst, a, b, less) }}
	})
	prepared("SegmentedSort", func(w *work.Space, dst, src vector) job {
		offsets := evenOffsets(w, src.Len(), 200)
		return job{func() error { return algo.Copy(w.Ex, dst, src) }, func() error { return algo.SegmentedSort(w.Ex, dst, offsets, less) }}
	})
	prepared("SortByKey", func(w *work.Space, _, values vector) job {
		keys, unsorted := work.Allocate[uint32](w, values.Len()), random[uint32](w, values.Len())
		return job{func() error { return algo.Copy(w.Ex, keys, unsorted) }, func() error { return algo.SortByKey(w.Ex, keys, values) }}
	})
	return families
}

// sizeGroups returns a group for each family, with a cell for each element type. The reference has four bytes.
func sizeGroups() (groups []group) {
	for _, cells := range [][]*cell{
		cellsOf[[1]uint32, uint32](), cellsOf[[1]byte, byte](), cellsOf[[2]byte, byte](), cellsOf[[3]byte, byte](), cellsOf[[7]byte, byte](),
		cellsOf[[1]uint64, uint64](), cellsOf[[3]uint32, uint32](), cellsOf[[4]uint32, uint32](), cellsOf[[21]byte, byte](), cellsOf[[11]uint16, uint16](),
		cellsOf[[33]byte, byte](), cellsOf[[9]uint32, uint32](), cellsOf[[20]uint32, uint32](), cellsOf[[100]byte, byte](), cellsOf[[25]uint32, uint32](),
		cellsOf[[16]uint64, uint64](), cellsOf[[255]byte, byte](), cellsOf[[36]uint64, uint64](), cellsOf[[64]uint64, uint64](),
	} {
		if groups == nil {
			groups = make([]group, len(cells))
		}
		for i, c := range cells {
			groups[i] = append(groups[i], c)
		}
	}
	return groups
}

const sweptBytes = 256 << 20

func cellsOf[T row[E], E constraints.Unsigned]() (cells []*cell) {
	t := reflect.TypeFor[T]()
	for _, f := range familiesOf[T, E]() {
		cells = append(cells, f.cell(t.String(), sweptBytes/int(t.Size()), int(t.Size())))
	}
	return cells
}

// lengthGroups compares a power of two with the next length, which is where the tuning changes.
func lengthGroups() (groups []group) {
	shuffle := family{"Shuffle", func(w *work.Space, n int) job {
		dst := work.Allocate[int](w, n)
		return job{call: func() error { return algo.Copy(w.Ex, dst, iter.Shuffle(n, 1)) }}
	}}
	for _, f := range append(familiesOf[[1]uint32, uint32](), shuffle) {
		for _, power := range []int{12, 13, 16, 17, 18, 19, 20, 21, 22, 24} {
			name := fmt.Sprint("2^", power)
			groups = append(groups, group{f.cell(name, 1<<power, 4), f.cell(name+"+1", 1<<power+1, 4)})
		}
	}
	return groups
}
