package device

import (
	"fmt"
	"iter"
	"runtime"

	"github.com/warpvec/warpvec/internal/host"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// CopyFrom overwrites v with src, which must be as long. src may be reused as soon as it returns.
func (v *Vector[T]) CopyFrom(src []T) error {
	dst, err := v.matching(src)
	if err != nil {
		return err
	}
	return v.queue.Surviving().Upload(&dst.Node, memory.Bytes(src))
}

// CopyTo waits for v's elements and copies them to dst, which must be as long.
//
// If a call that wrote them failed, or one that they were computed from, it returns that call's error and
// leaves dst alone. So does every way of reading them, until they are overwritten.
func (v *Vector[T]) CopyTo(dst []T) error {
	src, err := v.matching(dst)
	if err != nil {
		return err
	}
	return v.queue.Surviving().Download(memory.Bytes(dst), src.Region)
}

// ToSlice is [Vector.CopyTo] a new slice. If the host has no room for that, it fails with [ErrOutOfMemory].
func (v *Vector[T]) ToSlice() ([]T, error) {
	v = v.snapshot()
	s, err := host.Make[T](v.Len())
	if err != nil {
		runtime.GC() // Garbage counts as used.
		s, err = host.Make[T](v.Len())
	}
	if err == nil {
		err = v.CopyTo(s)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Get waits for element i and returns it. On a GPU each call is a round trip: prefer the bulk methods.
func (v *Vector[T]) Get(i int) (T, error) {
	var element [1]T
	err := v.element(i).CopyTo(element[:])
	return element[0], err
}

// Set overwrites element i, at the cost of [Vector.Get].
func (v *Vector[T]) Set(i int, x T) error { return v.element(i).CopyFrom([]T{x}) }

// Values yields v's elements in order, fetching about a mebibyte at a time. If that fails, it yields the error
// with a zero element and stops. The loop's body may use the device.
func (v *Vector[T]) Values() iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		all := v.snapshot()
		chunk := make([]T, min(all.Len(), 1<<20/max(1, ranges.Of[T](all).Size())))
		for lo := 0; ; lo += len(chunk) {
			chunk = chunk[:min(len(chunk), all.Len()-lo)]
			if err := all.Slice(lo, lo+len(chunk)).CopyTo(chunk); err != nil {
				var zero T
				yield(zero, err)
				return
			}
			for _, x := range chunk {
				if !yield(x, nil) {
					return
				}
			}
			if lo+len(chunk) == all.Len() {
				return
			}
		}
	}
}

// snapshot returns v's present elements, whatever another goroutine appends.
func (v *Vector[T]) snapshot() *Vector[T] {
	if v == nil {
		return nil
	}
	return wrap(v.queue, ranges.Of[T](v))
}

func (v *Vector[T]) element(i int) *Vector[T] {
	if view := ranges.Of[T](v); view.Err == nil && (i < 0 || i >= view.Len()) {
		return wrap(nil, ranges.Invalid[T](fmt.Errorf("%w: index %d of %d elements", ErrOutOfRange, i, view.Len())))
	}
	return v.Slice(i, i+1)
}

func (v *Vector[T]) matching(s []T) (*ranges.View[T], error) {
	view := ranges.Of[T](v)
	if view.Err == nil && view.Len() != len(s) {
		return nil, fmt.Errorf("%w: the vector has %d elements and the slice has %d", ErrLength, view.Len(), len(s))
	}
	return view, view.Err
}

func (v *Vector[T]) zero() error { return v.queue.Surviving().Zero(&ranges.Of[T](v).Node) }

func (v *Vector[T]) copyRange(src *ranges.View[T]) error {
	return v.queue.Surviving().Copy(&ranges.Of[T](v).Node, &src.Node, false)
}
