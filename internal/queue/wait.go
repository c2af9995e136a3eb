package queue

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
)

// Sync waits for the queue's calls, and returns the faults among them that no call and no earlier Sync has returned.
// If ctx ends first, they are left for the next.
func (q *Queue) Sync(ctx context.Context) error {
	switch {
	case q == nil:
		return errNil
	case ctx == nil:
		return fmt.Errorf("%w: nil context", errs.Argument)
	case q.script != nil:
		return q.script.needsNow("Sync waits")
	case ctx.Err() != nil:
		return ctx.Err()
	}
	defer runtime.KeepAlive(q)
	d, s := q.device, q.stream
	if err := d.enter(s); err != nil {
		return err
	}
	err := d.settleUnlessCanceled(ctx, s)
	if err != nil && errors.Is(err, ctx.Err()) {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return errors.Join(err, s.ledger.Report())
}

// settlement is one call of settle, which any number of goroutines may await and abandon.
type settlement struct {
	done chan struct{}
	err  error
}

// settleUnlessCanceled is settle that returns early if ctx ends. It ends the caller's visit to s.
func (d *device) settleUnlessCanceled(ctx context.Context, s *stream) error {
	defer s.visitors.Done()
	if ctx.Done() == nil {
		return d.settle(s)
	}
	next := d.nextSettlement(s)
	select {
	case <-next.done:
		return next.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// nextSettlement returns one that has not begun. A wait for the GPU cannot be interrupted, so one goroutine does all
// of a stream's, and no more pile up however many callers give up.
func (d *device) nextSettlement(s *stream) *settlement {
	d.mu.Lock()
	defer d.mu.Unlock()
	if s.next == nil {
		s.next = &settlement{done: make(chan struct{})}
	}
	if !s.hasSettler {
		s.hasSettler = true
		s.visitors.Add(1)
		go d.settleWhileWanted(s)
	}
	return s.next
}

func (d *device) settleWhileWanted(s *stream) {
	defer s.visitors.Done()
	for {
		d.mu.Lock()
		next := s.next
		s.next, s.hasSettler = nil, next != nil
		d.mu.Unlock()
		if next == nil {
			return
		}
		next.err = d.settle(s)
		close(next.done)
	}
}

// enter makes the caller a visitor of s, unless it returns an error.
func (d *device) enter(s *stream) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	err := d.usable(s)
	if err == nil {
		s.visitors.Add(1)
	}
	return err
}

// settle waits for the calls queued on s so far and learns their outcomes. Those depend on calls on other streams,
// whose slots it reads for itself, so as not to wait for those streams' later work.
func (d *device) settle(s *stream) error {
	s.settling.Lock()
	defer s.settling.Unlock()

	d.mu.Lock()
	queued, outcomes := s.ledger.Queued.Load(), s.ledger.Pending()
	slots := map[*stream][]int{}
	for _, o := range outcomes {
		owner := s
		if o.Ledger != s.ledger {
			if owner = d.streams[o.Ledger]; slots[owner] == nil {
				owner.visitors.Add(1)
				defer owner.visitors.Done()
			}
		}
		slots[owner] = append(slots[owner], o.Slot)
	}
	d.mu.Unlock()

	var err error
	if len(outcomes) == 0 {
		err = s.backend.Synchronize()
	}
	faults := map[*memory.Ledger]map[int]error{}
	for owner, wanted := range slots {
		if err == nil {
			faults[owner.ledger], err = s.backend.Faults(owner.backend, wanted)
		}
	}
	if err != nil {
		return err
	}

	d.mu.Lock()
	s.ledger.EndedUpTo(queued)
	for _, o := range outcomes {
		o.Settle(faults[o.Ledger][o.Slot])
	}
	d.mu.Unlock()
	if len(outcomes) == 0 {
		return nil
	}

	// Only now, or another stream could find a slot empty while its outcome is open.
	for slot := range faults[s.ledger] {
		if err := s.backend.ClearFault(slot); err != nil {
			return err
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	s.ledger.Release(len(slots[s]))
	return nil
}

// verdict waits for some outcomes, and returns an error unless all are good.
func (d *device) verdict(doubts []*memory.Outcome) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, o := range doubts {
		if o.Settled() {
			continue
		}
		s := d.streams[o.Ledger]
		s.visitors.Add(1)
		d.mu.Unlock()
		err := d.settle(s)
		s.visitors.Done()
		d.mu.Lock()
		if err != nil {
			return err
		}
	}
	if err := memory.FirstFailure(doubts).Err(); err != nil {
		return failedOutput(err)
	}
	return nil
}

// awaitUsers returns once the calls have ended that a read or a write of a region must follow, but for those on
// the given stream. It holds no lock meanwhile.
func (d *device) awaitUsers(r memory.Region, writing bool, except *memory.Ledger) error {
	d.mu.Lock()
	err := d.usable(d.own.stream)
	if err == nil {
		err = d.admit(r.Buffer)
	}
	var visits []visit
	if err == nil {
		conflicts := r.AppendConflicts(nil, writing, except)
		var w *wait
		if w, err = d.beginWaitFor(conflicts); err == nil {
			visits = d.visit(conflicts)
			w.end()
		}
	}
	d.mu.Unlock()
	if err != nil {
		return err
	}
	return waitFor(visits)
}
