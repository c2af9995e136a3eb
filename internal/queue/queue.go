// Package queue orders the calls on a device, and does for both backends what they have in common: it checks
// arguments, tracks lifetimes, and keeps failed output from being read.
package queue

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"sync"
	"weak"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Backend is a device's memory and its stream of work. Regions are contiguous and not empty. The queue makes
// one call at a time, CalledByOperator aside.
type Backend interface {
	Allocate(b *memory.Buffer, zeroed bool) error
	Free(address uint64) error // Only for a buffer that was given an address.
	Trim() error               // Returns freed memory to the system.
	Zero(dst memory.Region) error
	Copy(dst, src memory.Region) error
	Upload(dst memory.Region, src []byte) error
	Download(dst []byte, src memory.Region) error
	// Wait finishes all work. It returns and clears the faults in the first `slots` slots.
	Wait(slots int) (faults map[int]error, err error)
	// CalledByOperator reports whether this goroutine is inside one of the backend's operators.
	CalledByOperator() bool
	Close() error
}

// Slots is how many calls that may fail can be in flight. One more waits for them.
const Slots = 1024

// Queue is safe for concurrent use.
type Queue struct {
	Backend Backend

	mu      sync.Mutex
	closed  bool
	ledger  *memory.Ledger
	live    map[uint64]weak.Pointer[memory.Buffer] // By address on the GPU.
	cleanup runtime.Cleanup
}

// New returns a queue that owns backend.
func New(backend Backend) *Queue {
	q := &Queue{Backend: backend, ledger: new(memory.Ledger), live: map[uint64]weak.Pointer[memory.Buffer]{}}
	q.cleanup = runtime.AddCleanup(q, func(b Backend) { _ = b.Close() }, backend) // No one is left to tell.
	return q
}

// Sealed is what only this module's executors implement.
type Sealed interface{ queue() *Queue }

// Handle makes the type that embeds it an executor.
type Handle struct{ q *Queue }

func (h Handle) queue() *Queue { return h.q }

// NewHandle returns a handle on q.
func NewHandle(q *Queue) Handle { return Handle{q} }

// Of returns an executor's queue. That of a nil or zero executor is nil, whose methods return an error.
func Of(ex Sealed) *Queue {
	if value := reflect.ValueOf(ex); !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil() {
		return nil
	}
	return ex.queue()
}

// lock takes the lock unless it returns an error.
func (q *Queue) lock() error {
	if q == nil {
		return fmt.Errorf("%w: nil or zero Device; use device.Open", errs.Argument)
	}
	if !q.mu.TryLock() {
		if q.Backend.CalledByOperator() { // Its own call holds the lock.
			return fmt.Errorf("%w: an operator may not use a device; give it a Span", errs.Argument)
		}
		q.mu.Lock()
	}
	if q.closed {
		q.mu.Unlock()
		return fmt.Errorf("%w of the device", errs.Closed)
	}
	return nil
}

// Effect is what a call did to its destination.
type Effect int

// The effects.
const (
	Untouched Effect = iota // The call was refused.
	Written                 // Or, with an error, left half written.
	InDoubt                 // Queued, and may yet report a fault in its slot.
)

// Work runs or queues a call, which reports faults in the given slot.
type Work func(slot int) (Effect, error)

// Do checks a call and has work run or queue it.
func (q *Queue) Do(call *ranges.Call, work Work) error { return q.do(call, work, nil) }

// Ask is Do for a call with an answer, which it waits for. If the call succeeds, answer returns that.
func (q *Queue) Ask(call *ranges.Call, work Work, answer func() []byte) error {
	return q.do(call, work, answer)
}

func (q *Queue) do(call *ranges.Call, work Work, answer func() []byte) error {
	var room [8]ranges.Access
	accesses, err := call.Check(room[:0])
	if err != nil {
		return err
	}
	if err := q.lock(); err != nil {
		return err
	}
	defer q.mu.Unlock()
	if q.ledger.Pending() == Slots {
		if err := q.wait(); err != nil {
			return err
		}
	}

	var inputs []*memory.Outcome
	for _, access := range accesses {
		if err := q.admit(access.Buffer); err != nil {
			return err
		}
		if access.Reads {
			inputs = access.AppendDoubts(inputs)
		}
	}
	if cause := memory.FirstFailure(inputs); cause != nil {
		// As if it had run before the failure was known, but with no operator seeing garbage.
		record(accesses, memory.Failed(cause))
		if answer != nil {
			return cause
		}
		return nil
	}

	effect, err := work(q.ledger.Pending())
	if effect == Untouched && errors.Is(err, errs.OutOfMemory) && q.reclaim() == nil {
		effect, err = work(q.ledger.Pending())
	}
	var outcome *memory.Outcome
	switch {
	case effect == Untouched:
		return err
	case err != nil:
		q.ledger.Open(nil) // Kernels that did start may write to the slot.
		outcome = memory.Failed(err)
	case effect == InDoubt || inputs != nil:
		outcome = q.ledger.Open(inputs)
	}
	if err == nil && answer != nil {
		err = q.await(outcome)
	}
	if err == nil && answer != nil {
		if bytes := answer(); call.Prefix {
			for i := range accesses {
				accesses[i] = accesses[i].Prefix(memory.As[int](bytes))
			}
		}
	}
	record(accesses, outcome)
	return err
}

// await waits for all calls, and returns the error of one, which no Sync will then return.
func (q *Queue) await(outcome *memory.Outcome) error {
	if outcome == nil {
		return q.wait()
	}
	outcome.Claim()
	if err := q.wait(); err != nil {
		return err
	}
	return memory.FirstFailure([]*memory.Outcome{outcome})
}

func record(accesses []ranges.Access, outcome *memory.Outcome) {
	for _, access := range accesses {
		if access.Writes {
			access.Overwritten(outcome)
		}
	}
}

func (q *Queue) admit(b *memory.Buffer) error {
	if b.Owner != nil && b.Owner != q.ledger {
		return errs.WrongDevice
	}
	return b.Err
}

func (q *Queue) wait() error {
	faults, err := q.Backend.Wait(q.ledger.Pending())
	if err == nil {
		q.ledger.Settle(faults)
	}
	return err
}

// Sync waits for all calls, and returns the faults among them that no call and no earlier Sync has returned.
func (q *Queue) Sync() error {
	if err := q.lock(); err != nil {
		return err
	}
	defer q.mu.Unlock()
	return errors.Join(q.wait(), q.ledger.Report())
}

// Close is Sync, and then frees everything. Closing again does nothing.
func (q *Queue) Close() error {
	if err := q.lock(); err != nil {
		return unlessClosed(err)
	}
	defer q.mu.Unlock()
	q.closed = true
	q.cleanup.Stop()
	err := errors.Join(q.wait(), q.ledger.Report())
	var freeErr error
	for address := range q.live {
		if err := q.free(address); err != nil {
			freeErr = err
		}
	}
	return errors.Join(err, freeErr, q.Backend.Close())
}

func unlessClosed(err error) error {
	if errors.Is(err, errs.Closed) {
		return nil
	}
	return err
}
