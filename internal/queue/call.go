package queue

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// call is a call in progress. From begin to end it holds its stream's lock, and conflicting calls on other streams
// wait for it.
type call struct {
	callID
	queue  *Queue // Kept alive, as the stream would close if this became garbage.
	device *device

	slot          int
	inputs        []*outcome // The outcomes that taint what it reads.
	failedInput   *outcome   // The first of them that is known to be a failure.
	writesTainted bool       // It writes a buffer that has taints, and so may clear some.
	hasEnded      bool
}

// begin starts a call, after those on other streams that write what it uses or read what it writes.
func (c *call) begin(q *Queue, accesses []ranges.Access) error {
	if q == nil {
		return errNil
	}
	s := q.stream
	if err := q.device.lock(&s.calling); err != nil {
		return err
	}
	c.stream, c.number = s, s.queued.Load()+1
	c.queue, c.device = q, q.device
	conflicts, err := c.register(accesses)
	if err == nil && conflicts != nil {
		err = s.orderAfter(conflicts)
	}
	if err != nil {
		c.end()
	}
	return err
}

// register records the call's uses, notes its tainted inputs, and returns the calls that it must follow. A call waits
// only for those that were registered before it, so there is no cycle and none starves.
func (c *call) register(accesses []ranges.Access) (earlier []callRef, _ error) {
	d := c.device
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := c.queue.check(); err != nil {
		return nil, err
	}
	if err := c.takeSlot(); err != nil {
		return nil, err
	}
	for i := range accesses {
		if err := d.checkBuffer(accesses[i].Buffer); err != nil {
			return nil, err
		}
	}

	var conflicts []callID
	if len(d.streams) > 1 {
		for i := range accesses {
			a := &accesses[i]
			conflicts = stateOf(a.Buffer).uses.appendConflicts(conflicts, a.Window, a.Writes, c.stream)
		}
		w, err := d.beginWaitFor(conflicts)
		if err != nil {
			return nil, err
		}
		defer w.end()
	}
	for i := range accesses {
		a := &accesses[i]
		stateOf(a.Buffer).uses.add(c.callID, a.Window, a.Writes)
	}
	if conflicts != nil {
		earlier = d.retainCalls(conflicts)
	}
	c.noteTaints(accesses) // Only now have the earlier calls recorded theirs.
	return earlier, nil
}

// takeSlot finds the call its fault slot. The caller holds d.mu, which is released while it waits for one to be free.
func (c *call) takeSlot() error {
	log, d := &c.stream.faults, c.device
	c.slot = log.nextSlot
	if !log.isFull() {
		return nil
	}
	d.mu.Unlock()
	defer d.mu.Lock()
	return d.synchronize(c.stream)
}

func (c *call) noteTaints(accesses []ranges.Access) {
	for i := range accesses {
		a := &accesses[i]
		taints := &stateOf(a.Buffer).taints
		if taints.count == 0 {
			continue
		}
		c.writesTainted = c.writesTainted || a.Writes
		if a.Reads {
			c.inputs = taints.appendOutcomes(c.inputs, a.Window)
		}
	}
	c.failedInput = firstFailure(c.inputs)
}

var errAbandoned = fmt.Errorf("%w: a function given to the call did not return, as after runtime.Goexit", errs.Panic)

// run has work run or queue the call, and records what came of it. With writesPrefix, the call's answer says how much of
// each destination it has written.
func (c *call) run(accesses []ranges.Access, writesPrefix bool, work Work, options callOptions) error {
	returned := false
	defer func() {
		if !returned { // The goroutine is panicking or exiting, and leaves the destination half written.
			c.recordWrites(accesses, c.newOutcome(Written, errAbandoned, true))
		}
	}()
	effect, err := c.device.perform(work, c.slot)
	returned = true
	if effect == Untouched {
		return err
	}
	if err == nil && options.recordsEvent {
		err = c.stream.recordEventAfter(c.number)
	}
	c.hasEnded = err == nil && options.synchronous

	hasAnswer := options.answer != nil
	result := c.newOutcome(effect, err, hasAnswer)
	if err == nil && hasAnswer {
		err = c.await(result)
	}
	if err == nil && hasAnswer {
		answer := options.answer()
		if writesPrefix {
			for i := range accesses {
				accesses[i] = accesses[i].Prefix(memory.As[int](answer))
			}
		}
	}
	c.recordWrites(accesses, result)
	return err
}

// skip takes the place of run for a call whose input is known to have failed. It passes the failure on to what the
// call would have written, and either returns it or leaves it for Sync.
func (c *call) skip(accesses []ranges.Access, mayDefer bool) error {
	writes := slices.ContainsFunc(accesses, func(a ranges.Access) bool { return a.Writes })
	// A caller who writes part of a failed destination is trying to repair it, and must learn that this does not.
	deferred := mayDefer && writes && !c.partlyOverwritesFailure(accesses)
	c.recordWrites(accesses, c.failedInput)
	if !deferred {
		return failedOutput(c.failedInput.err)
	}
	c.device.mu.Lock()
	defer c.device.mu.Unlock()
	c.stream.faults.noteSkipped(c.failedInput)
	return nil
}

// partlyOverwritesFailure reports whether the call writes what may be only some of the elements that a failed call
// wrote. Such a write also counts as a read, since the other elements live on.
func (c *call) partlyOverwritesFailure(accesses []ranges.Access) bool {
	c.device.mu.Lock()
	defer c.device.mu.Unlock()
	return slices.ContainsFunc(accesses, func(a ranges.Access) bool {
		return a.Reads && a.Writes && firstFailure(outcomesOf(a.Region)) != nil
	})
}

// newOutcome returns the outcome of a call that has touched its destination, or nil if the call cannot fail. If the call
// is to return its own fault, Sync will not report that again.
func (c *call) newOutcome(effect Effect, err error, returnsFault bool) *outcome {
	if err == nil && effect != MayFault && c.inputs == nil {
		return nil
	}
	c.device.mu.Lock()
	defer c.device.mu.Unlock()
	// The slot is taken even after an error, as kernels that did start may still write to it.
	pending := c.stream.addPending(c.inputs)
	pending.isReturned = err != nil || returnsFault
	if err != nil {
		return c.stream.failure(err)
	}
	return pending
}

// await waits for the call's work, and returns its fault.
func (c *call) await(result *outcome) error {
	if err := c.device.synchronize(c.stream); err != nil {
		return err
	}
	c.hasEnded = true
	if result == nil {
		return nil
	}
	return result.err
}

// recordWrites taints what the call wrote with its outcome or, if that is nil, clears the taints there.
func (c *call) recordWrites(accesses []ranges.Access, result *outcome) {
	if result == nil && !c.writesTainted {
		return
	}
	c.device.mu.Lock()
	defer c.device.mu.Unlock()
	for i := range accesses {
		if a := &accesses[i]; a.Writes {
			stateOf(a.Buffer).taints.overwrite(a.Window, result)
		}
	}
}

// end declares the call queued, and wakes the goroutines that wait for that.
func (c *call) end() {
	c.stream.queued.Store(c.number)
	if c.hasEnded {
		c.stream.noteEnded(c.number)
	}
	if d := c.device; d.waiters.Load() > 0 {
		d.mu.Lock() // With the lock held, no waiter can be between its test and its sleep.
		d.callQueued.Broadcast()
		d.mu.Unlock()
	}
	c.stream.calling.Unlock()
	runtime.KeepAlive(c.queue)
}
