package queue

import (
	"fmt"
	"math"
	"reflect"
	"runtime"
	"weak"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// bufferState is this package's records of one buffer. It is a separate object that does not refer to the buffer, since
// freeing a collected buffer still needs its uses. The device's lock guards it.
type bufferState struct {
	uses   uses
	taints taints
}

// stateOf takes a buffer that checkBuffer has accepted, or that this package has made.
func stateOf(b *memory.Buffer) *bufferState { return b.QueueState.(*bufferState) }

// allocation is what it takes to free a buffer, even one that has been collected.
type allocation struct {
	buffer  weak.Pointer[memory.Buffer]
	home    *stream // The stream that made it.
	size    int     // The bytes that are charged to the account.
	address uint64
	// release, if not nil, takes the place of freeing the address. It is not ordered on a stream, so it is called only
	// once the buffer's uses have ended.
	release Release
}

// newBuffer returns a buffer that has no memory yet.
func (q *Queue) newBuffer(element reflect.Type, n int) (*memory.Buffer, error) {
	if err := ranges.CheckElement(element); err != nil {
		return nil, err
	}
	if err := ranges.CheckLength(n); err != nil {
		return nil, err
	}
	size := int(element.Size())
	if n > math.MaxInt/2/size { // Half, to leave room for rounding and growth.
		return nil, fmt.Errorf("%w: the size of %d elements of %d bytes overflows", errs.TooLarge, n, size)
	}
	if q == nil {
		return nil, errNil
	}
	return &memory.Buffer{Owner: q.device.account, ElementSize: size, Len: n, QueueState: new(bufferState)}, nil
}

// Allocate returns a buffer of n elements, which lives until Free, the device's Close, or nothing refers to it.
func (q *Queue) Allocate(element reflect.Type, n int, zeroed bool) (*memory.Buffer, error) {
	if q != nil {
		q.device.collectIfDue()
	}
	return q.create(element, n, func(b *memory.Buffer) (allocation, error) {
		err := q.device.account.Charge(b.Size(), func() error { return q.Backend.Allocate(b, zeroed) })
		return allocation{size: b.Size(), address: b.Address}, err
	})
}

// Attach is Allocate for memory that does not count as the device's: pinned memory, or another library's. Unless n is
// 0, it calls provide to give the buffer that memory.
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
	if q.recording != nil {
		b.Address = PlaceholderAddress
		b.Err = errPlaceholder
		return b, q.recording.unrecordable("a vector or buffer is made only once, so make it beforehand")
	}
	var c call
	if err := c.begin(q, nil); err != nil {
		return nil, err
	}
	defer c.end()
	if n == 0 {
		q.keepInScope(b)
		return b, nil
	}

	var a allocation
	err = q.device.retryOnOutOfMemory(func() (mayRetry bool, err error) {
		a, err = provide(b)
		return true, err
	})
	if err != nil {
		return nil, err
	}
	// The memory exists only once the stream gets here, so other streams must wait as for a write.
	stateOf(b).uses.add(c.callID, memory.Whole(n), true)
	q.device.track(b, a, c.stream)
	q.keepInScope(b)
	return b, nil
}

// track sees to it that a buffer's allocation is freed when the buffer is collected or the device is closed. The caller
// has a call in progress, so the device cannot finish closing meanwhile.
func (d *device) track(b *memory.Buffer, a allocation, home *stream) {
	a.buffer = weak.Make(b)
	a.home = home
	state := stateOf(b)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.live[state] = a
	if a.release == nil {
		runtime.AddCleanup(b, d.freeCollected, state)
	} else { // Releasing may wait, which would hold up the program's other cleanups.
		runtime.AddCleanup(b, func(state *bufferState) { go d.freeCollected(state) }, state)
	}
}

// freeCollected drops the error, as only a lost device has one, and every later call reports that.
func (d *device) freeCollected(state *bufferState) { _ = d.free(state, true) }

// checkBuffer returns why a call on this device cannot use a buffer, if it cannot. The caller holds d.mu.
func (d *device) checkBuffer(b *memory.Buffer) error {
	if b.Owner != nil && b.Owner != d.account {
		return errs.WrongDevice
	}
	return b.Err
}
