package main

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// These cells take a user's funcs. Their baselines are loops that call the same funcs, with one share for each core and with all
// their temporary memory made beforehand.

// The funcs are variables, so that no loop can inline them.
var (
	triad    = func(b, c int32) int32 { return b + 3*c }
	square   = func(x int32) int32 { return x * x }
	add      = func(a, b int32) int32 { return a + b }
	addFloat = func(a, b float32) float32 { return a + b }
	multiply = func(p iter.Pair[int32, int32]) int32 { return p.First * p.Second }
	hash     = func(i int) int32 { return int32(i * 2654435761 >> 7) }
	isOdd    = func(x int32) bool { return x&1 != 0 }
	isRare   = func(x int32) bool { return x == math.MinInt32 }
	less     = func(a, b int32) bool { return a < b }
	equal    = func(a, b int32) bool { return a == b }
)

// shared calls work on a share of n elements for each core.
func shared(n int, work func(core, lo, hi int)) {
	var group sync.WaitGroup
	cores := runtime.GOMAXPROCS(0)
	for core := range cores {
		group.Go(func() { work(core, n*core/cores, n*(core+1)/cores) })
	}
	group.Wait()
}

// gathered returns the result of work on each share.
func gathered[T any](n int, work func(lo, hi int) T) []T {
	results := make([]T, runtime.GOMAXPROCS(0))
	shared(n, func(core, lo, hi int) { results[core] = work(lo, hi) })
	return results
}

//go:noinline
func fold[T any](values []T, op func(a, b T) T) T {
	sum := values[0]
	for _, x := range values[1:] {
		sum = op(sum, x)
	}
	return sum
}

//go:noinline
func scanFrom[T any](sum T, out, values []T, op func(a, b T) T) {
	for i, x := range values {
		sum = op(sum, x)
		out[i] = sum
	}
}

func scan[T any](out, values []T, op func(a, b T) T) {
	sums := gathered(len(values), func(lo, hi int) T { return fold(values[lo:hi], op) })
	shared(len(values), func(core, lo, hi int) {
		var zero T
		scanFrom(fold(append([]T{zero}, sums[:core]...), op), out[lo:hi], values[lo:hi], op)
	})
}

// concatenate copies the parts to the start of out, and returns their length.
func concatenate(out []int32, parts [][]int32) (length int) {
	starts := make([]int, len(parts))
	for i, part := range parts {
		starts[i], length = length, length+len(part)
	}
	shared(len(parts), func(core, _, _ int) { copy(out[starts[core]:], parts[core]) })
	return length
}

// columns is a cell's data, once as vectors for our call and once as slices for the loop.
type columns[V any] struct{ a, b, keys, out, spare, otherSpare V }

type (
	vectors   = columns[*device.Vector[int32]]
	plainData = columns[[]int32]
)

// byHand returns the cell for a call and a loop. Each writes out and returns a number, and those must agree.
func byHand(name string, call func(ex device.Executor, d vectors) (int, error), loop func(d plainData) int) cell {
	return cell{"CPUBesideGo/" + name, func(w *work.Space, n int) (baseline, ours float64) {
		v := vectors{
			work.Collect(w, randomNumbers[int32](n, 1)), work.Collect(w, randomNumbers[int32](n, 2)), work.Collect(w, runsOfSixteen(n)),
			work.Collect(w, iter.Constant[int32](0, n)), work.Collect(w, iter.Constant[int32](0, n)), nil,
		}
		download := func(v *device.Vector[int32]) (s []int32) {
			w.Do(func() (err error) {
				s, err = v.ToSlice()
				return err
			})
			return s
		}
		d := plainData{download(v.a), download(v.b), download(v.keys), download(v.out), download(v.out), download(v.out)}

		var got, want int
		var loopTimes, callTimes stopwatch
		for runtime.GC(); len(callTimes) < 10; { // They take turns, so that both meet the same disturbances.
			loopTimes.time(w, nil, func() error { want = loop(d); return nil })
			callTimes.time(w, nil, func() (err error) { got, err = call(w.Ex, v); return err })
		}
		if result := download(v.out); w.Err == nil && (got != want || !slices.Equal(result, d.out)) {
			w.Err = errors.New("the result differs from the loop's")
		}
		return loopTimes.median(), callTimes.median()
	}}
}

func asInt(x int32, err error) (int, error) { return int(x), err }

func cellsBesideGo() []cell {
	return slices.Concat(elementwiseCells(), foldingCells(), selectingCells())
}

