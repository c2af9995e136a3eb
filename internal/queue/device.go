package queue

import (
	"cmp"
	"errors"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/warpvec/warpvec/internal/callstack"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
)

// device is what the queues on one device share.
type device struct {
	own     *Queue
	account *memory.Account
	cleanup runtime.Cleanup
	waiters atomic.Int32    // Goroutines that may wait on queued. Usually there are none, and a call ends without the lock.
	label   callstack.Label // On the stack of the users' functions that its calls run.
	onHost  bool
	pacer   pacer

	closing sync.Mutex   // Held to close the device, or open a stream.
	reaper  *stream      // Frees what several streams use, so that none waits for another. It is made before the second.
	freeing sync.RWMutex // Held for reading from when an allocation leaves live until it is free.

	mu        *sync.Mutex // Guards what follows, the ledgers, and the buffers' records.
	queued    sync.Cond   // Signals that a call has returned.
	closed    bool
	streams   map[*memory.Ledger]*stream
	live      map[*memory.Uses]allocation
	collected int // How many allocations were forgotten and have been freed.
}

// New returns the first queue of a device, which owns backend.
func New(backend Backend) *Queue {
	s, mu := newStream(backend), new(sync.Mutex)
	d := &device{
		account: backend.Account(), label: newLabel(), onHost: backend.OnHost(), mu: mu,
		streams: map[*memory.Ledger]*stream{s.ledger: s},
		live:    map[*memory.Uses]allocation{},
	}
	d.own, d.queued.L = &Queue{Backend: backend, device: d, stream: s}, mu
	_, d.pacer.total, _ = backend.Capacity() // The total is known even to a lost device.
	d.pacer.goal = d.pacer.nextGoal(0)
	// The cleanups of its buffers and other queues refer to the device, so they have run before this one.
	d.cleanup = runtime.AddCleanup(d, func(streams map[*memory.Ledger]*stream) {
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
	err := d.own.Err()
	if err == nil && d.reaper == nil {
		d.reaper, err = d.add(Backend.Fork)
	}
	if err != nil {
		return nil, err
	}
	s, err := d.add(open)
	if err != nil {
		return nil, err
	}
	forked := &Queue{Backend: s.backend, device: d, stream: s}
	runtime.AddCleanup(forked, func(s *stream) { go d.closeStream(s) }, s) //nolint:errcheck // As above.
	return forked, nil
}

func (d *device) add(open func(Backend) (Backend, error)) (*stream, error) {
	var backend Backend
	err := d.withRoom(func() (retry bool, err error) {
		backend, err = open(d.own.Backend)
		return true, err
	})
	if err != nil {
		return nil, err
	}
	s := newStream(backend)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.streams[s.ledger] = s
	return s, nil
}

// The caller of these next three holds d.mu.

func (d *device) usable(s *stream) error {
	switch {
	case d.closed:
		return errDeviceClosed
	case s.closed.Load():
		return errStreamClosed
	}
	return s.backend.Lost()
}

func (d *device) admit(b *memory.Buffer) error {
	if b.Owner != nil && b.Owner != d.account {
		return errs.WrongDevice
	}
	return b.Err
}

// visit waits, without the lock, until the calls have been queued, and visits those that may not have ended.
func (d *device) visit(points []memory.Point) (visits []visit) {
	for _, p := range points {
		d.waiters.Add(1)
		for !p.Queued() {
			d.queued.Wait()
		}
		d.waiters.Add(-1)
	}
	for _, p := range points {
		if s := d.streams[p.Ledger]; s != nil && !p.Ended() {
			s.visitors.Add(1)
			visits = append(visits, visit{s, p.Call})
		}
	}
	return visits
}

// Close is Sync, and then releases the stream. On a device's own queue, it does so for all and frees everything.
// Closing again does nothing.
func (q *Queue) Close() error {
	if q == nil {
		return errNil
	}
	if q == q.device.own {
		return q.device.close()
	}
	return q.device.closeStream(q.stream)
}

// drain ends a stream's calls for good, and returns its unreported faults. Only the first time is it open.
func (d *device) drain(s *stream) (wasOpen bool, err error) {
	if s.closed.Swap(true) {
		return false, nil
	}
	err = d.settle(s)
	d.mu.Lock()
	defer d.mu.Unlock()
	s.ledger.Abandon(err)
	s.ledger.EndedUpTo(s.ledger.Queued.Load())
	return true, errors.Join(err, s.ledger.Report())
}

func (d *device) closeStream(s *stream) error {
	if err := d.lock(&s.calling); err != nil {
		return err
	}
	defer s.calling.Unlock()
	wasOpen, err := d.drain(s)
	if !wasOpen {
		return nil
	}
	d.mu.Lock()
	delete(d.streams, s.ledger)
	d.mu.Unlock()
	s.visitors.Wait()
	return joinDistinct(err, s.backend.Close())
}

func (d *device) close() error {
	w, err := d.beginWait()
	if err != nil {
		return err
	}
	defer w.end()
	d.closing.Lock()
	defer d.closing.Unlock()
	d.mu.Lock()
	wasClosed, streams := d.closed, slices.Collect(maps.Values(d.streams))
	d.closed = true
	d.mu.Unlock()
	if wasClosed {
		return nil
	}
	d.cleanup.Stop()

	var failures []error
	for _, s := range streams {
		if s != d.own.stream && s != d.reaper {
			failures = append(failures, d.closeStream(s))
		}
	}
	d.own.stream.calling.Lock()
	defer d.own.stream.calling.Unlock()
	_, err = d.drain(d.own.stream)
	freeErr := d.freeAll(func(allocation) bool { return true })
	return joinDistinct(append(failures, err, freeErr, closeBackends(d.mu, d.streams))...)
}

// closeBackends releases a device's last streams, and returns the memory that they have freed to the system.
func closeBackends(mu *sync.Mutex, streams map[*memory.Ledger]*stream) (err error) {
	mu.Lock()
	last := slices.Collect(maps.Values(streams))
	clear(streams)
	mu.Unlock()
	for _, s := range last {
		s.visitors.Wait()
		err = cmp.Or(err, s.backend.Close(), s.backend.Trim())
	}
	return err
}

// joinDistinct is errors.Join that names a lost device once.
func joinDistinct(failures ...error) error {
	var distinct []error
	for _, err := range failures {
		if !errors.Is(err, errs.Lost) || !errors.Is(errors.Join(distinct...), errs.Lost) {
			distinct = append(distinct, err)
		}
	}
	return errors.Join(distinct...)
}
