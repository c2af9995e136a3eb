// Package queue orders the calls on a device, and does for both backends what they have in common: it checks
// arguments, makes streams wait for each other, tracks lifetimes, and keeps failed output from being read.
//
// A call holds its own stream's lock throughout. It holds the device's only to read and write the records: never
// while it compiles, runs or waits. So it stalls another stream only if that needs the same elements.
package queue

import (
	"fmt"
	"reflect"

	"github.com/warpvec/warpvec/internal/callstack"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Queue is what executors and vectors hold of a stream, which closes when none does. It is safe for concurrent use.
type Queue struct {
	Backend  Backend
	Recorder Recorder // If not nil, calls go to it, and Backend only says what kind of device this is.

	device *device
	stream *stream
	script *script // In a rehearsal.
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

var (
	errNil          = fmt.Errorf("%w: nil or zero executor; use device.Open", errs.Argument)
	errDeviceClosed = fmt.Errorf("%w of the device", errs.Closed)
	errStreamClosed = fmt.Errorf("%w of the stream", errs.Closed)
	errAbandoned    = fmt.Errorf("%w: a function given to the call did not return, as after runtime.Goexit", errs.Panic)
)

// failedOutput is the error for reading what a failed call wrote.
func failedOutput(cause error) error {
	return fmt.Errorf("the vector holds the output of a failed call (to clear that, overwrite the elements whole, "+
		"as Fill or Copy does; Scatter and writes through a Permute or a Span do not): %w", cause)
}

// Effect is what a call did to its destination.
type Effect int

// The effects.
const (
	Untouched Effect = iota // The call was refused.
	Written                 // Or, with an error, left half written.
	MayFault                // Queued, and may yet report a fault in its slot.
)

// Work runs or queues a call, which reports faults in the given slot.
type Work func(slot int) (Effect, error)

// Do checks a call and has work run or queue it.
func (q *Queue) Do(call *ranges.Call, work Work) error {
	if call.Dst[0] == nil && call.Checked == nil { // It is made for its effects, and has no result to bear a failure.
		return q.do(call, work, nil, 0)
	}
	return q.do(call, work, nil, defersSkipping)
}

// Ask is Do for a call with an answer, which it waits for. If the call succeeds, answer returns that.
func (q *Queue) Ask(call *ranges.Call, work Work, answer func() []byte) error {
	return q.do(call, work, answer, 0)
}

// manner is a set of ways in which calls differ.
type manner int

const (
	// defersSkipping leaves it to Sync to report an input that is known to have failed, as if the call had run before
	// that was known. That does not go for a call that writes nothing, nor for a write to part of a failed destination,
	// whose caller would take it for a repair.
	defersSkipping manner = 1 << iota
	// marksItsEnd lets other streams wait for the call alone, and not for those queued after it too.
	marksItsEnd
	// waitsItself says that the work has ended when it returns.
	waitsItself
)

func (q *Queue) do(c *ranges.Call, work Work, answer func() []byte, how manner) error {
	var room [8]ranges.Access
	accesses, err := c.Check(room[:0])
	switch {
	case q != nil && q.script != nil:
		return q.rehearse(accesses, err, work, answer != nil)
	case err != nil:
		return err
	}
	var call call
	if err := call.begin(q, accesses); err != nil {
		return err
	}
	defer call.end()
	return call.carryOut(accesses, c.Prefix, work, answer, how)
}

// carryOut has work run or queue a call that has begun, and records what came of it.
func (c *call) carryOut(accesses []ranges.Access, prefix bool, work Work, answer func() []byte, how manner) error {
	if c.failure != nil { // No operator may see garbage.
		return c.skip(accesses, how)
	}
	returned := false
	defer func() {
		if !returned { // The goroutine is panicking or exiting, and leaves the destination half written.
			c.record(accesses, c.open(Written, errAbandoned, true))
		}
	}()
	effect, err := c.device.perform(work, c.slot)
	if returned = true; effect == Untouched {
		return err
	}
	if err == nil && how&marksItsEnd != 0 {
		err = c.stream.markEnd(c.Call)
	}
	c.waited = err == nil && how&waitsItself != 0
	outcome := c.open(effect, err, answer != nil)
	if err == nil && answer != nil {
		err = c.await(outcome)
	}
	if err == nil && answer != nil {
		if bytes := answer(); prefix {
			for i := range accesses {
				accesses[i] = accesses[i].Prefix(memory.As[int](bytes))
			}
		}
	}
	c.record(accesses, outcome)
	return err
}

// perform calls work, and again with more room if it was refused for lack of memory.
func (d *device) perform(work Work, slot int) (effect Effect, err error) {
	err = d.withRoom(func() (retry bool, err error) {
		if d.onHost {
			callstack.With(d.label, func() { effect, err = work(slot) })
		} else {
			effect, err = work(slot)
		}
		return effect == Untouched, err
	})
	return effect, err
}

// Err returns why the queue cannot be used, if it cannot.
func (q *Queue) Err() error {
	if q == nil {
		return errNil
	}
	q.device.mu.Lock()
	defer q.device.mu.Unlock()
	return q.device.usable(q.stream)
}

// Surviving returns q or, once its stream has closed, the device's own queue.
func (q *Queue) Surviving() *Queue {
	if q != nil && q.stream.closed.Load() {
		return q.device.own
	}
	return q
}
