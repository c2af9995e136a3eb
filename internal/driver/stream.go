package driver

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/warpvec/warpvec/internal/errs"
)

var (
	cuStreamCreate      = declare("cuStreamCreate")
	cuStreamGetCtx      = declare("cuStreamGetCtx")
	cuStreamSynchronize = declare("cuStreamSynchronize")
	cuStreamWaitEvent   = declare("cuStreamWaitEvent")
	cuStreamDestroy     = declare("cuStreamDestroy")
)

// Stream is an ordered queue of work on a GPU. Allocate and Launch are for one goroutine at a time.
type Stream struct {
	*Context
	handle    uintptr
	foreign   bool         // Whether another library owns it.
	exclusive sync.RWMutex // Held while awaitIdle may not touch the stream: during a capture, and once it is closed.

	// Frequent calls pass these to the driver by address. As local variables they would cost an allocation each time.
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

// IsForeign reports whether another library owns the stream.
func (s *Stream) IsForeign() bool { return s.foreign }

// Lend calls use with the stream's CUstream handle, on a thread where its context is current.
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

// NewStream returns a stream that is independent of all others.
func (c *Context) NewStream() (*Stream, error) {
	set := &c.streams
	set.growing.Lock()
	defer set.growing.Unlock()
	if err := c.makeRoomForStream(); err != nil {
		return nil, err
	}
	handle, err := c.createStream()
	if err != nil {
		return nil, err
	}
	s := &Stream{Context: c, handle: handle}
	set.mu.Lock()
	defer set.mu.Unlock()
	set.open[s] = true
	return s, nil
}

func (c *Context) createStream() (handle uintptr, err error) {
	const nonBlocking = 1
	err = c.call(cuStreamCreate, uintptr(unsafe.Pointer(&handle)), nonBlocking)
	return handle, err
}

// Close destroys the stream, whose work must have ended. It does nothing to another library's stream.
func (s *Stream) Close() error {
	if s.foreign {
		return nil
	}
	s.exclusive.Lock() // It is never unlocked, so that awaitIdle leaves the stream alone.
	s.streams.mu.Lock()
	delete(s.streams.open, s)
	s.streams.mu.Unlock()
	return s.call(cuStreamDestroy, s.handle)
}
