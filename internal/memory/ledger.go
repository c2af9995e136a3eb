package memory

import (
	"errors"
	"fmt"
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
	skipped    []error // Why the inputs of some calls had failed.
}

// Outcome is how a call ended. A nil *Outcome is a call that cannot fail.
type Outcome struct {
	Ledger *Ledger // Nil if it was known from the start.
	Slot   int

	settled bool
	claimed bool
	err     error
	origin  *Ledger    // The queue of the call in which err arose.
	inputs  []*Outcome // Until settled: the calls whose output this one read.
}

// Settled reports whether the outcome is known.
func (o *Outcome) Settled() bool { return o.settled }

// Claim says that the call returns its own fault, so that no report repeats it.
func (o *Outcome) Claim() { o.claimed = true }

// Failed returns the outcome of a call on this queue that is known to have failed.
func (l *Ledger) Failed(err error) *Outcome { return &Outcome{settled: true, err: err, origin: l} }

// Err returns why a call is known to have failed, or nil.
func (o *Outcome) Err() error {
	if o == nil {
		return nil
	}
	return o.err
}

// FirstFailure returns the first outcome that is known to have failed, or nil.
func FirstFailure(outcomes []*Outcome) *Outcome {
	for _, outcome := range outcomes {
		if outcome.err != nil {
			return outcome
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
	if input := FirstFailure(o.inputs); input != nil { // A fault on garbage would only hide the cause.
		o.err, o.origin = input.err, input.origin
		if !o.claimed {
			o.Ledger.Skipped(input)
		}
	} else if fault != nil {
		o.err, o.origin = fault, o.Ledger
		if !o.claimed && !containsText(o.Ledger.unreported, fault) {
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

// maxSkipped bounds the causes in a report. On the CPU each failed call can have a text of its own.
const maxSkipped = 16

// Skipped records that a call had no valid effect, because an input had failed. The next report says so, unless the
// failure began on this queue, which has then reported the cause itself.
func (l *Ledger) Skipped(input *Outcome) {
	if input.origin == l || len(l.skipped) == maxSkipped || containsText(l.skipped, input.err) {
		return
	}
	l.skipped = append(l.skipped, input.err)
}

// Report returns the distinct faults that were settled since the last report, and the causes of skipped calls.
func (l *Ledger) Report() error {
	report := l.unreported
	for _, cause := range l.skipped {
		report = append(report, fmt.Errorf("a call was skipped, as its input failed on another stream: %w", cause))
	}
	l.unreported, l.skipped = nil, nil
	return errors.Join(report...)
}

func containsText(list []error, err error) bool {
	text := err.Error()
	return slices.ContainsFunc(list, func(other error) bool { return other.Error() == text })
}
