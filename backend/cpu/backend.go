// Package cpu runs the algorithms in plain Go on all cores. It is the reference and the fallback. Its calls
// finish before they return, and their arguments have been checked.
//
// Its terms:
//
//   - A task is work for one goroutine at a time, and its share is the adjacent elements that it covers.
//   - A block is the elements that are read or written at once, few enough to stay in the cache. Ranges are lazy, so
//     working in blocks spreads the cost of calling their readers and writers over many elements.
//   - A chunk is adjacent blocks that stay in the second-level cache while a task learns what comes before them: see chunks.go.
//   - The total of some elements is the result of combining them, in order, with an associative operator.
//   - Scratch is the temporary memory of a call: see [Scratch]. A function that takes inPlace reads from a scratch
//     copy of its sources when that is set, because its destination overlaps them.
//
// Operators, readers and writers may panic, so they run only inside inParallel or a function built on it, which turns
// a panic into an error.
//
// It is not for direct use: see packages device and algo.
package cpu

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/host"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/queue"
)

// New returns the CPU's backend and a description of it.
func New(strict bool) (queue.Backend, string) {
	return newBackend(new(memory.Account), strict), fmt.Sprintf("cpu (%d cores)", runtime.GOMAXPROCS(0))
}

// backend is the CPU's counterpart of a CUDA stream. It implements [queue.Backend], which describes its methods.
type backend struct {
	scratch *Scratch
	strict  bool
}

func newBackend(account *memory.Account, strict bool) backend {
	return backend{&Scratch{account: account}, strict}
}

// IsStrict reports whether b is a CPU that is to refuse whatever a GPU would.
func IsStrict(b queue.Backend) bool {
	cpu, ok := b.(backend)
	return ok && cpu.strict
}

func (b backend) Fork() (queue.Backend, error) { return newBackend(b.Account(), b.strict), nil }
func (b backend) Account() *memory.Account     { return b.scratch.account }
func (backend) OnHost() bool                   { return true }

// Work carries out one call. A graph runs it again for each replay, so it keeps no state.
type Work = func(*Scratch) error

// Run runs a call on one of this package's backends. A call that lacks memory has written nothing: see [Scratch].
func Run(on queue.Backend, work Work) (queue.Effect, error) {
	s := on.(backend).scratch
	defer s.release()
	err := work(s)
	if errors.Is(err, errs.OutOfMemory) || errors.Is(err, errTooLong) {
		return queue.Untouched, err
	}
	return queue.Written, err
}

func (backend) Allocate(b *memory.Buffer, _ bool) error {
	return host.Allocate(b.Len, b.ElementSize, func() error {
		b.Occupy(memory.Bytes(make([]uint64, (b.Size()+7)/8))) // Words are aligned for any element type.
		return nil
	})
}

func (b backend) Pin(buffer *memory.Buffer) (queue.Release, error) {
	return func() error { return nil }, b.Allocate(buffer, true)
}

func (backend) Trim() error {
	debug.FreeOSMemory()
	return nil
}

func (backend) Capacity() (held, total int64, err error) { return host.Held(), host.Total(), nil }

func (backend) Available() (int64, error) { return host.Room(), nil }

func (backend) Zero(dst memory.Region) error {
	clear(dst.HostBytes())
	return nil
}

func (b backend) Copy(dst, src memory.Region) error { return b.Upload(dst, src.HostBytes()) }

func (backend) Gather(dst memory.Region, src [][]byte) error {
	rest := dst.HostBytes()
	for _, part := range src {
		rest = rest[copy(rest, part):]
	}
	return nil
}

func (backend) Upload(dst memory.Region, src []byte) error {
	copy(dst.HostBytes(), src)
	return nil
}

func (backend) Download(dst []byte, src memory.Region) error {
	copy(dst, src.HostBytes())
	return nil
}

// The garbage collector owns the memory and no work is ever in flight, so these have nothing to do.

func (backend) Free(uint64) error                                  { return nil }
func (backend) Synchronize() error                                 { return nil }
func (backend) Faults(queue.Backend, []int) (map[int]error, error) { return nil, nil }
func (backend) ClearFault(int) error                               { return nil }
func (backend) RecordEvent(int) error                              { return nil }
func (backend) WaitEvent(queue.Backend, int) error                 { return nil }
func (backend) SynchronizeEvent(int) error                         { return nil }
func (backend) Lost() error                                        { return nil }
func (backend) Close() error                                       { return nil }
