package queue

import (
	"slices"
	"sort"

	"github.com/warpvec/warpvec/internal/memory"
)

// coverage is a set of positions in a buffer, built up from windows. The zero value is empty.
type coverage struct {
	runs    []memory.Window // Contiguous windows that do not touch, in order.
	strided []memory.Window
}

// maxStrided bounds the strided windows that a coverage keeps, and the pieces into which they cut another window.
const maxStrided = 1000

// runsBetween returns the indices [lo, hi) of the runs that have a position from first to last.
func (c *coverage) runsBetween(first, last int) (lo, hi int) {
	lo = sort.Search(len(c.runs), func(i int) bool { return c.runs[i].Last() >= first })
	return lo, lo + sort.Search(len(c.runs)-lo, func(i int) bool { return c.runs[lo+i].First > last })
}

// add adds a window's positions.
func (c *coverage) add(w memory.Window) {
	w = w.Ascending()
	switch {
	case w.Len == 0:
	case w.Step == 1:
		first, last := w.First, w.Last()
		lo, hi := c.runsBetween(first-1, last+1) // It merges with those that it touches, too.
		if lo < hi {
			first, last = min(first, c.runs[lo].First), max(last, c.runs[hi-1].Last())
		}
		c.runs = slices.Replace(c.runs, lo, hi, memory.Window{First: first, Step: 1, Len: last - first + 1})
	case len(c.strided) < maxStrided && !slices.Contains(c.strided, w):
		c.strided = append(c.strided, w)
	}
}

// missing returns the positions of w that have not been added. Past maxStrided it may return others of w's too.
func (c *coverage) missing(w memory.Window) (pieces []memory.Window) {
	rest := w.Ascending()
	lo, hi := c.runsBetween(rest.First, rest.Last())
	for _, run := range c.runs[lo:hi] {
		before, _, after := rest.Split(run)
		pieces = appendUnlessEmpty(pieces, before)
		rest = after
	}
	pieces = appendUnlessEmpty(pieces, rest)

	var next []memory.Window
	for _, strided := range c.strided {
		next = next[:0]
		for _, piece := range pieces {
			next = appendDifference(next, piece, strided)
			if len(next) > maxStrided {
				return pieces
			}
		}
		pieces, next = next, pieces
	}
	return pieces
}

// appendDifference appends the positions of w that are not in other. Both ascend.
func appendDifference(pieces []memory.Window, w, other memory.Window) []memory.Window {
	if !w.Intersects(other) {
		return append(pieces, w)
	}
	before, within, after := w.Split(other)
	// Every period-th position has the same remainder modulo other's step, so other has all of them or none.
	period := min(other.Step/gcd(within.Step, other.Step), within.Len)
	if period > maxStrided {
		return append(pieces, w)
	}
	for i := range period {
		if (within.At(i)-other.First)%other.Step != 0 {
			everyPeriod := memory.Window{First: i, Step: period, Len: (within.Len - i + period - 1) / period}
			pieces = append(pieces, within.Narrow(everyPeriod))
		}
	}
	pieces = appendUnlessEmpty(pieces, before)
	return appendUnlessEmpty(pieces, after)
}

func appendUnlessEmpty(pieces []memory.Window, w memory.Window) []memory.Window {
	if w.Len == 0 {
		return pieces
	}
	return append(pieces, w)
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
