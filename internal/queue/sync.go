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
	case q.recording != nil:
		return q.recording.unrecordable("Sync waits")
	case ctx.Err() != nil:
		return ctx.Err()
	}
	defer runtime.KeepAlive(q)
	d, s := q.device, q.stream
	err := d.retain(s)
	if err != nil {
		return err
	}
	err = d.synchronizeUnlessCanceled(ctx, s)
	if err != nil && errors.Is(err, ctx.Err()) {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return errors.Join(err, s.faults.report())
}

// retain takes a reference to s, unless it returns an error.
func (d *device) retain(s *stream) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.checkStream(s); err != nil {
		return err
	}
	s.refs.Add(1)
	return nil
}

// sharedSync is one call of synchronize, which any number of goroutines may wait for and give up on. A wait for the GPU
// cannot be interrupted, so a goroutine of the stream's own makes the call. That way no goroutines pile up, however
// many callers give up.
type sharedSync struct {
	done chan struct{}
	err  error
}

// synchronizeUnlessCanceled is synchronize that returns early if ctx ends. It releases the caller's reference to s.
func (d *device) synchronizeUnlessCanceled(ctx context.Context, s *stream) error {
	defer s.refs.Done()
	if ctx.Done() == nil {
		return d.synchronize(s)
	}
	next := d.requestSync(s)
	select {
	case <-next.done:
		return next.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// requestSync returns a sharedSync that has not begun, and so covers all that the caller has queued.
func (d *device) requestSync(s *stream) *sharedSync {
	d.mu.Lock()
	defer d.mu.Unlock()
	if s.nextSync == nil {
		s.nextSync = &sharedSync{done: make(chan struct{})}
	}
	if !s.syncerAwake {
		s.syncerAwake = true
		s.refs.Add(1)
		go d.serveSyncs(s)
	}
	return s.nextSync
}

// serveSyncs synchronizes s until no one has asked for that again.
func (d *device) serveSyncs(s *stream) {
	defer s.refs.Done()
	for {
		d.mu.Lock()
		next := s.nextSync
		s.nextSync = nil
		s.syncerAwake = next != nil
		d.mu.Unlock()
		if next == nil {
			return
		}
		next.err = d.synchronize(s)
		close(next.done)
	}
}

// synchronize waits for the calls queued on s so far, and resolves their outcomes. Those may depend on calls on other
// streams, which have ended too, since s waited for them. It reads their fault slots through s, so as not to wait for
// those streams' later work.
func (d *device) synchronize(s *stream) error {
	s.synchronizing.Lock()
	defer s.synchronizing.Unlock()

	d.mu.Lock()
	latest := s.queued.Load()
	outcomes := s.pendingWithInputs()
	slots := map[*stream][]int{}
	for _, o := range outcomes {
		if o.stream != s && slots[o.stream] == nil {
			o.stream.refs.Add(1)
			defer o.stream.refs.Done()
		}
		slots[o.stream] = append(slots[o.stream], o.slot)
	}
	d.mu.Unlock()

	if len(outcomes) == 0 {
		if err := s.backend.Synchronize(); err != nil {
			return err
		}
		s.noteEnded(latest)
		return nil
	}
	faults := map[*stream]map[int]error{}
	for owner, wanted := range slots {
		found, err := s.backend.Faults(owner.backend, wanted)
		if err != nil {
			return err
		}
		faults[owner] = found
	}

	d.mu.Lock()
	s.noteEnded(latest)
	for _, o := range outcomes {
		o.resolve(faults[o.stream][o.slot])
	}
	d.mu.Unlock()

	// A slot is cleared only once its outcome is resolved. Otherwise another stream could read it as a success.
	for slot := range faults[s] {
		if err := s.backend.ClearFault(slot); err != nil {
			return err
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	s.faults.freeSlots(len(slots[s]))
	return nil
}

// awaitOutcomes waits until some outcomes are resolved, and returns an error unless all are successes.
func (d *device) awaitOutcomes(outcomes []*outcome) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, o := range outcomes {
		if o.isResolved {
			continue
		}
		o.stream.refs.Add(1)
		d.mu.Unlock()
		err := d.synchronize(o.stream)
		o.stream.refs.Done()
		d.mu.Lock()
		if err != nil {
			return err
		}
	}
	if failed := firstFailure(outcomes); failed != nil {
		return failedOutput(failed.err)
	}
	return nil
}

// awaitConflicts returns once the calls have ended that a read or a write of a region must follow, but for those on
// the given stream. It holds no lock meanwhile.
func (d *device) awaitConflicts(r memory.Region, writing bool, except *stream) error {
	refs, err := d.retainConflicts(r, writing, except)
	if err != nil {
		return err
	}
	return synchronizeCalls(refs)
}

func (d *device) retainConflicts(r memory.Region, writing bool, except *stream) ([]callRef, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.checkStream(d.own.stream); err != nil {
		return nil, err
	}
	if err := d.checkBuffer(r.Buffer); err != nil {
		return nil, err
	}
	conflicts := stateOf(r.Buffer).uses.appendConflicts(nil, r.Window, writing, except)
	w, err := d.beginWaitFor(conflicts)
	if err != nil {
		return nil, err
	}
	defer w.end()
	return d.retainCalls(conflicts), nil
}
