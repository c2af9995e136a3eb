package memory

import (
	"slices"

	"github.com/google/btree"
)

// doubt says that an ascending window of a buffer is only as good as the outcome.
type doubt struct {
	Window
	outcome *Outcome
}

func (d doubt) dispelled() bool { return d.outcome.settled && d.outcome.err == nil }

// doubts is those of one buffer. There may be tens of thousands, so an access looks only at those near it.
type doubts struct {
	layers  []layer
	count   int
	pruneAt int // The count at which to drop all that are dispelled.
}

// layer is the doubts that were left by writes with one step. They are disjoint, and are ordered by their remainder
// modulo the step and then by position.
type layer struct {
	step int
	*btree.BTreeG[doubt]
}

func (ds *doubts) layerOf(step int) layer {
	if i := slices.IndexFunc(ds.layers, func(l layer) bool { return l.step == step }); i >= 0 {
		return ds.layers[i]
	}
	const degree = 8
	l := layer{step, btree.NewG(degree, func(a, b doubt) bool {
		if a.First%step != b.First%step {
			return a.First%step < b.First%step
		}
		return a.last() < b.last()
	})}
	ds.layers = append(ds.layers, l)
	return l
}

// visitNear visits at least the doubts that share a position with an ascending window, until visit returns false.
func (l layer) visitNear(w Window, visit func(doubt) bool) {
	remainders := min(w.Len, l.step/gcd(w.Step, l.step))
	if remainders >= l.Len() {
		l.Ascend(visit)
		return
	}
	for i, more := 0, true; more && i < remainders; i++ {
		first := w.At(i)
		l.AscendGreaterOrEqual(doubt{Window: Window{first, 1, 1}}, func(d doubt) bool {
			if d.First%l.step != first%l.step || d.First > w.last() {
				return false
			}
			more = visit(d)
			return more
		})
	}
}

func (ds *doubts) add(l layer, d doubt) {
	if d.Len > 0 {
		l.ReplaceOrInsert(d)
		ds.count++
	}
}

func (ds *doubts) remove(l layer, list []doubt) {
	for _, d := range list {
		l.Delete(d)
	}
	ds.count -= len(list)
}

func (ds *doubts) prune() {
	for _, l := range ds.layers {
		var dispelled []doubt
		l.Ascend(func(d doubt) bool {
			if d.dispelled() {
				dispelled = append(dispelled, d)
			}
			return true
		})
		ds.remove(l, dispelled)
	}
	ds.layers = slices.DeleteFunc(ds.layers, func(l layer) bool { return l.Len() == 0 })
	ds.pruneAt = 2*ds.count + 2
}

// InDoubt reports whether any of the buffer's contents may depend on an outcome.
func (b *Buffer) InDoubt() bool { return b.doubts.count > 0 }

// AppendDoubts appends the outcomes that the region's contents depend on and that are not known to be good. It stops
// after one that has failed.
func (r Region) AppendDoubts(outcomes []*Outcome) []*Outcome {
	ds := &r.Buffer.doubts
	failed := false
	for _, l := range ds.layers {
		var dispelled []doubt
		l.visitNear(r.ascending(), func(d doubt) bool {
			repeats := len(outcomes) > 0 && outcomes[len(outcomes)-1] == d.outcome
			switch {
			case d.dispelled():
				dispelled = append(dispelled, d)
			case !repeats && r.Overlaps(Region{r.Buffer, d.Window}):
				outcomes = append(outcomes, d.outcome)
				failed = d.outcome.err != nil
			}
			return !failed
		})
		ds.remove(l, dispelled)
		if failed {
			break
		}
	}
	return outcomes
}

// Overwritten records that a call with the given outcome wrote all of the region. A doubt that the write only thins
// out stays whole.
func (r Region) Overwritten(outcome *Outcome) {
	if r.Len == 0 {
		return
	}
	ds, written := &r.Buffer.doubts, r.ascending()
	for _, l := range ds.layers {
		covered := make([]doubt, 0, 4)
		l.visitNear(written, func(d doubt) bool {
			if _, within, _ := d.split(written); written.contains(within) {
				covered = append(covered, d)
			}
			return true
		})
		ds.remove(l, covered)
		for _, d := range covered {
			before, _, after := d.split(written)
			ds.add(l, doubt{before, d.outcome})
			ds.add(l, doubt{after, d.outcome})
		}
	}
	if outcome == nil {
		return
	}
	ds.add(ds.layerOf(written.Step), doubt{written, outcome})
	if ds.count >= ds.pruneAt {
		ds.prune()
	}
}

// contains reports whether an ascending window has all the positions of one within its bounds, and there are some.
func (w Window) contains(inner Window) bool {
	return inner.Len > 0 && (inner.First-w.First)%w.Step == 0 && (inner.Len == 1 || inner.Step%w.Step == 0)
}
