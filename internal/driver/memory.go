package driver

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"unsafe"

	"github.com/warpvec/warpvec/internal/errs"
)

var (
	cuMemPoolCreate         = declare("cuMemPoolCreate")
	cuMemPoolSetAttribute   = declare("cuMemPoolSetAttribute")
	cuMemPoolGetAttribute   = declare("cuMemPoolGetAttribute")
	cuMemPoolTrimTo         = declare("cuMemPoolTrimTo")
	cuMemAllocFromPoolAsync = declare("cuMemAllocFromPoolAsync")
	cuMemFreeAsync          = declare("cuMemFreeAsync")
	cuMemsetD8Async         = declare("cuMemsetD8Async")
	cuMemcpyHtoDAsync       = declare("cuMemcpyHtoDAsync")
	cuMemcpyDtoHAsync       = declare("cuMemcpyDtoHAsync")
	cuMemcpyAsync           = declare("cuMemcpyAsync")
	cuMemGetInfo            = declare("cuMemGetInfo")
	cuPointerGetAttributes  = declare("cuPointerGetAttributes")
)

// Values of CUmemPool_attribute.
const (
	releaseThreshold = 4
	reservedNow      = 5
	usedNow          = 7
	usedAtPeak       = 8
)

// poolProperties is a CUmemPoolProps.
type poolProperties struct {
	allocationType, handleTypes, locationType, locationID int32
	_                                                     [9]uint64
}

// createPool creates a memory pool that never releases freed memory by itself. Allocating it again is then ten times as
// fast.
func (c *Context) createPool(device int32) error {
	const pinned, onDevice = 1, 1
	properties := poolProperties{allocationType: pinned, locationType: onDevice, locationID: device}
	if err := c.call(cuMemPoolCreate, uintptr(unsafe.Pointer(&c.pool)), uintptr(unsafe.Pointer(&properties))); err != nil {
		return err
	}
	return c.setPoolAttribute(releaseThreshold, math.MaxUint64)
}

func (c *Context) setPoolAttribute(attribute uintptr, value uint64) error {
	return c.call(cuMemPoolSetAttribute, c.pool, attribute, uintptr(unsafe.Pointer(&value)))
}

// Usage returns the bytes allocated now, and the most at any time since the last call.
func (c *Context) Usage() (now, peak uint64, err error) {
	if err := c.call(cuMemPoolGetAttribute, c.pool, usedNow, uintptr(unsafe.Pointer(&now))); err != nil {
		return 0, 0, err
	}
	if err := c.call(cuMemPoolGetAttribute, c.pool, usedAtPeak, uintptr(unsafe.Pointer(&peak))); err != nil {
		return 0, 0, err
	}
	return now, peak, c.setPoolAttribute(usedAtPeak, 0)
}

// Held returns the GPU memory that this package holds, in bytes: the pool, whether allocated or not, and enlarged
// stacks.
func (c *Context) Held() (int64, error) {
	pooled, err := c.poolAttribute(reservedNow)
	return pooled + c.stacks.held.Load(), err
}

func (c *Context) poolAttribute(attribute uintptr) (value int64, err error) {
	err = c.call(cuMemPoolGetAttribute, c.pool, attribute, uintptr(unsafe.Pointer(&value)))
	return value, err
}

// noRoom returns the error for an allocation that the driver refused, with how much is available. purpose is a phrase
// for the message, and may be empty.
func (c *Context) noRoom(size int, purpose string) error {
	available, err := c.Available()
	return cmp.Or(err, errs.NoRoom(int64(size), available, strings.TrimSpace("on "+c.Name+" "+purpose)))
}

