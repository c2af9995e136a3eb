package cpu

import (
	"sync/atomic"

	"github.com/warpvec/warpvec/internal/ranges"
)

// Reduce returns the total of init and then src. init may be nil if src is not empty.
func Reduce[T any](src *ranges.View[T], init *T, op func(T, T) T) (total T, err error) {
	c, tasks := newCombiner(op), sharesOf(src.Len())
	sums := make([]T, tasks.count)
	err = inParallel(tasks.count, func() func(first, end int) {
		blocks, tree := newBlockReader(src), c.newTree()
		if src.Contiguous() { // No buffer has to stay in the cache.
			blocks.length = src.Len()
		}
		return func(first, end int) {
			for task := first; task < end; task++ {
				lo, hi := tasks.bounds(task)
				blocks.each(lo, hi, func(_ int, values []T) { tree.add(values) })
				sums[task] = tree.finish()
			}
		}
	})
	if err != nil {
		return total, err
	}
	err = serially(func() {
		switch {
		case len(sums) == 0:
			total = *init
		case init == nil:
			total = c.newTree().totalOf(sums)
		default:
			total = op(*init, c.newTree().totalOf(sums))
		}
	})
	return total, err
}

// Count returns the number of elements that match.
func Count[T any](src *ranges.View[T], match func(T) bool) (int, error) {
	var total atomic.Int64
	err := inParallel(src.Len(), func() func(lo, hi int) {
		blocks := newBlockReader(src)
		return func(lo, hi int) {
			count := 0
			blocks.each(lo, hi, func(_ int, values []T) { count += countSlice(values, match) })
			total.Add(int64(count))
		}
	})
	return int(total.Load()), err
}

func countSlice[T any](values []T, match func(T) bool) (count int) {
	for _, x := range values {
		if match(x) {
			count++
		}
	}
	return count
}

// ArgBest returns the index of the first of the least elements, or of the greatest, or -1 if there are none.
func ArgBest[T any](src *ranges.View[T], less func(a, b T) bool, greatest bool) (int, error) {
	tasks := sharesOf(src.Len())
	bests, indices := make([]T, tasks.count), make([]int, tasks.count)
	err := tasks.each(func(task, lo, hi int) {
		var best T
		index := lo
		inBlocks(src, lo, hi, func(first int, values []T) {
			if first == lo {
				best, first, values = values[0], first+1, values[1:]
			}
			if i := improve(best, values, less, greatest); i >= 0 {
				best, index = values[i], first+i
			}
		})
		bests[task], indices[task] = best, index
	})
	if err != nil || tasks.count == 0 {
		return -1, err
	}
	var winner int
	err = serially(func() { winner = 1 + improve(bests[0], bests[1:], less, greatest) })
	return indices[winner], err
}

// improve returns the index of the first of the best values, or -1 if none is better than the best so far.
func improve[T any](best T, values []T, less func(a, b T) bool, greatest bool) int {
	index := -1
	if greatest {
		for i, x := range values {
			if less(best, x) {
				best, index = x, i
			}
		}
		return index
	}
	for i, x := range values {
		if less(x, best) {
			best, index = x, i
		}
	}
	return index
}
