package queue

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"runtime"
	"weak"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// allocation is what it takes to free a buffer, even one that has been collected.
type allocation struct {
	buffer  weak.Pointer[memory.Buffer]
	home    *memory.Ledger
	size    int // Charged to the account.
	address uint64
	// release, if not nil, takes the place of freeing the address, and is called only once the buffer's uses have ended.
	release Release
}

func (q *Queue) newBuffer(element reflect.Type, n int) (*memory.Buffer, error) {
	if err := cmp.Or(ranges.CheckElement(element), ranges.CheckLength(n)); err != nil {
		return nil, err
	}
	size := int(element.Size())
	if n > math.MaxInt/2/size { // Half, to leave room for rounding and growth.
		return nil, fmt.Errorf("%w: the size of %d elements of %d bytes overflows", errs.TooLarge, n, size)
	}
	if q == nil {
		return nil, errNil
	}
	return &memory.Buffer{Owner: q.device.account, ElementSize: size, Len: n, Uses: new(memory.Uses)}, nil
}

// Allocate returns a buffer of n elements, which lives until Free, the device's Close, or nothing refers to it.
func (q *Queue) Allocate(element reflect.Type, n int, zeroed bool) (*memory.Buffer, error) {
	if q != nil {
		q.device.pace()
	}
	return q.create(element, n, func(b *memory.Buffer) (allocation, error) {
		err := q.device.account.Charge(b.Size(), func() error { return q.Backend.Allocate(b, zeroed) })
		return allocation{size: b.Size(), address: b.Address}, err
	})
}

// Attach is Allocate for memory that is not the device's to count. provide gives it to a buffer that is not empty.
func (q *Queue) Attach(
	element reflect.Type, n int, provide func(Backend, *memory.Buffer) (Release, error),
) (*memory.Buffer, error) {
	return q.create(element, n, func(b *memory.Buffer) (allocation, error) {
		release, err := provide(q.Backend, b)
		return allocation{release: release}, err
	})
}

func (q *Queue) create(
	element reflect.Type, n int, provide func(*memory.Buffer) (allocation, error),
) (*memory.Buffer, error) {
	b, err := q.newBuffer(element, n)
	if err != nil {
		return nil, err
	}
	if q.script != nil {
		b.Address, b.Err = PlaceholderAddress, errPhantom
		return b, q.script.needsNow("a vector or buffer is made only once, so make it beforehand")
	}
	var call call
	if err := call.begin(q, nil); err != nil {
		return nil, err
	}
	defer call.end()
	if n == 0 {
		return b, nil
	}

	var a allocation
	if err := q.device.withRoom(func() (retry bool, err error) {
		a, err = provide(b)
		return true, err
	}); err != nil {
		return nil, err
	}
	whole := b.Whole()
	whole.Use(call.Point, true) // The memory is there only once the stream gets here.
	q.device.keep(b, a, call.Ledger)
	return b, nil
}

// keep makes the device answer for a buffer. The caller has a call in progress, so the device cannot finish closing.
func (d *device) keep(b *memory.Buffer, a allocation, home *memory.Ledger) {
	a.buffer, a.home = weak.Make(b), home
	d.mu.Lock()
	defer d.mu.Unlock()
	d.live[b.Uses] = a
	if a.release == nil {
		runtime.AddCleanup(b, d.collect, b.Uses)
	} else { // It may wait, which would hold up the program's other cleanups.
		runtime.AddCleanup(b, func(uses *memory.Uses) { go d.collect(uses) }, b.Uses)
	}
}

// collect runs when a buffer is garbage. Only a lost device fails, and every later call reports that.
func (d *device) collect(uses *memory.Uses) { _ = d.free(uses, true) }

// Free frees a buffer once the work queued on it ends. Later uses fail with closed. Freeing it again does nothing.
func (q *Queue) Free(b *memory.Buffer, closed error) error {
	d := q.device
	d.mu.Lock()
	if d.closed || b.Err != nil {
		d.mu.Unlock()
		return nil
	}
	uses := b.Uses.Latest()
	w, err := d.beginWaitFor(uses)
	defer w.end()
	if err == nil {
		b.Err = closed
		leave(d.visit(uses))
		b.Vacate()
	}
	d.mu.Unlock()
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(b)
	return d.free(b.Uses, false)
}

// Outgrown refers to a buffer that its vector has left, without keeping it from being collected.
type Outgrown struct {
	buffer weak.Pointer[memory.Buffer]
	uses   *memory.Uses
}

// Outgrow returns such a reference to b.
func Outgrow(b *memory.Buffer) Outgrown { return Outgrown{weak.Make(b), b.Uses} }

// FreeOutgrown is Free. It also frees a buffer that has been collected, but whose cleanup has yet to run.
func (q *Queue) FreeOutgrown(o Outgrown, closed error) error {
	if b := o.buffer.Value(); b != nil {
		return q.Free(b, closed)
	}
	return q.device.free(o.uses, true)
}

// free frees an allocation, unless another goroutine has. It gets no new uses, and those it has have been queued.
func (d *device) free(uses *memory.Uses, forgotten bool) (err error) {
	d.mu.Lock()
	var users []visit
	if d.live[uses].release != nil {
		users = d.visit(uses.Latest())
	}
	d.mu.Unlock()
	err = waitFor(users)

	d.freeing.RLock()
	defer d.freeing.RUnlock()
	d.mu.Lock()
	a, ok := d.live[uses]
	if delete(d.live, uses); ok && forgotten {
		d.collected++
	}
	d.mu.Unlock()
	switch {
	case !ok:
		return nil
	case a.release != nil:
		return cmp.Or(err, a.release())
	}
	defer d.account.Refund(a.size)
	return d.freeAfter(uses, a)
}

// freeAfter queues the freeing of memory behind its uses, on a stream that this makes wait for no other.
func (d *device) freeAfter(uses *memory.Uses, a allocation) error {
	d.mu.Lock()
	users, on := d.visit(uses.Latest()), cmp.Or(d.streams[a.home], d.own.stream)
	switch {
	case len(users) == 1:
		on = users[0].stream
	case len(users) > 1:
		on = d.reaper
	}
	on.visitors.Add(1)
	d.mu.Unlock()
	defer on.visitors.Done()
	defer leave(users)

	for _, user := range users {
		if user.stream == on {
			continue
		}
		if err := user.precede(on); err != nil {
			return err
		}
	}
	return on.backend.Free(a.address)
}

// freeAll frees the allocations that are picked, and waits for what other goroutines are freeing.
func (d *device) freeAll(pick func(allocation) bool) (err error) {
	d.mu.Lock()
	live := maps.Clone(d.live)
	d.mu.Unlock()
	for uses, a := range live {
		if pick(a) {
			err = cmp.Or(err, d.free(uses, true))
		}
	}
	d.freeing.Lock()
	defer d.freeing.Unlock()
	return err
}
