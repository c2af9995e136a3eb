package queue

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/warpvec/warpvec/internal/errs"
)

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

// drain refuses a stream's further calls, waits for those it has, and returns their unreported failures. It does
// nothing if the stream has been drained before. The caller holds s.calling.
func (d *device) drain(s *stream) (wasOpen bool, err error) {
	if s.closed.Swap(true) {
		return false, nil
	}
	err = d.synchronize(s)
	d.mu.Lock()
	defer d.mu.Unlock()
	s.faults.failPending(err)
	s.noteEnded(s.queued.Load())
	return true, errors.Join(err, s.faults.report())
}

func (d *device) closeStream(s *stream) error {
	if err := d.lock(&s.calling); err != nil {
		return err
	}
	defer s.calling.Unlock()
	wasOpen, drainErr := d.drain(s)
	if !wasOpen {
		return nil
	}
	d.mu.Lock()
	delete(d.streams, s)
	d.mu.Unlock()
	s.refs.Wait()
	closeErr := s.backend.Close()
	return joinDistinct(drainErr, closeErr)
}

// close takes every step even if one fails, so that nothing leaks.
func (d *device) close() error {
	w, err := d.beginWait()
	if err != nil {
		return err
	}
	defer w.end()
	d.closing.Lock()
	defer d.closing.Unlock()
	d.mu.Lock()
	wasClosed := d.closed
	d.closed = true
	streams := slices.Collect(maps.Keys(d.streams))
	d.mu.Unlock()
	if wasClosed {
		return nil
	}
	d.cleanup.Stop()

	var failures []error
	for _, s := range streams {
		if s != d.own.stream && s != d.freeStream { // Those two are needed to free the buffers.
			failures = append(failures, d.closeStream(s))
		}
	}
	d.own.stream.calling.Lock()
	defer d.own.stream.calling.Unlock()
	_, err = d.drain(d.own.stream)
	failures = append(failures, err)
	failures = append(failures, d.freeAll(func(allocation) bool { return true }))
	failures = append(failures, closeBackends(d.mu, d.streams))
	return joinDistinct(failures...)
}

// closeBackends releases a device's last streams, and returns the memory that they have freed to the system. It returns
// the first error.
func closeBackends(mu *sync.Mutex, streams map[*stream]bool) (first error) {
	mu.Lock()
	last := slices.Collect(maps.Keys(streams))
	clear(streams)
	mu.Unlock()
	for _, s := range last {
		s.refs.Wait()
		closeErr := s.backend.Close()
		trimErr := s.backend.Trim()
		first = cmp.Or(first, closeErr, trimErr)
	}
	return first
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