func elementwiseCells() []cell {
	return []cell{
		byHand("Transform2", func(ex device.Executor, d vectors) (int, error) {
			return 0, algo.Transform2(ex, d.out, d.a, d.b, triad)
		}, func(d plainData) int {
			shared(len(d.a), func(_, lo, hi int) {
				f, out, b := triad, d.out[lo:hi], d.b[lo:hi]
				for i, x := range d.a[lo:hi] {
					out[i] = f(x, b[i])
				}
			})
			return 0
		}),
		byHand("Transform-of-Zip", func(ex device.Executor, d vectors) (int, error) {
			return 0, algo.Transform(ex, d.out, iter.Zip(d.a, d.b), multiply)
		}, func(d plainData) int {
			shared(len(d.a), func(_, lo, hi int) {
				f, out, b := multiply, d.out[lo:hi], d.b[lo:hi]
				for i, x := range d.a[lo:hi] {
					out[i] = f(iter.Pair[int32, int32]{First: x, Second: b[i]})
				}
			})
			return 0
		}),
		byHand("Transform-of-Tabulate", func(ex device.Executor, d vectors) (int, error) {
			return 0, algo.Transform(ex, d.out, iter.Tabulate(d.out.Len(), hash), square)
		}, func(d plainData) int {
			shared(len(d.a), func(_, lo, hi int) {
				f, g, out := square, hash, d.out[lo:hi]
				for i := range out {
					out[i] = f(g(lo + i))
				}
			})
			return 0
		}),
		byHand("AdjacentDifference", func(ex device.Executor, d vectors) (int, error) {
			return 0, algo.AdjacentDifference(ex, d.out, d.a, triad)
		}, func(d plainData) int {
			d.out[0] = d.a[0]
			shared(len(d.a)-1, func(_, lo, hi int) {
				f, out, previous := triad, d.out[lo+1:hi+1], d.a[lo:hi]
				for i, x := range d.a[lo+1 : hi+1] {
					out[i] = f(x, previous[i])
				}
			})
			return 0
		}),
	}
}

func foldingCells() []cell {
	return []cell{
		byHand("Reduce", func(ex device.Executor, d vectors) (int, error) {
			return asInt(algo.Reduce(ex, d.a, 0, add))
		}, func(d plainData) int {
			return int(fold(gathered(len(d.a), func(lo, hi int) int32 { return fold(d.a[lo:hi], add) }), add))
		}),
		byHand("Reduce-of-Map-of-Zip", func(ex device.Executor, d vectors) (int, error) {
			return asInt(algo.Reduce(ex, iter.Map(iter.Zip(d.a, d.b), multiply), 0, add))
		}, func(d plainData) int {
			return int(fold(gathered(len(d.a), func(lo, hi int) (sum int32) {
				op, f, b := add, multiply, d.b[lo:hi]
				for i, x := range d.a[lo:hi] {
					sum = op(sum, f(iter.Pair[int32, int32]{First: x, Second: b[i]}))
				}
				return sum
			}), add))
		}),
		byHand("Count", func(ex device.Executor, d vectors) (int, error) { return algo.Count(ex, d.a, isOdd) }, func(d plainData) int {
			return fold(gathered(len(d.a), func(lo, hi int) (count int) {
				match := isOdd
				for _, x := range d.a[lo:hi] {
					if match(x) {
						count++
					}
				}
				return count
			}), ops.Plus)
		}),
		byHand("ArgMin", func(ex device.Executor, d vectors) (int, error) { return algo.ArgMin(ex, d.a, less) }, func(d plainData) int {
			return fold(gathered(len(d.a), func(lo, hi int) int {
				less, best, index := less, d.a[lo], lo
				for i, x := range d.a[lo:hi] {
					if less(x, best) {
						best, index = x, lo+i
					}
				}
				return index
			}), func(i, j int) int {
				if less(d.a[j], d.a[i]) {
					return j
				}
				return i
			})
		}),
		byHand("Find", func(ex device.Executor, d vectors) (int, error) { return algo.Find(ex, d.keys, isRare) }, func(d plainData) int {
			return slices.Max(gathered(len(d.a), func(lo, hi int) int { return slices.IndexFunc(d.keys[lo:hi], isRare) }))
		}),
		byHand("InclusiveScan", func(ex device.Executor, d vectors) (int, error) {
			return 0, algo.InclusiveScan(ex, d.out, d.a, add)
		}, func(d plainData) int {
			scan(d.out, d.a, add)
			return 0
		}),
		floatCell("Reduce-of-floats", func(ex device.Executor, out, in *device.Vector[float32]) error {
			return algo.ReduceInto(ex, out.Slice(out.Len()-1, out.Len()), in, 0, addFloat)
		}, func(out, in []float32) {
			out[len(out)-1] = fold(gathered(len(in), func(lo, hi int) float32 { return fold(in[lo:hi], addFloat) }), addFloat)
		}),
		floatCell("InclusiveScan-of-floats", func(ex device.Executor, out, in *device.Vector[float32]) error {
			return algo.InclusiveScan(ex, out, in, addFloat)
		}, func(out, in []float32) { scan(out, in, addFloat) }),
	}
}

