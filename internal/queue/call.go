package queue

import (
	"runtime"
	"slices"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// call is one in progress. It holds its stream's lock, and conflicting calls on other streams wait until it ends.
type call struct {
	memory.Point
	queue  *Queue // Its stream closes once it is garbage.
	device *device
	stream *stream

	slot    int
	inputs  []*memory.Outcome // What it reads is only as good as these.
	failure *memory.Outcome   // The first of them that is known to have failed.
	repairs bool              // It writes a buffer that is in doubt.
	waited  bool              // Its work has ended.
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
	c.Ledger, c.Call, c.queue, c.device, c.stream = s.ledger, s.ledger.Queued.Load()+1, q, q.device, s
	earlier, err := c.claim(accesses)
	if err == nil && earlier != nil {
		err = s.follow(earlier)
	}
	if err != nil {
		c.end()
	}
	return err
}

// claim takes a slot and enters the call in the records. A call waits only for those entered before it, so there is
// no cycle and no starving.
func (c *call) claim(accesses []ranges.Access) (earlier []visit, _ error) {
	d := c.device
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.usable(c.stream); err != nil {
		return nil, err
	}
	var free bool
	if c.slot, free = c.Ledger.Next(); !free {
		d.mu.Unlock()
		err := d.settle(c.stream)
		d.mu.Lock()
		if err != nil {
			return nil, err
		}
	}

	for i := range accesses {
		if err := d.admit(accesses[i].Buffer); err != nil {
			return nil, err
		}
	}
	var conflicts []memory.Point
	if len(d.streams) > 1 {
		for i := range accesses {
			conflicts = accesses[i].AppendConflicts(conflicts, accesses[i].Writes, c.Ledger)
		}
		w, err := d.beginWaitFor(conflicts)
		if err != nil {
			return nil, err
		}
		defer w.end()
	}
	for i := range accesses {
		accesses[i].Use(c.Point, accesses[i].Writes)
	}
	if conflicts != nil {
		earlier = d.visit(conflicts)
	}

	for i := range accesses {
		if a := &accesses[i]; a.Buffer.InDoubt() {
			if c.repairs = c.repairs || a.Writes; a.Reads {
				c.inputs = a.AppendDoubts(c.inputs)
			}
		}
	}
	c.failure = memory.FirstFailure(c.inputs)
	return earlier, nil
}

// patchesFailure reports whether the call writes what may be only some of the elements that a failed call wrote.
func (c *call) patchesFailure(accesses []ranges.Access) bool {
	c.device.mu.Lock()
	defer c.device.mu.Unlock()
	return slices.ContainsFunc(accesses, func(a ranges.Access) bool {
		return a.Reads && a.Writes && memory.FirstFailure(a.AppendDoubts(nil)) != nil
	})
}

// skip stands for a call whose input is known to have failed. It fails what the call would have written, and returns
// an error unless that may be left to Sync.
func (c *call) skip(accesses []ranges.Access, how manner) error {
	writes := slices.ContainsFunc(accesses, func(a ranges.Access) bool { return a.Writes })
	deferred := how&defersSkipping != 0 && writes && !c.patchesFailure(accesses)
	c.record(accesses, c.failure)
	if !deferred {
		return failedOutput(c.failure.Err())
	}
	c.device.mu.Lock()
	defer c.device.mu.Unlock()
	c.Ledger.Skipped(c.failure)
	return nil
}

// open returns the outcome of a call that has touched its destination. A claimed one returns its own fault.
func (c *call) open(effect Effect, err error, claimed bool) *memory.Outcome {
	if err == nil && effect != MayFault && c.inputs == nil {
		return nil
	}
	c.device.mu.Lock()
	defer c.device.mu.Unlock()
	outcome := c.Ledger.Open(c.inputs) // Even after an error, as kernels that did start may write to the slot.
	if err != nil || claimed {
		outcome.Claim()
	}
	if err != nil {
		return c.Ledger.Failed(err)
	}
	return outcome
}

// await waits for the call's work, and returns its fault.
func (c *call) await(outcome *memory.Outcome) error {
	if err := c.device.settle(c.stream); err != nil {
		return err
	}
	c.waited = true
	return outcome.Err()
}

// record notes that what the call wrote is as good as the outcome.
func (c *call) record(accesses []ranges.Access, outcome *memory.Outcome) {
	if outcome == nil && !c.repairs {
		return
	}
	c.device.mu.Lock()
	defer c.device.mu.Unlock()
	for i := range accesses {
		if accesses[i].Writes {
			accesses[i].Overwritten(outcome)
		}
	}
}

func (c *call) end() {
	c.Ledger.Queued.Store(c.Call)
	if c.waited {
		c.Ledger.EndedUpTo(c.Call)
	}
	if d := c.device; d.waiters.Load() > 0 {
		d.mu.Lock() // So that no waiter is between its test and its sleep.
		d.queued.Broadcast()
		d.mu.Unlock()
	}
	c.stream.calling.Unlock()
	runtime.KeepAlive(c.queue)
}
