// Package queue does what both backends have in common: it checks each call, orders it after conflicting calls on
// other streams, frees memory once no call uses it, and keeps the output of failed calls from being read.
//
// Its terms:
//
//   - A call is one algorithm, transfer or allocation. It is in progress while the goroutine that makes it is inside
//     this package, queued once that goroutine has returned, and ended once its work on the device is over.
//   - A stream runs its calls in order. A [Backend] does its work, and a [Queue] is a handle on it.
//   - A use is a record, kept with a buffer, that a call read or wrote part of it. Uses order calls between streams.
//   - A fault is an error that a kernel finds as it runs. It writes that to the fault slot of its call.
//   - An outcome is whether a call succeeded. It is pending until the host has read the fault slot, and then resolved.
//   - A taint is a record, kept with a buffer, that part of it was written by a call whose outcome is pending or a
//     failure. A call that reads tainted elements taints its own output.
//
// A call holds its own stream's lock throughout. It holds the device's only to read and write those records: never
// while it compiles, runs or waits. So it stalls another stream only if that needs the same elements.
package queue

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/warpvec/warpvec/internal/errs"
)

// Queue is the handle through which executors and vectors use a stream. The stream closes when its Queue is garbage.
// It is safe for concurrent use.
type Queue struct {
	Backend Backend
	// Recorder is set on the queue of Warm or Record. Calls then go to it, and Backend only says what kind of device
	// this is.
	Recorder Recorder
	// Precompiles is set on the queue of Precompile, before its first call.
	Precompiles bool

	device    *device
	stream    *stream
	recording *recording // Set if Recorder is.
	scope     *scope     // Set on a queue that NewScope returned.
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
)

// Err returns why the queue cannot be used, if it cannot.
func (q *Queue) Err() error {
	if q == nil {
		return errNil
	}
	q.device.mu.Lock()
	defer q.device.mu.Unlock()
	return q.check()
}

// check is Err for a caller who holds the device's lock.
func (q *Queue) check() error { return cmp.Or(q.device.checkStream(q.stream), q.scope.check()) }

// IsWarming reports whether the queue is that of Warm, where answers are zero.
func (q *Queue) IsWarming() bool { return q != nil && q.recording != nil && !q.recording.keeps }

// CompilesAhead reports whether the queue is that of Warm or Precompile. A call that chooses its method from the data
// then goes through all its methods.
func (q *Queue) CompilesAhead() bool { return q.IsWarming() || q != nil && q.Precompiles }

// Surviving returns q or, once its stream has closed, the device's own queue. A vector uses it for its own methods,
// since a vector may outlive the stream that made it.
func (q *Queue) Surviving() *Queue {
	switch {
	case q == nil || !q.stream.closed.Load():
		return q
	case q.scope == nil:
		return q.device.own
	}
	scoped := *q.device.own
	scoped.scope = q.scope
	return &scoped
}