// floatCell is byHand for floats that add up exactly, whose total both sides leave in the last element of out.
func floatCell(name string, call func(ex device.Executor, out, in *device.Vector[float32]) error, loop func(out, in []float32)) cell {
	return cell{"CPUBesideGo/" + name, func(w *work.Space, n int) (baseline, ours float64) {
		in, out := make([]float32, n), make([]float32, n)
		for i := range in {
			in[i] = float32(i%5 - 2)
		}
		src, dst := work.Allocate[float32](w, n), work.Allocate[float32](w, n)
		w.Do(func() error { return src.CopyFrom(in) })
		var loopTimes, callTimes stopwatch
		for runtime.GC(); len(callTimes) < 10; {
			loopTimes.time(w, nil, func() error { loop(out, in); return nil })
			callTimes.time(w, nil, func() error { return call(w.Ex, dst, src) })
		}
		w.Do(func() error {
			if total, err := dst.Get(n - 1); total != out[n-1] {
				return errors.Join(errors.New("the result differs from the loop's"), err)
			}
			return nil
		})
		return loopTimes.median(), callTimes.median()
	}}
}

func selectingCells() []cell {
	return []cell{
		byHand("Select", func(ex device.Executor, d vectors) (int, error) { return algo.Select(ex, d.out, d.a, isOdd) }, func(d plainData) int {
			return concatenate(d.out, gathered(len(d.a), func(lo, hi int) []int32 {
				keep, kept, count := isOdd, d.spare[lo:hi], 0
				for _, x := range d.a[lo:hi] {
					kept[count] = x
					if keep(x) {
						count++
					}
				}
				return kept[:count]
			}))
		}),
		byHand("Partition", func(ex device.Executor, d vectors) (int, error) { return algo.Partition(ex, d.out, d.a, isOdd) }, func(d plainData) int {
			firsts, seconds := make([][]int32, runtime.GOMAXPROCS(0)), make([][]int32, runtime.GOMAXPROCS(0))
			shared(len(d.a), func(core, lo, hi int) {
				keep, kept, others, count := isOdd, d.spare[lo:hi], d.otherSpare[lo:hi], 0
				for i, x := range d.a[lo:hi] {
					kept[count], others[i-count] = x, x
					if keep(x) {
						count++
					}
				}
				firsts[core], seconds[core] = kept[:count], others[:hi-lo-count]
			})
			size := concatenate(d.out, firsts)
			concatenate(d.out[size:], seconds)
			return size
		}),
		byHand("Unique", func(ex device.Executor, d vectors) (int, error) { return algo.Unique(ex, d.out, d.keys, equal) }, func(d plainData) int {
			d.out[0] = d.keys[0]
			return 1 + concatenate(d.out[1:], gathered(len(d.a)-1, func(lo, hi int) []int32 {
				equal, kept, count, previous := equal, d.spare[lo:hi], 0, d.keys[lo:hi]
				for i, x := range d.keys[lo+1 : hi+1] {
					kept[count] = x
					if !equal(previous[i], x) {
						count++
					}
				}
				return kept[:count]
			}))
		}),
		byHand("ReduceByKey", func(ex device.Executor, d vectors) (int, error) {
			return algo.ReduceByKey(ex, d.spare, d.out, d.keys, d.a, equal, add)
		}, func(d plainData) int {
			// Each core takes the runs that start in its share.
			headFrom := func(i int) int {
				for i > 0 && i < len(d.keys) && equal(d.keys[i-1], d.keys[i]) {
					i++
				}
				return i
			}
			return concatenate(d.out, gathered(len(d.a), func(lo, hi int) []int32 {
				lo, hi = headFrom(lo), headFrom(hi)
				equal, op, keys, values := equal, add, d.keys[lo:hi], d.a[lo:hi]
				sums, firsts, sum := d.spare[lo:lo], d.otherSpare[lo:lo], values[0]
				firsts = append(firsts, keys[0])
				for i := 1; i < len(keys); i++ {
					if equal(keys[i-1], keys[i]) {
						sum = op(sum, values[i])
					} else {
						sums, firsts, sum = append(sums, sum), append(firsts, keys[i]), values[i]
					}
				}
				return append(sums, sum)
			}))
		}),
	}
}
