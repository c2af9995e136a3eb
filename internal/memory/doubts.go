package memory

import (
	"slices"
	"sort"
)

// doubt says that an ascending window of a buffer is only as good as the outcome.
type doubt struct {
	Window
	outcome *Outcome
}

func (d doubt) dispelled() bool { return d.outcome.settled && d.outcome.err == nil }

// doubts is those of one buffer. One call may leave thousands of runs, so no access looks at them all.
type doubts struct {
	runs    []doubt // From contiguous writes: disjoint, and in order.
	strided []doubt
	pruneAt int // The number of runs at which to drop all that are dispelled.
}

// near returns the bounds of the runs that reach between an ascending window's ends.
func (ds *doubts) near(w Window) (lo, hi int) {
	lo = sort.Search(len(ds.runs), func(i int) bool { return ds.runs[i].last() >= w.First })
	return lo, lo + sort.Search(len(ds.runs)-lo, func(i int) bool { return ds.runs[lo+i].First > w.last() })
}

func (ds *doubts) prune() {
	ds.runs = slices.DeleteFunc(ds.runs, doubt.dispelled)
	ds.pruneAt = 2*len(ds.runs) + 1
}

// InDoubt reports whether any of the buffer's contents may depend on an outcome.
func (b *Buffer) InDoubt() bool { return len(b.doubts.runs)+len(b.doubts.strided) > 0 }

// AppendDoubts appends the outcomes that the region's contents depend on and that are not known to be good.
func (r Region) AppendDoubts(outcomes []*Outcome) []*Outcome {
	ds := &r.Buffer.doubts
	if !r.Buffer.InDoubt() {
		return outcomes
	}
	lo, hi := ds.near(r.ascending())
	for _, list := range [...][]doubt{ds.runs[lo:hi], ds.strided} {
		for _, d := range list {
			if !d.dispelled() && r.Overlaps(Region{r.Buffer, d.Window}) && !slices.Contains(outcomes, d.outcome) {
				outcomes = append(outcomes, d.outcome)
			}
		}
	}
	if hi-lo > len(ds.runs)/2 {
		ds.prune()
	}
	return outcomes
}

// Overwritten records that a call with the given outcome wrote all of the region.
func (r Region) Overwritten(outcome *Outcome) {
	ds := &r.Buffer.doubts
	if r.Len == 0 || outcome == nil && len(ds.runs)+len(ds.strided) == 0 {
		return
	}
	written := doubt{r.ascending(), outcome}
	lo, hi := ds.near(written.Window)
	runs, strided := without(ds.runs[lo:hi], written.Window), without(ds.strided, written.Window)
	switch {
	case outcome == nil:
	case written.Step > 1:
		strided = append(strided, written)
	case len(runs) > 0 && runs[0].First < written.First:
		runs = slices.Insert(runs, 1, written)
	default:
		runs = slices.Insert(runs, 0, written)
	}
	ds.runs, ds.strided = slices.Replace(ds.runs, lo, hi, runs...), strided
	if len(ds.runs) >= ds.pruneAt {
		ds.prune()
	}
}

// without returns what is left of some doubts after a write. One that the write only thins out stays whole.
func without(list []doubt, written Window) (left []doubt) {
	for _, d := range list {
		before, within, after := d.split(written)
		parts := [2]Window{d.Window}
		if (within.First-written.First)%written.Step == 0 && (within.Len == 1 || within.Step%written.Step == 0) {
			parts = [2]Window{before, after}
		}
		for _, part := range parts {
			if part.Len > 0 && !d.dispelled() {
				left = append(left, doubt{part, d.outcome})
			}
		}
	}
	return left
}
