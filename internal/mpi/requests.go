package mpi

import (
	"runtime"
	"time"
	"unsafe"
)

// requests is some calls that MPI has started, with the Go memory that it holds on to until they end.
type requests struct {
	pinner  runtime.Pinner
	handles [][]uintptr
}

// pin returns a slice's address, which stays valid until the requests have been waited for.
func pin[T any](r *requests, s []T) uintptr {
	if len(s) == 0 {
		return 0
	}
	r.pinner.Pin(&s[0])
	return uintptr(unsafe.Pointer(&s[0]))
}

// next returns the address for a new request's handle.
func (r *requests) next() uintptr {
	handle := make([]uintptr, 1)
	r.handles = append(r.handles, handle)
	return pin(r, handle)
}

const mayTakeLong = true

// wait polls, since MPI's own wait would spin on a core that other ranks may need. It sleeps if the others may still be computing,
// but not during a transfer, which goes on only while MPI is called.
func (w *World) wait(r *requests, sleeps bool) {
	const patience, nap = time.Millisecond, 100 * time.Microsecond
	defer r.pinner.Unpin()
	test, yield := w.function("Test"), w.library.Lookup("sched_yield")
	hasEnded, status := make([]int32, 1), make([]uint64, 8) // No ABI's status is larger.
	hasEndedAt, statusAt, start := pin(r, hasEnded), pin(r, status), time.Now()
	for _, handle := range r.handles {
		for at := pin(r, handle); ; {
			test.Call(at, hasEndedAt, statusAt)
			if hasEnded[0] != 0 {
				break
			}
			if sleeps && time.Since(start) > patience {
				time.Sleep(nap)
			} else {
				yield.Call()
			}
		}
	}
}
