package device

import (
	"fmt"
	"reflect"

	"github.com/warpvec/warpvec/internal/host"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Pinned is an array in the host's memory that a GPU can copy from and to by itself, at the full speed of its bus and
// while it computes: see [Upload] and [Download]. On the CPU it is ordinary memory.
//
// Pinning is slow, and unpinning may wait for the whole GPU, so make a few and reuse them.
type Pinned[T any] struct {
	view  *ranges.View[T]
	queue *queue.Queue
	owner bool // False for a slice.
}

// NewPinned returns n zero elements of pinned memory, for use with the vectors of ex's device.
func NewPinned[T any](ex Executor, n int) (*Pinned[T], error) {
	q := queue.Of(ex)
	buffer, err := q.Attach(reflect.TypeFor[T](), n, queue.Backend.Pin)
	if err != nil {
		return nil, err
	}
	return &Pinned[T]{prefix[T](buffer, n), q, true}, nil
}

func (p *Pinned[T]) elements() *ranges.View[T] {
	if p == nil || p.view == nil {
		return ranges.Invalid[T](fmt.Errorf("%w: nil or zero Pinned", ErrArgument))
	}
	return p.view
}

// Len returns the number of elements.
func (p *Pinned[T]) Len() int { return p.elements().Len() }

// Slice is like [Vector.Slice].
func (p *Pinned[T]) Slice(lo, hi int) *Pinned[T] {
	view := p.elements().Cut(lo, hi)
	if view.Err != nil {
		return &Pinned[T]{view: view}
	}
	return &Pinned[T]{view: view, queue: p.queue}
}

// Elements waits for the copies from and to p, and returns its memory, to read or to write. Touching that during a
// later copy is a race, so call Elements again after each. It stays valid Go memory even after Close.
//
// If p holds a download of a failed call's output, Elements returns that call's error until another overwrites it.
// If p was made by the executor of [Device.Warm], it has no memory, and Elements returns new zeros each time.
func (p *Pinned[T]) Elements() (elements []T, err error) {
	view := p.elements()
	if view.Err != nil {
		return nil, view.Err
	}
	err = p.queue.WhenIdle(view.Region, func() {
		elements = memory.Elements[T](view.Region.Buffer)[view.Region.First:][:view.Len():view.Len()]
	})
	if err != nil || p.queue.Recorder == nil {
		return elements, err
	}
	return host.Make[T](view.Len())
}

// Close waits for the copies from and to p, and unpins it. Closing a slice, or closing again, does nothing.
func (p *Pinned[T]) Close() error {
	if p == nil || !p.owner {
		return nil
	}
	return p.queue.Free(p.view.Region.Buffer, errPinnedClosed)
}

var errPinnedClosed = fmt.Errorf("%w of pinned memory", ErrClosed)

// Upload queues a copy from src to dst, which must be as long. It does not wait.
func Upload[T any](ex Executor, dst *Vector[T], src *Pinned[T]) error {
	return queue.Of(ex).Copy(&ranges.Of[T](dst).Node, &src.elements().Node, true)
}

// Download queues a copy from src to dst, which must be as long. It does not wait: [Pinned.Elements] does.
func Download[T any](ex Executor, dst *Pinned[T], src *Vector[T]) error {
	return queue.Of(ex).Copy(&dst.elements().Node, &ranges.Of[T](src).Node, true)
}
