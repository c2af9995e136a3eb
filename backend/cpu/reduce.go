package cpu

import (
	"slices"
	"sync/atomic"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Reduce returns what src comes to, after init if that is not nil. Only then may src be empty.
func Reduce[T any](src *ranges.View[T], init *T, op func(T, T) T) (total T, err error) {
	tasks := sharesOf(src.Len())
	sums := make([]T, tasks.count)
	if err := tasks.each(func(task, lo, hi int) { sums[task] = fold(src, lo, hi, op) }); err != nil {
		return total, err
	}
	err = serially(func() {
		tree := newPairwise(op)
		tree.add(sums...)
		switch {
		case len(sums) == 0:
			total = *init
		case init == nil:
			total = tree.finish()
		default:
			total = op(*init, tree.finish())
		}
	})
	return total, err
}

// ReduceInto writes the result of Reduce to the one element of dst.
func ReduceInto[T any](dst, src *ranges.View[T], init *T, op func(T, T) T) error {
	total, err := Reduce(src, init, op)
	if err != nil {
		return err
	}
	return serially(func() { dst.NewWriter()(ranges.Block{Len: 1}, []T{total}) })
}

// fold returns what elements lo up to hi come to. There is at least one.
func fold[T any](src *ranges.View[T], lo, hi int, op func(T, T) T) T {
	tree := newPairwise(op)
	inBlocks(src, lo, hi, func(_ int, values []T) { tree.add(values...) })
	return tree.finish()
}

// SegmentedReduce writes what each segment of src comes to, after init.
func SegmentedReduce[T any, I constraints.Integer](
	s *Scratch, dst, src *ranges.View[T], offsets *ranges.View[I], init T, op func(T, T) T,
) error {
	bounds, err := readOffsets(s, offsets, src.Len())
	if err != nil {
		return err
	}
	return reduceSegments(s, dst, src, bounds, &init, op)
}

// readOffsets returns the offsets of segments of n elements, once they have proved valid.
func readOffsets[I constraints.Integer](s *Scratch, offsets *ranges.View[I], n int) ([]int, error) {
	all, err := takeRange[int](s, offsets.Len())
	if err != nil {
		return nil, err
	}
	if err := Transform(all, offsets, func(offset I) int { return int(offset) }); err != nil {
		return nil, err
	}
	bounds := all.Slice()
	if bounds[0] < 0 || bounds[len(bounds)-1] > n || !slices.IsSorted(bounds) {
		return nil, errs.BadOffsets
	}
	return bounds, nil
}

// reduceSegments writes as many results as dst holds. It shares out the elements, not the segments, which may be
// uneven. Only with an init may a segment be empty.
func reduceSegments[T any](s *Scratch, dst, src *ranges.View[T], bounds []int, init *T, op func(T, T) T) error {
	sums, err := take[T](s, len(bounds)-1)
	if err != nil {
		return err
	}
	base := bounds[0]
	segmentOf := func(i int) int {
		next, _ := slices.BinarySearch(bounds, i+1)
		return next - 1
	}
	tasks := sharesOf(bounds[len(sums)] - base)
	leads := make([]T, tasks.count) // Each task's part of a segment that an earlier one began.
	err = tasks.each(func(task, lo, hi int) {
		segment, tree := segmentOf(base+lo), newPairwise(op)
		inBlocks(src, base+lo, base+hi, func(at int, values []T) {
			for len(values) > 0 {
				for bounds[segment+1] <= at {
					segment++
				}
				part := values[:min(len(values), bounds[segment+1]-at)]
				at, values = at+len(part), values[len(part):]
				if len(part) <= tree.leafLength && len(part) == bounds[segment+1]-bounds[segment] {
					sums[segment] = foldSlice(part[0], part[1:], op) // The same as the tree gives, but sooner.
					continue
				}
				tree.add(part...)
				switch {
				case at < min(bounds[segment+1], base+hi):
				case bounds[segment] < base+lo:
					leads[task] = tree.finish()
				default:
					sums[segment] = tree.finish()
				}
			}
		})
	})
	if err != nil {
		return err
	}
	if err := serially(func() {
		tree := newPairwise(op)
		for task, lead := range leads {
			lo, hi := tasks.bounds(task)
			segment := segmentOf(base + lo)
			if bounds[segment] == base+lo {
				continue
			}
			tree.add(lead)
			if bounds[segment+1] <= base+hi {
				sums[segment] = op(sums[segment], tree.finish())
			}
		}
	}); err != nil {
		return err
	}
	return tabulate(dst, len(sums), func(i int) T {
		switch {
		case init == nil:
			return sums[i]
		case bounds[i] == bounds[i+1]:
			return *init
		}
		return op(*init, sums[i])
	})
}

// tabulate writes as many of f(0) to f(n-1) as dst holds.
func tabulate[T any](dst *ranges.View[T], n int, f func(int) T) error {
	return produce(dst.Cut(0, min(n, dst.Len())), func() func(ranges.Block, []T) {
		return func(block ranges.Block, out []T) {
			for i := range out {
				out[i] = f(block.First + i)
			}
		}
	})
}

// Find returns the index of the first true element, or -1.
func Find(src *ranges.View[bool]) (int, error) {
	var best atomic.Int64
	best.Store(int64(src.Len()))
	err := inParallel(src.Len(), func() func(lo, hi int) {
		read, length := src.NewReader(), blockLength(&src.Node)
		return func(lo, hi int) {
			for ; lo < hi && int64(lo) < best.Load(); lo += length {
				i := slices.Index(read(ranges.Block{First: lo, Len: min(length, hi-lo)}), true)
				for old := best.Load(); i >= 0 && int64(lo+i) < old; old = best.Load() {
					best.CompareAndSwap(old, int64(lo+i))
				}
			}
		}
	})
	if found := int(best.Load()); found < src.Len() {
		return found, err
	}
	return -1, err
}
