package device

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/ranges"
)

type rangeHandle[T any] = ranges.Handle[T]

// Vector is an array in a device's memory. A *Vector[T] is a readable and writable iter.Range[T].
//
// T is any type without pointers, of 1 byte to 32 KiB: numbers, bool, and arrays and structs of these.
//
// Any executor on its device may use it. Its own methods run on the one that made it or, once that is closed, on
// the Device.
type Vector[T any] struct {
	rangeHandle[T]
	queue *queue.Queue

	mu       sync.Mutex // Held to change the length or the memory.
	owner    bool       // False for a slice.
	outgrown *outgrown  // Its earlier memory, which slices may still use.
}

// outgrown is a list. A slice in its place would make Vector a type that is not comparable, which is a change of the API.
type outgrown struct {
	memory  queue.Outgrown
	earlier *outgrown
}

// DeviceVector is Vector, for those who know it by Thrust's name.
type DeviceVector[T any] = Vector[T] //nolint:revive // The stutter is the point.

// New returns a vector of n zero elements.
func New[T any](ex Executor, n int) (*Vector[T], error) { return allocate[T](queue.Of(ex), n, true) }

// NewUninitialized is [New] without the cost of zeroing, for a vector that is about to be overwritten. Its
// elements are unspecified.
func NewUninitialized[T any](ex Executor, n int) (*Vector[T], error) {
	return allocate[T](queue.Of(ex), n, false)
}

// FromSlice returns a vector that holds a copy of s.
func FromSlice[T any](ex Executor, s []T) (*Vector[T], error) {
	return allocateWith(queue.Of(ex), len(s), func(v *Vector[T]) error { return v.CopyFrom(s) })
}

// Clone returns a copy of v on the same device.
func (v *Vector[T]) Clone() (*Vector[T], error) {
	src := ranges.Of[T](v)
	if src.Err != nil {
		return nil, src.Err
	}
	return allocateWith(v.queue.Surviving(), src.Len(), func(clone *Vector[T]) error { return clone.copyRange(src) })
}

func allocate[T any](q *queue.Queue, n int, zeroed bool) (*Vector[T], error) {
	buffer, err := q.Allocate(reflect.TypeFor[T](), n, zeroed)
	if err != nil {
		return nil, err
	}
	return own[T](q, buffer), nil
}

func own[T any](q *queue.Queue, buffer *memory.Buffer) *Vector[T] {
	v := wrap(q, prefix[T](buffer, buffer.Len))
	v.owner = true
	return v
}

func allocateWith[T any](q *queue.Queue, n int, fill func(*Vector[T]) error) (*Vector[T], error) {
	v, err := allocate[T](q, n, false)
	if err != nil {
		return nil, err
	}
	if err := fill(v); err != nil {
		return nil, errors.Join(err, v.Close())
	}
	return v, nil
}

func prefix[T any](buffer *memory.Buffer, n int) *ranges.View[T] {
	return ranges.Store[T](memory.Region{Buffer: buffer, Window: memory.Whole(n)})
}

func wrap[T any](q *queue.Queue, view *ranges.View[T]) *Vector[T] {
	v := &Vector[T]{queue: q}
	ranges.Replace(&v.rangeHandle, view)
	return v
}

// Len returns the number of elements.
func (v *Vector[T]) Len() int { return ranges.Of[T](v).Len() }

// Slice returns elements lo up to hi, which share v's memory and last until v is closed. With bounds out of
// range it returns an empty vector whose every use fails with [ErrOutOfRange].
func (v *Vector[T]) Slice(lo, hi int) *Vector[T] {
	view := ranges.Of[T](v).Cut(lo, hi)
	if view.Err != nil {
		return wrap(nil, view)
	}
	return wrap(v.queue, view)
}

// Span returns v's present elements, for use inside operators.
func (v *Vector[T]) Span() Span[T] {
	view := ranges.Of[T](v)
	if view.Err != nil {
		return Span[T]{span: memory.InvalidSpan(view.Err)}
	}
	return Span[T]{span: view.Region.Span()}
}

// Resize makes v n elements long; new elements are zero. See [Vector.Append] for what becomes of slices.
func (v *Vector[T]) Resize(n int) error {
	return v.resize(func(int) int { return n }, (*Vector[T]).zero)
}

// Append adds values to the end of v, in amortized time proportional to their number.
//
// As with the built-in append, v moves to new memory when it outgrows its own, and earlier slices, ranges and
// Spans keep the memory they had, until v is closed. So does a [Graph]. A slice has no spare capacity: growing it makes
// it an independent vector.
func (v *Vector[T]) Append(values ...T) error {
	return v.resize(func(n int) int { return n + len(values) }, func(tail *Vector[T]) error {
		return tail.CopyFrom(values)
	})
}

// resize gives v the length that newLength makes of its old one, and has fill set the new elements. It changes v only
// if it succeeds.
func (v *Vector[T]) resize(newLength func(old int) int, fill func(tail *Vector[T]) error) error {
	if err := ranges.Of[T](v).Err; err != nil {
		return err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	old := ranges.Of[T](v)
	n, buffer := newLength(old.Len()), old.Region.Buffer
	if err := ranges.CheckLength(n); err != nil {
		return err
	}

	var resized *Vector[T]
	var err error
	switch {
	case n <= old.Len():
		resized = v.Slice(0, n)
		err = fill(v.Slice(n, n)) // There is nothing to fill, but this fails if v is closed.
	case v.owner && n <= buffer.Len:
		resized = wrap(v.queue, prefix[T](buffer, n))
		err = fill(resized.Slice(old.Len(), n))
	default:
		move := func(to *Vector[T]) error {
			if err := to.Slice(0, old.Len()).copyRange(old); err != nil {
				return err
			}
			return fill(to.Slice(old.Len(), n))
		}
		capacity := max(n, old.Len()+old.Len()/2)
		resized, err = allocateWith(v.queue.Surviving(), capacity, move)
		if capacity > n && errors.Is(err, ErrOutOfMemory) {
			resized, err = allocateWith(v.queue.Surviving(), n, move)
		}
	}
	if err != nil {
		return err
	}
	if v.owner && resized.owner {
		v.outgrown = &outgrown{queue.Outgrow(buffer), v.outgrown}
	}
	v.owner = v.owner || resized.owner
	ranges.Replace(&v.rangeHandle, ranges.Of[T](resized).Cut(0, n))
	return nil
}

// Close frees v's memory, and any that it has outgrown, once the work queued on it has ended. Later uses of v and of
// its slices fail with [ErrClosed]. Closing a slice, or closing again, does nothing. The garbage collector frees a
// forgotten vector, but only in its own time.
func (v *Vector[T]) Close() error {
	if v == nil {
		return nil
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.owner {
		return nil
	}
	err := v.queue.Free(ranges.Of[T](v).Region.Buffer, errVectorClosed)
	for old := v.outgrown; old != nil; old = old.earlier {
		oldErr := v.queue.FreeOutgrown(old.memory, errVectorClosed)
		err = cmp.Or(err, oldErr)
	}
	return err
}

var errVectorClosed = fmt.Errorf("%w of a vector", ErrClosed)
