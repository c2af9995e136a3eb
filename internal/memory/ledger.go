package memory

import (
	"errors"
	"slices"
	"sync/atomic"
)

// Slots is how many calls that may fail can be in flight on one queue. One more waits for them.
const Slots = 1024

// Ledger counts the calls on one queue, and follows those that failed or still may, so that nothing computed from
// their output is taken for a result. The device's lock guards it, but for the atomic counters.
type Ledger struct {
	Queued atomic.Uint64 // The number of calls that have returned.
	ended  atomic.Uint64 // The number whose work is known to have ended.

	pending    []*Outcome // In call order. Each holds a slot.
	next       int        // The next slot. They are used in a ring.
	unreported []error
}

// Outcome is how a call ended. A nil *Outcome is a call that cannot fail.
type Outcome struct {
	Ledger *Ledger // Nil if it was known from the start.
	Slot   int

	settled bool
	claimed bool
	err     error
	inputs  []*Outcome // Until settled: the calls whose output this one read.
}

// Settled reports whether the outcome is known.
func (o *Outcome) Settled() bool { return o.settled }

// Claim says that the call returns its own fault, so that no report repeats it.
func (o *Outcome) Claim() { o.claimed = true }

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

// EndedUpTo records that the work of so many calls has ended. It needs no lock.
func (l *Ledger) EndedUpTo(call uint64) {
	for known := l.ended.Load(); known < call && !l.ended.CompareAndSwap(known, call); {
		known = l.ended.Load()
	}
}

// Next returns the slot of the next call, and whether it is free.
func (l *Ledger) Next() (slot int, free bool) { return l.next, len(l.pending) < Slots }

// Open gives the next slot to a call that was queued and read the output of inputs.
func (l *Ledger) Open(inputs []*Outcome) *Outcome {
	outcome := &Outcome{Ledger: l, Slot: l.next, inputs: inputs}
	l.pending, l.next = append(l.pending, outcome), (l.next+1)%Slots
	return outcome
}

// Pending returns the outcomes that hold a slot, and those on other queues that they depend on, each after its inputs.
func (l *Ledger) Pending() (outcomes []*Outcome) {
	seen := map[*Outcome]bool{}
	var visit func(*Outcome)
	visit = func(o *Outcome) {
		for _, input := range o.inputs {
			if input.Ledger != l && !input.settled && !seen[input] {
				seen[input] = true
				visit(input)
			}
		}
		outcomes = append(outcomes, o)
	}
	for _, outcome := range l.pending {
		visit(outcome)
	}
	return outcomes
}

// Settle records that a call has ended, with this fault if any. Its inputs must be settled. Settling again does nothing.
func (o *Outcome) Settle(fault error) {
	if o.settled {
		return
	}
	o.err = FirstFailure(o.inputs) // A fault on garbage would only hide the cause.
	if o.err == nil && fault != nil {
		o.err = fault
		repeats := func(seen error) bool { return seen.Error() == fault.Error() }
		if !o.claimed && !slices.ContainsFunc(o.Ledger.unreported, repeats) {
			o.Ledger.unreported = append(o.Ledger.unreported, fault)
		}
	}
	o.settled, o.inputs = true, nil
}

// Release frees the slots of the oldest count outcomes.
func (l *Ledger) Release(count int) { l.pending = slices.Delete(l.pending, 0, count) }

// Abandon fails the outcomes that can no longer be learnt.
func (l *Ledger) Abandon(cause error) {
	for _, o := range l.pending {
		if !o.settled {
			o.settled, o.err, o.inputs = true, cause, nil
		}
	}
}

// Report returns the distinct faults that were settled since the last report.
func (l *Ledger) Report() error {
	err := errors.Join(l.unreported...)
	l.unreported = nil
	return err
}
