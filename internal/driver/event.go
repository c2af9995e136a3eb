package driver

import (
	"time"
	"unsafe"
)

var (
	cuEventCreate      = declare("cuEventCreate")
	cuEventRecord      = declare("cuEventRecord")
	cuEventSynchronize = declare("cuEventSynchronize")
	cuEventElapsedTime = declare("cuEventElapsedTime")
	cuEventDestroy     = declare("cuEventDestroy")
)

// Event is a CUDA event. Once recorded, it stands for all the work that was in a stream at that time.
type Event uintptr

// NewEvent returns an event that lasts as long as the process.
func (c *Context) NewEvent() (Event, error) {
	const disableTiming = 2
	var event Event
	err := c.call(cuEventCreate, uintptr(unsafe.Pointer(&event)), disableTiming)
	return event, err
}

// RecordEvent records an event at the end of the stream's work so far. Recording it again does not affect earlier calls
// of WaitEvent.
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

// Time returns how long the GPU takes for the work that enqueue adds to the stream. before adds work that is not timed.
// While the GPU is busy with that, the host has time to run enqueue, so its time is not counted.
func (s *Stream) Time(before, enqueue func() error) (time.Duration, error) {
	var events [2]uintptr
	for i := range events {
		if err := s.call(cuEventCreate, uintptr(unsafe.Pointer(&events[i])), 0); err != nil {
			return 0, err
		}
		defer s.call(cuEventDestroy, events[i]) //nolint:errcheck // It fails only after a fatal error.
	}
	for i, work := range [...]func() error{before, enqueue} {
		if err := work(); err != nil {
			return 0, err
		}
		if err := s.call(cuEventRecord, events[i], s.handle); err != nil {
			return 0, err
		}
	}
	if err := s.Synchronize(); err != nil {
		return 0, err
	}
	var milliseconds float32
	err := s.call(cuEventElapsedTime, uintptr(unsafe.Pointer(&milliseconds)), events[0], events[1])
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}
