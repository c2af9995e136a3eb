package queue

import (
	"cmp"
	"maps"
	"runtime"
	"weak"

	"github.com/warpvec/warpvec/internal/memory"
)

// Free frees a buffer once the work queued on it ends. Later uses fail with closed. Freeing it again does nothing.
func (q *Queue) Free(b *memory.Buffer, closed error) error {
	wasOpen, err := q.device.closeBuffer(b, closed)
	if !wasOpen {
		return err
	}
	q.dropFromScope(b)
	defer runtime.KeepAlive(b)
	return q.device.free(stateOf(b), false)
}

// closeBuffer refuses new uses of a buffer, and waits until the calls in progress that use it have been queued. On the
// CPU they have then ended, so it lets go of the Go memory.
func (d *device) closeBuffer(b *memory.Buffer, closed error) (wasOpen bool, _ error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed || b.Err != nil {
		return false, nil
	}
	state := stateOf(b)
	users := state.uses.latest()
	w, err := d.beginWaitFor(users)
	if err != nil {
		return false, err
	}
	defer w.end()
	b.Err = closed
	releaseCalls(d.retainCalls(users))
	state.taints = taints{}
	b.Vacate()
	return true, nil
}

// Outgrown refers to a buffer that its vector has left, without keeping it from being collected.
type Outgrown struct {
	buffer weak.Pointer[memory.Buffer]
	state  *bufferState
}

// Outgrow returns such a reference to b.
func Outgrow(b *memory.Buffer) Outgrown { return Outgrown{weak.Make(b), stateOf(b)} }

// FreeOutgrown is Free. It also frees a buffer that has been collected, but whose cleanup has yet to run.
func (q *Queue) FreeOutgrown(o Outgrown, closed error) error {
	if b := o.buffer.Value(); b != nil {
		return q.Free(b, closed)
	}
	return q.device.free(o.state, true)
}

// free frees an allocation, unless another goroutine has. Its buffer gets no new uses, and those it has have been
// queued. A buffer is forgotten if the program dropped it without closing it.
func (d *device) free(state *bufferState, forgotten bool) error {
	d.mu.Lock()
	var users []callRef
	if d.live[state].release != nil {
		users = d.retainCalls(state.uses.latest())
	}
	d.mu.Unlock()
	syncErr := synchronizeCalls(users)

	d.freeing.RLock()
	defer d.freeing.RUnlock()
	a, isLive := d.untrack(state, forgotten)
	switch {
	case !isLive:
		return nil
	case a.release != nil:
		releaseErr := a.release()
		return cmp.Or(syncErr, releaseErr)
	}
	defer d.account.Refund(a.size)
	return d.queueFree(state, a)
}

// untrack takes an allocation out of the live ones. Of the goroutines that race to free it, only one finds it there.
func (d *device) untrack(state *bufferState, forgotten bool) (_ allocation, wasLive bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	a, wasLive := d.live[state]
	delete(d.live, state)
	if wasLive && forgotten {
		d.collected++
	}
	return a, wasLive
}

// queueFree queues the freeing of memory behind its uses. It picks a stream on which that delays no user's calls.
func (d *device) queueFree(state *bufferState, a allocation) error {
	d.mu.Lock()
	users := d.retainCalls(state.uses.latest())
	var on *stream
	switch {
	case len(users) > 1:
		on = d.freeStream
	case len(users) == 1:
		on = users[0].stream
	case d.streams[a.home]:
		on = a.home
	default:
		on = d.own.stream
	}
	on.refs.Add(1)
	d.mu.Unlock()
	defer on.refs.Done()
	defer releaseCalls(users)

	for _, user := range users {
		if user.stream == on {
			continue
		}
		if err := on.waitEvent(user); err != nil {
			return err
		}
	}
	return on.backend.Free(a.address)
}

// freeAll frees the allocations that are picked, and waits for what other goroutines are freeing. It returns the first
// error.
func (d *device) freeAll(pick func(allocation) bool) (first error) {
	d.mu.Lock()
	live := maps.Clone(d.live)
	d.mu.Unlock()
	for state, a := range live {
		if pick(a) {
			err := d.free(state, true)
			first = cmp.Or(first, err)
		}
	}
	d.freeing.Lock()
	defer d.freeing.Unlock()
	return first
}
