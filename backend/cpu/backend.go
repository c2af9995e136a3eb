// Package cpu runs the algorithms in plain Go on all cores. It is the reference and the fallback. Its calls
// finish before they return.
//
// It is not for direct use: see packages device and algo.
package cpu

import (
	"fmt"
	"runtime"
	"sync"

	system "github.com/pbnjay/memory"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/queue"
)

// New returns the CPU's backend and a description of it.
func New() (queue.Backend, string) {
	return backend{}, fmt.Sprintf("cpu (%d cores)", runtime.GOMAXPROCS(0))
}

type backend struct{}

func (backend) Allocate(b *memory.Buffer, _ bool) error {
	if err := checkRoom(b.Len, b.ElementSize); err != nil {
		return err
	}
	b.AllocateOnHost()
	return nil
}

var physicalMemory = sync.OnceValue(system.TotalMemory) // 0 where unknown.

// checkRoom refuses what cannot fit in the machine, because Go ends the program when an allocation fails.
func checkRoom(n, size int) error {
	if total := physicalMemory(); total > 0 && uint64(n) > total/uint64(size) {
		return fmt.Errorf("%w: %d elements of %d bytes on a machine with %d bytes", errs.OutOfMemory, n, size, total)
	}
	return nil
}

func (backend) Zero(dst memory.Region) error {
	clear(dst.HostBytes())
	return nil
}

func (b backend) Copy(dst, src memory.Region) error { return b.Upload(dst, src.HostBytes()) }

func (backend) Upload(dst memory.Region, src []byte) error {
	copy(dst.HostBytes(), src)
	return nil
}

func (backend) Download(dst []byte, src memory.Region) error {
	copy(dst, src.HostBytes())
	return nil
}

// The garbage collector owns the memory and no work is ever in flight, so these have nothing to do.

func (backend) Free(uint64) error               { return nil }
func (backend) Trim() error                     { return nil }
func (backend) Wait(int) (map[int]error, error) { return nil, nil }
func (backend) Close() error                    { return nil }
