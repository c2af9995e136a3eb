package driver

import (
	"bytes"
	"errors"
	"fmt"
	"sync/atomic"
	"unsafe"
)

var (
	cuDeviceGetCount         = declare("cuDeviceGetCount")
	cuDeviceGet              = declare("cuDeviceGet")
	cuDeviceGetName          = declare("cuDeviceGetName")
	cuDeviceGetAttribute     = declare("cuDeviceGetAttribute")
	cuDevicePrimaryCtxRetain = declare("cuDevicePrimaryCtxRetain")
	cuCtxSetCurrent          = declare("cuCtxSetCurrent")
)

// Context is a GPU's primary context, which other CUDA libraries in the process share, with a memory pool of
// its own. It lasts as long as the process, and is safe from any goroutine.
type Context struct {
	Name              string
	Architecture      int // 90 for sm_90.
	Multiprocessors   int
	SharedMemoryLimit int // For one block, in bytes.

	handle, pool uintptr
	ruin         atomic.Pointer[error]
}

// Open returns a new handle on a GPU's context, unless its architecture is before the given one.
func Open(ordinal, oldest int) (*Context, error) {
	if err := Load(); err != nil {
		return nil, err
	}
	var count, device int32
	if err := cuDeviceGetCount.call(uintptr(unsafe.Pointer(&count))); err != nil {
		return nil, err
	}
	if ordinal >= int(count) {
		return nil, fmt.Errorf("there is no GPU number %d: the driver sees %d", ordinal, count)
	}

	c := new(Context)
	var name [256]byte
	err := cuDeviceGet.call(uintptr(unsafe.Pointer(&device)), uintptr(ordinal))
	attribute := func(id uintptr) int {
		var value int32
		err = errors.Join(err, cuDeviceGetAttribute.call(uintptr(unsafe.Pointer(&value)), id, uintptr(device)))
		return int(value)
	}
	const multiprocessorCount, capabilityMajor, capabilityMinor, maxSharedPerBlockOptIn = 16, 75, 76, 97
	c.Architecture = 10*attribute(capabilityMajor) + attribute(capabilityMinor)
	c.Multiprocessors, c.SharedMemoryLimit = attribute(multiprocessorCount), attribute(maxSharedPerBlockOptIn)
	if err == nil && c.Architecture < oldest {
		return nil, fmt.Errorf("GPU %d is sm_%d, and sm_%d or later is needed", ordinal, c.Architecture, oldest)
	}
	if err := errors.Join(err,
		cuDeviceGetName.call(uintptr(unsafe.Pointer(&name)), uintptr(len(name)-1), uintptr(device)),
		cuDevicePrimaryCtxRetain.call(uintptr(unsafe.Pointer(&c.handle)), uintptr(device)),
	); err != nil {
		return nil, err
	}
	c.Name = string(name[:bytes.IndexByte(name[:], 0)])
	return c, c.createPool(device)
}

// call makes the context current and calls f, with no chance for the goroutine to change threads in between.
// After an error that ruins the context, it returns that one ever after.
//
//go:uintptrescapes
func (c *Context) call(f *function, args ...uintptr) error {
	if ruin := c.ruin.Load(); ruin != nil {
		return *ruin
	}
	s := status(f.CallAfter(cuCtxSetCurrent.Func, c.handle, args...))
	if !s.ruinsContext() {
		return f.check(s)
	}
	err := fmt.Errorf("the GPU is unusable until the process restarts: %w", f.check(s))
	c.ruin.CompareAndSwap(nil, &err)
	return *c.ruin.Load()
}
