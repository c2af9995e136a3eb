package main

import (
	"math"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func operatorGroups() []group {
	return append(heavyGroups(), tableGroup(), helperGroup(), hugeGroup())
}

type point struct{ X, Y float32 }

// heavyGroups has operators that do much arithmetic. They cannot be as fast as their references, but must compile quickly.
func heavyGroups() []group {
	const n = 1 << 25
	m := int64(1000)
	sine := func(x int64) float64 { return math.Sin(float64(x % m)) }
	angle := func(p point) float64 { return math.Atan2(float64(p.Y), float64(p.X)) }
	bySine := func(a, b int64) bool { return sine(a) < sine(b) }
	byQuotient := func(a, b int64) bool { return a/m < b/m }
	byAngle := func(a, b point) bool { return angle(a) < angle(b) }
	logSum := func(a, b float64) float64 { return max(a, b) + math.Log1p(math.Exp(-math.Abs(a-b))) }

	counts := func(w *work.Space) *device.Vector[int64] {
		return work.Collect(w, iter.Map(random[uint32](w, n), func(x uint32) int64 { return int64(x) }))
	}
	points := func(w *work.Space) *device.Vector[point] {
		return work.Collect(w, iter.Map(random[[2]int32](w, n), func(x [2]int32) point { return point{float32(x[0]), float32(x[1])} }))
	}
	uniform := func(w *work.Space) *device.Vector[float64] {
		return work.Collect(w, iter.Tabulate(n, ops.Random{}.Float64))
	}
	scanning := func(op func(a, b float64) float64) func(ex device.Executor, dst, src *device.Vector[float64]) error {
		return func(ex device.Executor, dst, src *device.Vector[float64]) error {
			return algo.InclusiveScan(ex, dst, src, op)
		}
	}
	selecting := func(keep func(int64) bool) func(ex device.Executor, dst, src *device.Vector[int64]) error {
		return func(ex device.Executor, dst, src *device.Vector[int64]) error {
			return ignoringAnswer(algo.Select(ex, dst, src, keep))
		}
	}
	return []group{
		{
			cellOn("Heavy/MergeSort/a<b", 8*n, counts, sorting(ops.Less[int64])),
			cellOn("Heavy/MergeSort/quotient", 8*n, counts, sorting(byQuotient)),
			cellOn("Heavy/MergeSort/Sin", 8*n, counts, sorting(bySine)),
			cellOn("Heavy/MergeSort/Atan2", 8*n, points, sorting(byAngle)),
		},
		{cellOn("Heavy/Scan/a+b", 8*n, uniform, scanning(ops.Plus)), cellOn("Heavy/Scan/logSum", 8*n, uniform, scanning(logSum))},
		{
			cellOn("Heavy/Select/odd", 8*n, counts, selecting(func(x int64) bool { return x&1 != 0 })),
			cellOn("Heavy/Select/Sin", 8*n, counts, selecting(func(x int64) bool { return sine(x) > 0 })),
		},
	}
}

func sorting[T any](less func(a, b T) bool) func(ex device.Executor, dst, src *device.Vector[T]) error {
	return func(ex device.Executor, dst, src *device.Vector[T]) error {
		return algo.MergeSortCopy(ex, dst, src, less)
	}
}

// cellOn returns the cell of a call that reads one vector and may write another like it.
func cellOn[T any](
	name string, bytes int, data func(*work.Space) *device.Vector[T], call func(ex device.Executor, dst, src *device.Vector[T]) error,
) *cell {
	return &cell{name: name, bytes: bytes, prepare: func(w *work.Space) job {
		src := data(w)
		dst := work.Allocate[T](w, src.Len())
		return job{call: func() error { return call(w.Ex, dst, src) }}
	}}
}

type table = [1024]uint32

// mapping returns the cell of a Transform of random words.
func mapping(name string, operator func(*work.Space) func(uint32) uint32) *cell {
	const n = sweptBytes / 4
	return &cell{name: name, bytes: sweptBytes, prepare: func(w *work.Space) job {
		dst, src, f := work.Allocate[uint32](w, n), random[uint32](w, n), operator(w)
		return job{call: func() error { return algo.Transform(w.Ex, dst, src, f) }}
	}}
}

// tableGroup looks words up in a table, at an index that differs from thread to thread.
func tableGroup() group {
	var captured table
	return group{
		mapping("Table/Span", func(w *work.Space) func(uint32) uint32 {
			t := random[uint32](w, len(captured)).Span()
			return func(x uint32) uint32 { return t.At(int(x % 1024)) }
		}),
		mapping("Table/captured", func(*work.Space) func(uint32) uint32 { return func(x uint32) uint32 { return captured[x%1024] } }),
		mapping("Table/bound", func(*work.Space) func(uint32) uint32 {
			return ops.Bind(captured, func(t table, x uint32) uint32 { return t[x%1024] })
		}),
		mapping("Table/pointer", func(*work.Space) func(uint32) uint32 {
			return ops.Bind(captured, func(t table, x uint32) uint32 { return lookUp(&t, x) })
		}),
	}
}

func lookUp(t *table, x uint32) uint32 { return t[x%1024] }

// helperGroup passes a bound array to a helper, which reads the same few entries in every thread.
func helperGroup() group {
	return group{
		mapping("Helper/value", func(*work.Space) func(uint32) uint32 {
			return ops.Bind(table{}, hornerByValue)
		}),
		mapping("Helper/pointer", func(*work.Space) func(uint32) uint32 {
			return ops.Bind(table{}, func(t table, x uint32) uint32 { return hornerByPointer(&t, x) })
		}),
	}
}

func hornerByValue(t table, x uint32) uint32    { return (t[0]*x+t[500])*x + t[1000] }
func hornerByPointer(t *table, x uint32) uint32 { return (t[0]*x+t[500])*x + t[1000] }

// hugeGroup has the largest elements that a GPU combines.
func hugeGroup() group {
	type huge = [512]float32
	sum := func(a, b huge) huge {
		for i := range a {
			a[i] += b[i]
		}
		return a
	}
	words := func(w *work.Space) *device.Vector[uint32] { return random[uint32](w, sweptBytes/4) }
	huges := func(w *work.Space) *device.Vector[huge] { return device.Reinterpret[huge](words(w)) }
	return group{
		cellOn("2KiB/reference", sweptBytes, words, func(ex device.Executor, dst, src *device.Vector[uint32]) error {
			return algo.InclusiveScan(ex, dst, src, ops.Plus)
		}),
		cellOn("2KiB/Scan", sweptBytes, huges, func(ex device.Executor, dst, src *device.Vector[huge]) error {
			return algo.InclusiveScan(ex, dst, src, sum)
		}),
		cellOn("2KiB/Reduce", sweptBytes, huges, func(ex device.Executor, dst, src *device.Vector[huge]) error {
			return algo.ReduceInto(ex, dst.Slice(0, 1), src, huge{}, sum)
		}),
	}
}
