package queue

import (
	"errors"
	"fmt"
	"slices"
)

// outcome is whether a call succeeded. A call that cannot fail has none. The device's lock guards it.
type outcome struct {
	// These say where the fault is to be found while the outcome is pending.
	stream *stream
	slot   int
	inputs []*outcome // The outcomes that tainted what the call read. If one is a failure, so is this.

	isReturned bool // The call returns its own error, so Sync is not to report it.
	isResolved bool
	err        error
	origin     *stream // Where err arose, which may be many calls upstream.
}

// failure returns the outcome of a call on s that is known to have failed.
func (s *stream) failure(err error) *outcome { return &outcome{isResolved: true, err: err, origin: s} }

// firstFailure returns the first outcome that is known to be a failure, or nil.
func firstFailure(outcomes []*outcome) *outcome {
	for _, o := range outcomes {
		if o.err != nil {
			return o
		}
	}
	return nil
}

// failedOutput is the error for reading what a failed call wrote.
func failedOutput(cause error) error {
	return fmt.Errorf("the vector holds the output of a failed call (to clear that, overwrite the elements whole, "+
		"as Fill or Copy does; Scatter and writes through a Permute or a Span do not): %w", cause)
}

// resolve records that the call has ended, with this fault if any. Its inputs must have been resolved. Resolving it
// again does nothing.
func (o *outcome) resolve(fault error) {
	if o.isResolved {
		return
	}
	log := &o.stream.faults
	switch input := firstFailure(o.inputs); {
	case input != nil: // The call ran on garbage, so a fault of its own would only hide the cause.
		o.err, o.origin = input.err, input.origin
		if !o.isReturned {
			log.noteSkipped(input)
		}
	case fault != nil:
		o.err, o.origin = fault, o.stream
		if !o.isReturned {
			log.noteFault(fault)
		}
	}
	o.isResolved = true
	o.inputs = nil
}

// faultLog is one stream's pending outcomes, and the failures that its next Sync is to report. The device's lock
// guards it.
type faultLog struct {
	pending  []*outcome // In call order. Each holds a fault slot.
	nextSlot int        // The slots are used as a ring.

	faults  []error
	skipped []error // Why the inputs of skipped calls had failed.
}

func (l *faultLog) isFull() bool { return len(l.pending) == FaultSlots }

// addPending gives the stream's next fault slot to a call that has been queued, and returns its outcome.
func (s *stream) addPending(inputs []*outcome) *outcome {
	l := &s.faults
	o := &outcome{stream: s, slot: l.nextSlot, inputs: inputs}
	l.pending = append(l.pending, o)
	l.nextSlot = (l.nextSlot + 1) % FaultSlots
	return o
}

// pendingWithInputs returns the outcomes that hold a slot of the stream, and the pending ones on other streams that
// they depend on. Each comes after its inputs.
func (s *stream) pendingWithInputs() (outcomes []*outcome) {
	seen := map[*outcome]bool{}
	var add func(*outcome)
	add = func(o *outcome) {
		for _, input := range o.inputs {
			if input.stream != s && !input.isResolved && !seen[input] {
				seen[input] = true
				add(input)
			}
		}
		outcomes = append(outcomes, o)
	}
	for _, o := range s.faults.pending {
		add(o)
	}
	return outcomes
}

// freeSlots frees the slots of the oldest count outcomes.
func (l *faultLog) freeSlots(count int) { l.pending = slices.Delete(l.pending, 0, count) }

// failPending resolves the outcomes whose slots can no longer be read.
func (l *faultLog) failPending(cause error) {
	for _, o := range l.pending {
		if !o.isResolved {
			o.isResolved = true
			o.err = cause
			o.inputs = nil
		}
	}
}

func (l *faultLog) noteFault(fault error) {
	if !containsText(l.faults, fault) {
		l.faults = append(l.faults, fault)
	}
}

// maxSkipped bounds the causes in a report. On the CPU each failed call can have a text of its own.
const maxSkipped = 16

// noteSkipped records that a call had no valid effect, because an input had failed. If that failure began on this
// stream, the stream has reported it already.
func (l *faultLog) noteSkipped(input *outcome) {
	beganHere := input.origin != nil && &input.origin.faults == l
	if beganHere || len(l.skipped) == maxSkipped || containsText(l.skipped, input.err) {
		return
	}
	l.skipped = append(l.skipped, input.err)
}

// report returns the distinct failures since the last report.
func (l *faultLog) report() error {
	failures := l.faults
	for _, cause := range l.skipped {
		failures = append(failures, fmt.Errorf("a call was skipped, as its input failed on another stream: %w", cause))
	}
	l.faults, l.skipped = nil, nil
	return errors.Join(failures...)
}

func containsText(list []error, err error) bool {
	text := err.Error()
	return slices.ContainsFunc(list, func(other error) bool { return other.Error() == text })
}
