package driver

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"unsafe"
)

// Some of the driver's functions wait for every running kernel while they hold a lock that all launches need, and so
// stall unrelated streams: loading a module, unpinning memory, changing the stack's size, and making more streams than
// there have ever been. Each comes after awaitIdle, which does that waiting without the lock.

// streamSet is the streams that a Context has made and not destroyed.
type streamSet struct {
	mu   sync.Mutex
	open map[*Stream]bool

	growing sync.Mutex // Held to make a stream.
	room    int        // How many the driver is known to have room for.
}

// awaitIdle waits for the work now queued on the context's own streams. Synchronizing the whole context would break
// any capture in progress, another library's included.
func (c *Context) awaitIdle() (err error) {
	c.streams.mu.Lock()
	open := slices.Collect(maps.Keys(c.streams.open))
	c.streams.mu.Unlock()
	for _, s := range open {
		if s.exclusive.TryRLock() { // Otherwise it is idle.
			err = cmp.Or(err, s.Synchronize())
			s.exclusive.RUnlock()
		}
	}
	return err
}

// NewStream returns a stream that is independent of all others.
func (c *Context) NewStream() (*Stream, error) {
	set := &c.streams
	set.growing.Lock()
	defer set.growing.Unlock()
	if err := c.makeRoomForStream(); err != nil {
		return nil, err
	}
	s := &Stream{Context: c}
	var err error
	if s.handle, err = c.createStream(); err != nil {
		return nil, err
	}
	set.mu.Lock()
	defer set.mu.Unlock()
	set.open[s] = true
	return s, nil
}

// makeRoomForStream makes and destroys many streams at once. The driver keeps their room, so it seldom has to stall.
func (c *Context) makeRoomForStream() (err error) {
	const leastRoom = 256
	set := &c.streams
	set.mu.Lock()
	open := len(set.open)
	set.mu.Unlock()
	if open < set.room {
		return nil
	}
	if err := c.awaitIdle(); err != nil {
		return err
	}
	room := max(leastRoom, 2*open)
	for range room - open {
		handle, createErr := c.createStream()
		if createErr != nil {
			return createErr
		}
		defer func() { err = cmp.Or(err, c.call(cuStreamDestroy, handle)) }()
	}
	set.room = room
	return nil
}

func (c *Context) createStream() (handle uintptr, err error) {
	const nonBlocking = 1
	err = c.call(cuStreamCreate, uintptr(unsafe.Pointer(&handle)), nonBlocking)
	return handle, err
}

// Close releases the stream, whose work has ended.
func (s *Stream) Close() error {
	if s.foreign {
		return nil
	}
	s.exclusive.Lock() // For good.
	s.streams.mu.Lock()
	delete(s.streams.open, s)
	s.streams.mu.Unlock()
	return s.call(cuStreamDestroy, s.handle)
}
