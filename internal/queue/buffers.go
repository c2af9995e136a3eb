package queue

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"weak"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Allocate returns a buffer of n elements, which lives until Free, Close, or nothing refers to it.
func (q *Queue) Allocate(element reflect.Type, n int, zeroed bool) (*memory.Buffer, error) {
	if err := cmp.Or(ranges.CheckElement(element), ranges.CheckLength(n)); err != nil {
		return nil, err
	}
	size := int(element.Size())
	if n > math.MaxInt/2/size { // Half, to leave room for rounding and growth.
		return nil, fmt.Errorf("%w: the size of %d elements of %d bytes overflows", errs.TooLarge, n, size)
	}
	if err := q.lock(); err != nil {
		return nil, err
	}
	defer q.mu.Unlock()

	b := &memory.Buffer{Owner: q.ledger, ElementSize: size, Len: n}
	if n == 0 {
		return b, nil
	}
	err := q.Backend.Allocate(b, zeroed)
	if errors.Is(err, errs.OutOfMemory) && q.reclaim() == nil {
		err = q.Backend.Allocate(b, zeroed)
	}
	if err != nil {
		return nil, err
	}
	if b.Address != 0 {
		q.live[b.Address] = weak.Make(b)
		runtime.AddCleanup(b, q.collect, b.Address)
	}
	return b, nil
}

// Free frees a buffer once the work queued on it ends. Freeing it again does nothing.
func (q *Queue) Free(b *memory.Buffer) error {
	if err := q.lock(); err != nil {
		return unlessClosed(err)
	}
	defer q.mu.Unlock()
	if b.Err != nil {
		return nil
	}
	b.Close()
	if b.Address == 0 {
		return nil
	}
	return q.free(b.Address)
}

func (q *Queue) free(address uint64) error {
	delete(q.live, address)
	return q.Backend.Free(address)
}

// collect runs when a buffer is garbage. By then its address may be free, or belong to another.
func (q *Queue) collect(address uint64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if b, ok := q.live[address]; ok && b.Value() == nil {
		_ = q.free(address) // Only a ruined context fails, and every later call reports that.
	}
}

// reclaim frees forgotten buffers now. The collector cannot feel pressure on a GPU's memory by itself.
func (q *Queue) reclaim() error {
	runtime.GC()
	for address, b := range q.live {
		if b.Value() == nil {
			if err := q.free(address); err != nil {
				return err
			}
		}
	}
	return q.Backend.Trim()
}

// Move runs a transfer into dst, which is contiguous, from src or, if that is nil, from the host.
func (q *Queue) Move(dst, src *ranges.Node, transfer func(Backend) error) error {
	return q.Do(&ranges.Call{Dst: ranges.Nodes{dst}, Src: ranges.Nodes{src}}, func(int) (Effect, error) {
		if dst.Len() == 0 {
			return Written, nil
		}
		return Written, transfer(q.Backend)
	})
}

// Download waits for a contiguous region's contents and copies them, unless they come from a failed call.
func (q *Queue) Download(dst []byte, src memory.Region) error {
	if err := q.lock(); err != nil {
		return err
	}
	defer q.mu.Unlock()
	if err := q.admit(src.Buffer); err != nil || src.Len == 0 {
		return err
	}
	if doubts := src.AppendDoubts(nil); doubts != nil {
		if err := q.wait(); err != nil {
			return err
		}
		if err := memory.FirstFailure(doubts); err != nil {
			return fmt.Errorf("the vector holds the output of a failed call: %w", err)
		}
	}
	return q.Backend.Download(dst, src)
}
