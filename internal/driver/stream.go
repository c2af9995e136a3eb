package driver

import (
	"cmp"
	"time"
	"unsafe"
)

var (
	cuStreamCreate      = declare("cuStreamCreate")
	cuStreamSynchronize = declare("cuStreamSynchronize")
	cuStreamDestroy     = declare("cuStreamDestroy")
	cuEventCreate       = declare("cuEventCreate")
	cuEventRecord       = declare("cuEventRecord")
	cuEventElapsedTime  = declare("cuEventElapsedTime")
	cuEventDestroy      = declare("cuEventDestroy")
)

// Stream is an ordered queue of work on a GPU, for one goroutine at a time.
type Stream struct {
	*Context
	handle uintptr

	// Room for what frequent calls pass by address, which would otherwise cost an allocation each.
	result uint64
	launch launchArguments
}

// NewStream returns a stream that is independent of all others.
func (c *Context) NewStream() (*Stream, error) {
	const nonBlocking = 1
	s := &Stream{Context: c}
	return s, c.call(cuStreamCreate, uintptr(unsafe.Pointer(&s.handle)), nonBlocking)
}

// Wait returns once the stream's work has ended.
func (s *Stream) Wait() error { return s.call(cuStreamSynchronize, s.handle) }

// Close releases the stream once its work has ended.
func (s *Stream) Close() error { return s.call(cuStreamDestroy, s.handle) }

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
		s.Wait(), s.call(cuEventElapsedTime, uintptr(unsafe.Pointer(&milliseconds)), events[0], events[1]))
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}
