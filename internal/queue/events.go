package queue

import (
	"maps"
	"slices"
)

// Recording an event costs time, so a call records none unless it is a copy that others are expected to wait for.
// Whoever needs to wait for a call records one then, at the end of its stream. Each stream has a few events, and reuses
// the oldest.

// recordEventAfter records an event after the given call, which is the stream's latest.
func (s *stream) recordEventAfter(number uint64) error {
	s.recordingEvent.Lock()
	defer s.recordingEvent.Unlock()
	_, err := s.reuseOldestEvent(number)
	return err
}

// reuseOldestEvent is recordEventAfter for a caller that holds s.recordingEvent.
func (s *stream) reuseOldestEvent(number uint64) (event int, err error) {
	event = slices.Index(s.events[:], slices.Min(s.events[:]))
	if err := s.backend.RecordEvent(event); err != nil {
		return 0, err
	}
	s.events[event] = number
	return event, nil
}

// event returns the earliest event after the call, and records one if there is none. Another goroutine may reuse the
// event before the caller does, but that only moves it later.
func (ref callRef) event() (int, error) {
	s := ref.stream
	s.recordingEvent.Lock()
	defer s.recordingEvent.Unlock()
	earliest := -1
	for event, after := range s.events {
		if after >= ref.number && (earliest < 0 || after < s.events[earliest]) {
			earliest = event
		}
	}
	if earliest < 0 {
		return s.reuseOldestEvent(s.queued.Load())
	}
	return earliest, nil
}

// waitEvent makes the stream's later work wait for a call on another.
func (s *stream) waitEvent(ref callRef) error {
	event, err := ref.event()
	if err != nil {
		return err
	}
	return s.backend.WaitEvent(ref.stream.backend, event)
}

// orderAfter is waitEvent for each call that the stream does not wait for already. It releases the calls. The caller
// holds s.calling.
func (s *stream) orderAfter(refs []callRef) error {
	defer releaseCalls(refs)
	for _, ref := range refs {
		if s.waitsFor[ref.stream] >= ref.number {
			continue
		}
		if err := s.waitEvent(ref); err != nil {
			return err
		}
		// Dropping the calls that have ended keeps closed streams from piling up in the map.
		maps.DeleteFunc(s.waitsFor, func(other *stream, number uint64) bool { return callID{other, number}.isEnded() })
		s.waitsFor[ref.stream] = ref.number
	}
	return nil
}

// synchronizeCalls returns once the calls have ended, and releases them.
func synchronizeCalls(refs []callRef) error {
	defer releaseCalls(refs)
	for _, ref := range refs {
		event, err := ref.event()
		if err != nil {
			return err
		}
		if err := ref.stream.backend.SynchronizeEvent(event); err != nil {
			return err
		}
		ref.stream.noteEnded(ref.number)
	}
	return nil
}
