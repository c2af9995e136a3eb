package driver

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"
	"time"
	"unsafe"

	"github.com/warpvec/warpvec/internal/errs"
)

var (
	cuStreamCreate      = declare("cuStreamCreate")
	cuStreamGetCtx      = declare("cuStreamGetCtx")
	cuStreamSynchronize = declare("cuStreamSynchronize")
	cuStreamWaitEvent   = declare("cuStreamWaitEvent")
	cuStreamDestroy     = declare("cuStreamDestroy")
	cuEventCreate       = declare("cuEventCreate")
	cuEventRecord       = declare("cuEventRecord")
	cuEventSynchronize  = declare("cuEventSynchronize")
	cuEventElapsedTime  = declare("cuEventElapsedTime")
	cuEventDestroy      = declare("cuEventDestroy")
)

// Stream is an ordered queue of work on a GPU. Allocate and Launch are for one goroutine at a time.
type Stream struct {
	*Context
	handle    uintptr
	foreign   bool
	exclusive sync.RWMutex // Held while awaitIdle may not touch the stream: during a capture, and once it is closed.

	// Room for what frequent calls pass by address, which would otherwise cost an allocation each.
	result uint64
	launch launchArguments
}

// WrapStream returns another library's stream, which Close leaves open.
func (c *Context) WrapStream(handle uintptr) (*Stream, error) {
	const perThread = 2
	if handle == perThread {
		return nil, fmt.Errorf("%w: goroutines change threads, so they cannot use the per-thread stream", errs.Argument)
	}
	var context uintptr
	if err := c.call(cuStreamGetCtx, handle, uintptr(unsafe.Pointer(&context))); err != nil {
		return nil, fmt.Errorf("%w: stream %#x: %w", errs.Argument, handle, err)
	}
	if context != c.handle {
		return nil, fmt.Errorf("%w: stream %#x is not in the primary context of %s", errs.Argument, handle, c.Name)
	}
	return &Stream{Context: c, handle: handle, foreign: true}, nil
}

// Lend calls use with the CUstream, on a thread where its context is current.
func (s *Stream) Lend(use func(handle uintptr) error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := s.call(cuCtxSetCurrent, s.Context.handle); err != nil {
		return err
	}
	return use(s.handle)
}

// Synchronize returns once the stream's work has ended.
func (s *Stream) Synchronize() error { return s.call(cuStreamSynchronize, s.handle) }

// Event is a place in a stream's work.
type Event uintptr

// NewEvent returns an event that lasts as long as the process.
func (c *Context) NewEvent() (Event, error) {
	const disableTiming = 2
	var event Event
	err := c.call(cuEventCreate, uintptr(unsafe.Pointer(&event)), disableTiming)
	return event, err
}

// RecordEvent moves an event to the end of the stream's work. Earlier calls of WaitEvent keep its old place.
func (s *Stream) RecordEvent(event Event) error {
	return s.call(cuEventRecord, uintptr(event), s.handle)
}

// WaitEvent makes the stream's later work wait for an event.
func (s *Stream) WaitEvent(event Event) error {
	return s.call(cuStreamWaitEvent, s.handle, uintptr(event), 0)
}

// SynchronizeEvent returns once the work before an event has ended.
func (c *Context) SynchronizeEvent(event Event) error {
	return c.call(cuEventSynchronize, uintptr(event))
}

// Time returns how long the GPU takes over the work that enqueue adds to the stream. before adds work that is
// not timed; while the GPU is busy with that, the host's time to enqueue is hidden.
func (s *Stream) Time(before, enqueue func() error) (time.Duration, error) {
	var events [2]uintptr
	for i := range events {
		if err := s.call(cuEventCreate, uintptr(unsafe.Pointer(&events[i])), 0); err != nil {
			return 0, err
		}
		defer s.call(cuEventDestroy, events[i]) //nolint:errcheck // Only a ruined context fails.
	}
	var milliseconds float32
	err := cmp.Or(
		before(), s.call(cuEventRecord, events[0], s.handle),
		enqueue(), s.call(cuEventRecord, events[1], s.handle),
		s.Synchronize(), s.call(cuEventElapsedTime, uintptr(unsafe.Pointer(&milliseconds)), events[0], events[1]))
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}
