package large

import (
	stditer "iter"
	"math/rand/v2"
	"slices"

	"github.com/warpvec/warpvec/internal/errs"
)

// This file merges runs with no merge on the host. It finds which rows of each run come next in the result, about a chunk in
// all, and the device sorts those. Rows are ordered by key, then by run and then by index, so the sort stays stable.

// chunk is some parts of runs, and where they go once they are sorted together.
type chunk[K, V any] struct {
	dst   table[K, V]
	parts []table[K, V]
}

// comparer sets results[i] to whether a[i] is less than b[i].
type comparer[K any] func(results []bool, a, b []K) error

// merger makes the chunks of one pass.
type merger[K, V any] struct {
	compare comparer[K]
	length  int   // The most rows in a chunk.
	err     error // Why the chunks ended early, if they did.
}

// chunks merges so many runs of src at a time, each of which is runLength long, into dst.
func (m *merger[K, V]) chunks(dst, src table[K, V], runLength, ways int) stditer.Seq[chunk[K, V]] {
	return func(yield func(chunk[K, V]) bool) {
		for group := range chunksOf(src.len(), min(src.len(), runLength*ways)) {
			var runs []table[K, V]
			for run := range chunksOf(group.len(), runLength) {
				runs = append(runs, src.slice(group.lo+run.lo, group.lo+run.hi))
			}
			for at := group.lo; at < group.hi; {
				parts, n := m.takeLeast(runs)
				if m.err != nil || !yield(chunk[K, V]{dst.slice(at, at+n), parts}) {
					return
				}
				at += n
			}
		}
	}
}

// takeLeast removes the least rows from the runs, and returns them and their number.
//
// Each run has a window of rows, before which all are taken and after which none are. A pivot from one window narrows them all.
func (m *merger[K, V]) takeLeast(runs []table[K, V]) (parts []table[K, V], n int) {
	windows, undecided := make([]bounds, len(runs)), 0
	for i, run := range runs {
		windows[i].hi = min(run.len(), m.length)
		undecided += windows[i].hi
	}
	random := rand.New(rand.NewPCG(0, 0))
	for n < m.length-m.length/16 && undecided > 0 && m.err == nil {
		pivot, index := 0, random.IntN(undecided)
		for ; index >= windows[pivot].len(); pivot++ {
			index -= windows[pivot].len()
		}
		ends := m.endsThrough(runs, windows, pivot, windows[pivot].lo+index)
		through := 0
		for _, end := range ends {
			through += end
		}
		n, undecided = 0, 0
		for i, end := range ends {
			switch {
			case through <= m.length:
				windows[i].lo = end
			case i == pivot:
				windows[i].hi = end - 1
			default:
				windows[i].hi = end
			}
			n += windows[i].lo
			undecided += windows[i].len()
		}
	}
	if n == 0 && m.err == nil {
		m.err = errs.Comparator
	}

	for i, run := range runs {
		parts = append(parts, run.slice(0, windows[i].lo))
		runs[i] = run.slice(windows[i].lo, run.len())
	}
	return parts, n
}

// endsThrough returns how many rows of each run come no later than a row of the pivot's. It searches all the windows in step.
func (m *merger[K, V]) endsThrough(runs []table[K, V], windows []bounds, pivot, index int) []int {
	key, rest := runs[pivot].keys[index], slices.Clone(windows)
	rest[pivot] = bounds{index + 1, index + 1}
	a, b, isLess := make([]K, len(runs)), make([]K, len(runs)), make([]bool, len(runs))
	for m.err == nil && slices.ContainsFunc(rest, func(w bounds) bool { return w.len() > 0 }) {
		for i, w := range rest {
			a[i], b[i] = key, key
			if w.len() > 0 && i < pivot {
				b[i] = runs[i].keys[w.middle()]
			} else if w.len() > 0 {
				a[i] = runs[i].keys[w.middle()]
			}
		}
		m.err = m.compare(isLess, a, b)
		for i, w := range rest {
			if comesFirst := isLess[i] != (i < pivot); w.len() > 0 && comesFirst {
				rest[i].lo = w.middle() + 1
			} else if w.len() > 0 {
				rest[i].hi = w.middle()
			}
		}
	}
	ends := make([]int, len(runs))
	for i, w := range rest {
		ends[i] = w.lo
	}
	return ends
}

func (b bounds) middle() int { return b.lo + b.len()/2 }