// Available returns the bytes that are free on the GPU or idle in the pool.
func (c *Context) Available() (int64, error) {
	var free, total int64
	pooled, pooledErr := c.poolAttribute(reservedNow)
	used, usedErr := c.poolAttribute(usedNow)
	err := c.call(cuMemGetInfo, uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return free + pooled - used, cmp.Or(pooledErr, usedErr, err)
}

// CheckOwns returns an error unless size bytes at an address lie in one allocation on this GPU.
func (c *Context) CheckOwns(address uint64, size int) error {
	const deviceOrdinal, rangeStart, rangeSize = 9, 11, 12
	var found struct {
		ordinal     int32
		start, size uint64
	}
	var pinner runtime.Pinner
	pinner.Pin(&found)
	defer pinner.Unpin()
	attributes := [...]int32{deviceOrdinal, rangeStart, rangeSize}
	results := [...]unsafe.Pointer{
		unsafe.Pointer(&found.ordinal), unsafe.Pointer(&found.start), unsafe.Pointer(&found.size),
	}
	err := c.call(cuPointerGetAttributes, uintptr(len(attributes)),
		uintptr(unsafe.Pointer(&attributes)), uintptr(unsafe.Pointer(&results)), uintptr(address))
	switch room := found.start + found.size - address; {
	case err != nil:
		return fmt.Errorf("%w: address %#x: %w", errs.Argument, address, err)
	case found.size == 0 || int(found.ordinal) != c.ordinal:
		return fmt.Errorf("%w: address %#x is not memory of %s", errs.Argument, address, c.Name)
	case uint64(size) > room:
		return fmt.Errorf("%w: %d bytes at %#x, whose allocation ends after %d", errs.OutOfRange, size, address, room)
	}
	return nil
}

// Trim returns the pool's unused memory to the system, and shrinks enlarged stacks.
func (c *Context) Trim() error {
	if err := c.call(cuMemPoolTrimTo, c.pool, 0); err != nil {
		return err
	}
	return c.shrinkStacks()
}

// Allocate returns memory that the stream's later work may use. Its size is rounded up to a multiple of 16 bytes, so
// that kernels may read it in whole vectors.
func (s *Stream) Allocate(size int) (uint64, error) {
	if size > s.Memory { // The pool would take the whole GPU before it gave up.
		return 0, s.noRoom(size, "")
	}
	rounded := uintptr(size+15) &^ 15
	err := s.call(cuMemAllocFromPoolAsync, uintptr(unsafe.Pointer(&s.result)), rounded, s.pool, s.handle)
	switch {
	case err == nil:
		return s.result, nil
	case errors.Is(err, errs.OutOfMemory):
		return 0, s.noRoom(size, "")
	}
	return 0, fmt.Errorf("allocating %d bytes on %s: %w", size, s.Name, err)
}

// Free frees memory after the stream's earlier work.
func (s *Stream) Free(address uint64) error {
	return s.call(cuMemFreeAsync, uintptr(address), s.handle)
}

// Zero queues the clearing of memory.
func (s *Stream) Zero(address uint64, size int) error {
	return s.call(cuMemsetD8Async, uintptr(address), 0, uintptr(size), s.handle)
}

// Copy queues a copy. Either side may be on the GPU or pinned.
func (s *Stream) Copy(to, from uint64, size int) error {
	return s.call(cuMemcpyAsync, uintptr(to), uintptr(from), uintptr(size), s.handle)
}

// Upload copies to the GPU, and waits.
func (s *Stream) Upload(to uint64, from []byte) error {
	return s.copyAndWait(cuMemcpyHtoDAsync, uintptr(to), uintptr(unsafe.Pointer(&from[0])), len(from))
}

// Download copies from the GPU, and waits.
func (s *Stream) Download(to []byte, from uint64) error {
	return s.copyAndWait(cuMemcpyDtoHAsync, uintptr(unsafe.Pointer(&to[0])), uintptr(from), len(to))
}

// copyAndWait keeps Go's memory alive until the copy is done, since the driver may use it until then.
//
//go:uintptrescapes
func (s *Stream) copyAndWait(f *function, to, from uintptr, size int) error {
	if err := s.call(f, to, from, uintptr(size), s.handle); err != nil {
		return err
	}
	return s.Synchronize()
}
