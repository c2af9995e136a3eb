package queue

import (
	"sync"
	"sync/atomic"
)

// stream is a backend with the records of its calls. It refers to neither its Queue nor its device, so that they can be
// collected.
type stream struct {
	backend Backend
	closed  atomic.Bool
	// refs counts the goroutines that use the backend without holding calling. The backend stays open for them.
	refs sync.WaitGroup

	calling sync.Mutex // Held for a whole call.
	// Calls are numbered from 1. These are the latest that has been queued, and the latest that is known to have ended.
	queued, ended atomic.Uint64
	// waitsFor is the latest call of each other stream that this one has been made to wait for. calling guards it.
	waitsFor map[*stream]uint64

	synchronizing sync.Mutex // Held to wait for the stream and read its fault slots.
	// The device's lock guards these three.
	faults      faultLog
	nextSync    *sharedSync // What the callers of Sync with a context wait for.
	syncerAwake bool        // Whether a goroutine is serving them.

	recordingEvent sync.Mutex
	events         [Events]uint64 // The call after which each event was last recorded.
}

func newStream(backend Backend) *stream {
	return &stream{backend: backend, waitsFor: map[*stream]uint64{}}
}

// noteEnded records that the calls up to the given one have ended. It needs no lock.
func (s *stream) noteEnded(number uint64) {
	for {
		known := s.ended.Load()
		if known >= number || s.ended.CompareAndSwap(known, number) {
			return
		}
	}
}

// callID names a call.
type callID struct {
	stream *stream
	number uint64
}

func (id callID) isQueued() bool { return id.number <= id.stream.queued.Load() }
func (id callID) isEnded() bool  { return id.number <= id.stream.ended.Load() }

// callRef is a queued call, with a reference that keeps its stream's backend open until it is released.
type callRef struct{ callID }

// retainCalls waits until the calls have been queued, and returns references to those that may not have ended. The
// caller holds d.mu, which is released while it waits.
func (d *device) retainCalls(calls []callID) (refs []callRef) {
	for _, id := range calls {
		d.waiters.Add(1)
		for !id.isQueued() {
			d.callQueued.Wait()
		}
		d.waiters.Add(-1)
	}
	for _, id := range calls {
		if d.streams[id.stream] && !id.isEnded() {
			id.stream.refs.Add(1)
			refs = append(refs, callRef{id})
		}
	}
	return refs
}

func releaseCalls(refs []callRef) {
	for _, ref := range refs {
		ref.stream.refs.Done()
	}
}
