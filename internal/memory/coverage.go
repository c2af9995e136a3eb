package memory

import (
	"slices"
	"sort"
)

// Coverage is a union of windows. The zero value is empty.
type Coverage struct {
	runs    []Window // Contiguous, apart, and in order.
	strided []Window
}

// maxStrided bounds the strided windows that a Coverage keeps, and the pieces into which they cut another.
const maxStrided = 1000

// near returns the bounds of the runs that reach between two positions.
func (c *Coverage) near(first, last int) (lo, hi int) {
	lo = sort.Search(len(c.runs), func(i int) bool { return c.runs[i].last() >= first })
	return lo, lo + sort.Search(len(c.runs)-lo, func(i int) bool { return c.runs[lo+i].First > last })
}

// Add adds a window's positions.
func (c *Coverage) Add(w Window) {
	switch w = w.ascending(); {
	case w.Len == 0:
	case w.Step == 1:
		first, last := w.First, w.last()
		lo, hi := c.near(first-1, last+1)
		if lo < hi {
			first, last = min(first, c.runs[lo].First), max(last, c.runs[hi-1].last())
		}
		c.runs = slices.Replace(c.runs, lo, hi, Window{first, 1, last - first + 1})
	case len(c.strided) < maxStrided && !slices.Contains(c.strided, w):
		c.strided = append(c.strided, w)
	}
}

// Missing returns the positions of w that have not been added. Past maxStrided it may return others of w's too.
func (c *Coverage) Missing(w Window) (pieces []Window) {
	w = w.ascending()
	lo, hi := c.near(w.First, w.last())
	for _, run := range c.runs[lo:hi] {
		var before Window
		before, _, w = w.split(run)
		pieces = appendUnlessEmpty(pieces, before)
	}
	pieces = appendUnlessEmpty(pieces, w)
	var spare []Window
	for _, strided := range c.strided {
		spare = spare[:0]
		for _, piece := range pieces {
			if spare = piece.appendWithout(spare, strided); len(spare) > maxStrided {
				return pieces
			}
		}
		pieces, spare = spare, pieces
	}
	return pieces
}

// appendWithout appends the positions of an ascending window that are not in another.
func (w Window) appendWithout(pieces []Window, other Window) []Window {
	if !(Region{Window: w}).Overlaps(Region{Window: other}) {
		return append(pieces, w)
	}
	before, within, after := w.split(other)
	// Every period-th position has the same remainder, so all of them are in other or none is.
	period := min(other.Step/gcd(within.Step, other.Step), within.Len)
	if period > maxStrided {
		return append(pieces, w)
	}
	for i := range period {
		if (within.At(i)-other.First)%other.Step != 0 {
			pieces = append(pieces, within.Narrow(Window{i, period, (within.Len - i + period - 1) / period}))
		}
	}
	return appendUnlessEmpty(appendUnlessEmpty(pieces, before), after)
}

func appendUnlessEmpty(pieces []Window, w Window) []Window {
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
