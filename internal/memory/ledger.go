package memory

import (
	"errors"
	"slices"
)

// Ledger follows the calls on one queue that failed or still may, so that nothing computed from their output
// is taken for a result.
type Ledger struct {
	pending    []*Outcome // In call order. A call's place here is its slot.
	unreported []error
}

// Outcome is how a call ended. A nil *Outcome is a call that cannot fail.
type Outcome struct {
	settled bool
	claimed bool
	err     error
	inputs  []*Outcome // Until settled: the calls whose output this one read.
}

// Claim says that the call returns its own fault, so that no report repeats it.
func (o *Outcome) Claim() { o.claimed = true }

// doubt says that an ascending window of a buffer is only as good as the outcome.
type doubt struct {
	Window
	outcome *Outcome
}

// Failed returns the outcome of a call that is known to have failed.
func Failed(err error) *Outcome { return &Outcome{settled: true, err: err} }

// FirstFailure returns the error of the first outcome that is known to have one.
func FirstFailure(outcomes []*Outcome) error {
	for _, outcome := range outcomes {
		if outcome.err != nil {
			return outcome.err
		}
	}
	return nil
}

// Pending returns the number of unsettled calls, which is also the next one's slot.
func (l *Ledger) Pending() int { return len(l.pending) }

// Open gives the next slot to a call that was queued and read the output of inputs.
func (l *Ledger) Open(inputs []*Outcome) *Outcome {
	outcome := &Outcome{inputs: inputs}
	l.pending = append(l.pending, outcome)
	return outcome
}

// Settle records that all pending calls have ended, with these faults by slot.
func (l *Ledger) Settle(faults map[int]error) {
	for slot, outcome := range l.pending {
		err := FirstFailure(outcome.inputs) // A fault on garbage would only hide the cause.
		if err == nil && faults[slot] != nil {
			err = faults[slot]
			repeats := func(seen error) bool { return seen.Error() == err.Error() }
			if !outcome.claimed && !slices.ContainsFunc(l.unreported, repeats) {
				l.unreported = append(l.unreported, err)
			}
		}
		*outcome = Outcome{settled: true, err: err}
	}
	l.pending = slices.Delete(l.pending, 0, len(l.pending))
}

// Report returns the distinct faults that were settled since the last report.
func (l *Ledger) Report() error {
	err := errors.Join(l.unreported...)
	l.unreported = nil
	return err
}

// AppendDoubts appends the outcomes that the region's contents depend on and that are not known to be good.
func (r Region) AppendDoubts(outcomes []*Outcome) []*Outcome {
	r.Buffer.forgetGoodOutcomes()
	for _, d := range r.Buffer.doubts {
		if r.Overlaps(Region{r.Buffer, d.Window}) && !slices.Contains(outcomes, d.outcome) {
			outcomes = append(outcomes, d.outcome)
		}
	}
	return outcomes
}

// Overwritten records that a call with the given outcome wrote all of the region.
func (r Region) Overwritten(outcome *Outcome) {
	r.Buffer.forgetGoodOutcomes()
	if r.Len == 0 || outcome == nil && len(r.Buffer.doubts) == 0 {
		return
	}
	written := r.ascending()
	var doubts []doubt
	keep := func(w Window, outcome *Outcome) {
		if w.Len > 0 && outcome != nil {
			doubts = append(doubts, doubt{w, outcome})
		}
	}
	for _, d := range r.Buffer.doubts {
		before, within, after := d.split(written)
		if (within.First-written.First)%written.Step == 0 && (within.Len == 1 || within.Step%written.Step == 0) {
			keep(before, d.outcome)
			keep(after, d.outcome)
		} else {
			keep(d.Window, d.outcome)
		}
	}
	keep(written, outcome)
	r.Buffer.doubts = doubts
}

func (b *Buffer) forgetGoodOutcomes() {
	if len(b.doubts) > 0 {
		b.doubts = slices.DeleteFunc(b.doubts, func(d doubt) bool { return d.outcome.settled && d.outcome.err == nil })
	}
}
