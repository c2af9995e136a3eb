package cpu

import (
	"reflect"

	"github.com/warpvec/warpvec/internal/host"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Scratch gives a call all its memory that grows with the input, and counts that as in use until the call returns.
// A call takes all of it before writing anything, so that running out changes no data. Only the goroutine that makes
// the call may use it.
type Scratch struct {
	account *memory.Account
	charged int // The bytes that the current call has taken.
}

// reserve calls allocate if n elements of the given size fit on the host and under the device's limit.
func (s *Scratch) reserve(n, size int, allocate func() error) error {
	return host.Allocate(n, size, func() error {
		err := s.account.Charge(n*size, allocate)
		if err == nil {
			s.charged += n * size
		}
		return err
	})
}

func (s *Scratch) release() {
	if s.charged > 0 {
		s.account.Refund(s.charged)
		s.charged = 0
	}
}

func sizeOf[T any]() int { return int(reflect.TypeFor[T]().Size()) }

// take returns scratch memory for n elements, zeroed.
func take[T any](s *Scratch, n int) (elements []T, err error) {
	err = s.reserve(n, sizeOf[T](), func() error {
		elements = make([]T, n)
		return nil
	})
	return elements, err
}

// takeEach is take of one slice for each task. The slices are made in parallel, so that all cores help to zero them.
func takeEach[T any](s *Scratch, tasks int, length func(task int) int) ([][]T, error) {
	all := make([][]T, tasks)
	total := 0
	for task := range all {
		total += length(task)
	}
	return all, s.reserve(total, sizeOf[T](), func() error {
		return eachInParallel(tasks, func(task int) { all[task] = make([]T, length(task)) })
	})
}

// takeRange is take for a contiguous range.
func takeRange[T any](s *Scratch, n int) (*ranges.View[T], error) {
	elements, err := take[T](s, n)
	if err != nil {
		return nil, err
	}
	buffer := &memory.Buffer{ElementSize: sizeOf[T](), Len: n}
	buffer.Occupy(memory.Bytes(elements))
	return ranges.Store[T](buffer.Whole()), nil
}

// snapshot returns a scratch copy of src if one is needed, and otherwise src itself.
func snapshot[T any](s *Scratch, src *ranges.View[T], needed bool) (*ranges.View[T], error) {
	if !needed {
		return src, nil
	}
	copied, err := takeRange[T](s, src.Len())
	if err != nil {
		return nil, err
	}
	return copied, Copy(copied, src)
}

// elementsOf returns a range's elements, which are not to be changed. It copies them only if they are not contiguous.
func elementsOf[T any](s *Scratch, src *ranges.View[T]) ([]T, error) {
	elements, err := snapshot(s, src, !src.Contiguous())
	if err != nil {
		return nil, err
	}
	return elements.Slice(), nil
}
