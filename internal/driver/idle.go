package driver

import (
	"cmp"
	"maps"
	"slices"
	"sync"
)

// Some of the driver's functions wait for every running kernel while they hold a lock that all launches need, and so
// stall unrelated streams. They are loading a module, unpinning memory, changing the stack size, and creating more
// streams than have ever existed at once. This package calls awaitIdle before each, which does the waiting without that
// lock.

// streamSet is the streams that a Context has made and not destroyed.
type streamSet struct {
	mu   sync.Mutex
	open map[*Stream]bool

	growing sync.Mutex // Held while a stream is created. It guards room.
	room    int        // How many streams the driver is known to have room for.
}

// awaitIdle waits for the work now queued on the context's own streams. Synchronizing the whole context would break
// any capture in progress, another library's included.
func (c *Context) awaitIdle() (err error) {
	c.streams.mu.Lock()
	open := slices.Collect(maps.Keys(c.streams.open))
	c.streams.mu.Unlock()
	for _, s := range open {
		if s.exclusive.TryRLock() { // Otherwise it is capturing or closed, and so idle.
			syncErr := s.Synchronize()
			s.exclusive.RUnlock()
			err = cmp.Or(err, syncErr)
		}
	}
	return err
}

// makeRoomForStream makes sure that creating one more stream will not stall. When it must, it creates many streams and
// destroys them again. The driver keeps their resources for later streams, so this is seldom needed.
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
		defer func() { // They must all exist at once.
			destroyErr := c.call(cuStreamDestroy, handle)
			err = cmp.Or(err, destroyErr)
		}()
	}
	set.room = room
	return nil
}
