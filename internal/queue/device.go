package queue

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/warpvec/warpvec/internal/callstack"
	"github.com/warpvec/warpvec/internal/memory"
)

// device is what the queues on one device share.
type device struct {
	own     *Queue // The queue of the device itself, as opposed to those of its further streams.
	account *memory.Account
	cleanup runtime.Cleanup
	label   callstack.Label // It is on the stack of the users' functions that the device's calls run.
	onHost  bool
	pacer   pacer
	// waiters counts the goroutines that may be waiting on callQueued. Usually there are none, and a call can end
	// without taking mu.
	waiters atomic.Int32

	closing sync.Mutex // Held to close the device, or open a stream.
	// freeStream frees the buffers that several streams use, so that none of those has to wait for another. It is
	// opened with the device's second stream.
	freeStream *stream
	freeing    sync.RWMutex // Held for reading from when an allocation leaves live until it is free.

	// mu guards what follows, each stream's faults, and each buffer's state and error. It is a pointer so that the
	// device's cleanup can have it without keeping the device alive.
	mu         *sync.Mutex
	callQueued sync.Cond
	closed     bool
	streams    map[*stream]bool // Those to which a new reference may be taken.
	live       map[*bufferState]allocation
	collected  int // How many allocations were forgotten and have been freed.
}

// New returns the first queue of a device, which owns backend.
func New(backend Backend) *Queue {
	s := newStream(backend)
	mu := new(sync.Mutex)
	d := &device{
		account: backend.Account(), label: newLabel(), onHost: backend.OnHost(), mu: mu,
		streams: map[*stream]bool{s: true},
		live:    map[*bufferState]allocation{},
	}
	d.own = &Queue{Backend: backend, device: d, stream: s}
	d.callQueued.L = mu
	_, d.pacer.total, _ = backend.Capacity() // The total is known even to a lost device.
	d.pacer.goal = d.pacer.nextGoal(0)
	// The cleanups of its buffers and other queues refer to the device, so they have run before this one.
	d.cleanup = runtime.AddCleanup(d, func(streams map[*stream]bool) {
		go closeBackends(mu, streams) //nolint:errcheck // No one is left to tell.
	}, d.streams)
	return d.own
}

// Fork returns another queue on q's device, on the backend that open makes from the device's own.
func (q *Queue) Fork(open func(Backend) (Backend, error)) (*Queue, error) {
	if q == nil {
		return nil, errNil
	}
	d := q.device
	if err := d.lock(&d.closing); err != nil {
		return nil, err
	}
	defer d.closing.Unlock()
	if err := d.own.Err(); err != nil {
		return nil, err
	}
	if d.freeStream == nil {
		s, err := d.openStream(Backend.Fork)
		if err != nil {
			return nil, err
		}
		d.freeStream = s
	}
	s, err := d.openStream(open)
	if err != nil {
		return nil, err
	}
	forked := &Queue{Backend: s.backend, device: d, stream: s}
	runtime.AddCleanup(forked, func(s *stream) { go d.closeStream(s) }, s) //nolint:errcheck // No one is left to tell.
	return forked, nil
}

func (d *device) openStream(open func(Backend) (Backend, error)) (*stream, error) {
	var backend Backend
	err := d.retryOnOutOfMemory(func() (mayRetry bool, err error) {
		backend, err = open(d.own.Backend)
		return true, err
	})
	if err != nil {
		return nil, err
	}
	s := newStream(backend)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.streams[s] = true
	return s, nil
}

// checkStream returns why a stream cannot be used, if it cannot. The caller holds d.mu.
func (d *device) checkStream(s *stream) error {
	switch {
	case d.closed:
		return errDeviceClosed
	case s.closed.Load():
		return errStreamClosed
	}
	return s.backend.Lost()
}
