package large

import (
	"fmt"
	"reflect"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// This file lets the CPU work in a slice itself.

// asRange returns a range of the CPU whose memory is the slice's. It lasts until the step ends.
func asRange[T any](s step, slice []T) iter.Range[T] {
	buffer, err := queue.Of(s.Scope).Attach(reflect.TypeFor[T](), len(slice), func(_ queue.Backend, b *memory.Buffer) (queue.Release, error) {
		b.Occupy(memory.Bytes(slice))
		return func() error { return nil }, nil
	})
	if err != nil {
		return ranges.Invalid[T](err)
	}
	return ranges.Store[T](buffer.Whole())
}

// readable returns a range of a slice's elements, for reading.
func readable[T any](s step, slice []T) iter.Range[T] {
	if !s.Device().Info().GPU {
		return asRange(s, slice)
	}
	v, err := upload(s, slice)
	if err != nil {
		return ranges.Invalid[T](err)
	}
	return v
}

// write has fill write a range, and leaves those elements in dst.
func write[T any](s step, dst []T, fill func(iter.Range[T]) error) error {
	if !s.Device().Info().GPU {
		return fill(asRange(s, dst))
	}
	v, err := device.NewUninitialized[T](s.Scope, len(dst))
	if err != nil {
		return err
	}
	if err := fill(v); err != nil {
		return err
	}
	return download(s, dst, v)
}

// checkOverlap returns an error if two slices overlap, unless that is allowed where their elements coincide.
func checkOverlap[A, B any](a []A, b []B, mayCoincide bool) error {
	aStart, bStart := reflect.ValueOf(a).Pointer(), reflect.ValueOf(b).Pointer()
	aEnd, bEnd := aStart+uintptr(len(a)*sizeOf[A]()), bStart+uintptr(len(b)*sizeOf[B]())
	if max(aStart, bStart) < min(aEnd, bEnd) && (!mayCoincide || aStart != bStart || sizeOf[A]() != sizeOf[B]()) {
		return fmt.Errorf("%w: two of the slices share memory", errs.Aliasing)
	}
	return nil
}

func checkLengths(a, b int) error {
	if a != b {
		return fmt.Errorf("%w: one slice has %d elements and another has %d", errs.Length, a, b)
	}
	return nil
}
