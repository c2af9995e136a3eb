package driver

import (
	"bytes"
	"cmp"
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/logs"
)

var (
	cuDeviceGetCount         = declare("cuDeviceGetCount")
	cuDeviceGet              = declare("cuDeviceGet")
	cuDeviceGetName          = declare("cuDeviceGetName")
	cuDeviceGetAttribute     = declare("cuDeviceGetAttribute")
	cuDeviceTotalMem         = declare("cuDeviceTotalMem")
	cuDevicePrimaryCtxRetain = declare("cuDevicePrimaryCtxRetain")
	cuCtxSetCurrent          = declare("cuCtxSetCurrent")
)

// Device describes a GPU.
type Device struct {
	Name              string
	Architecture      int // 90 for sm_90.
	Multiprocessors   int
	ResidentThreads   int // The most on one multiprocessor.
	SharedMemoryLimit int // For one block, in bytes.
	Memory            int // In bytes.
	HasPools          bool

	ordinal int
	id      int32
}

// Count returns the number of GPUs.
func Count() (int, error) {
	if _, err := Load(); err != nil {
		return 0, err
	}
	var count int32
	err := cuDeviceGetCount.call(uintptr(unsafe.Pointer(&count)))
	return int(count), err
}

// Describe returns GPU number ordinal, without the cost of a context.
func Describe(ordinal int) (d Device, err error) {
	count, err := Count()
	if err != nil {
		return d, err
	}
	if ordinal >= count {
		return d, fmt.Errorf("there is no GPU number %d: the driver sees %d", ordinal, count)
	}

	d.ordinal = ordinal
	err = cuDeviceGet.call(uintptr(unsafe.Pointer(&d.id)), uintptr(ordinal))
	attribute := func(id uintptr) int {
		var value int32
		err = cmp.Or(err, cuDeviceGetAttribute.call(uintptr(unsafe.Pointer(&value)), id, uintptr(d.id)))
		return int(value)
	}
	const multiprocessorCount, capabilityMajor, capabilityMinor, maxSharedPerBlockOptIn, pools = 16, 75, 76, 97, 115
	d.Architecture, d.HasPools = 10*attribute(capabilityMajor)+attribute(capabilityMinor), attribute(pools) != 0
	d.Multiprocessors, d.SharedMemoryLimit = attribute(multiprocessorCount), attribute(maxSharedPerBlockOptIn)
	const maxThreadsPerMultiprocessor = 39
	d.ResidentThreads = attribute(maxThreadsPerMultiprocessor)
	var name [256]byte
	err = cmp.Or(err,
		cuDeviceGetName.call(uintptr(unsafe.Pointer(&name)), uintptr(len(name)-1), uintptr(d.id)),
		cuDeviceTotalMem.call(uintptr(unsafe.Pointer(&d.Memory)), uintptr(d.id)))
	d.Name = string(name[:bytes.IndexByte(name[:], 0)])
	return d, err
}

// Context is a GPU's primary context, which other CUDA libraries in the process share, with a memory pool of
// its own. It lasts as long as the process, and is safe from any goroutine.
type Context struct {
	Device

	handle, pool uintptr
	ruin         atomic.Pointer[error]
	streams      streamSet
	stacks       stacks
}

// Open returns a new handle on the GPU's context.
func (d Device) Open() (*Context, error) {
	c := &Context{Device: d, streams: streamSet{open: map[*Stream]bool{}}}
	if err := cuDevicePrimaryCtxRetain.call(uintptr(unsafe.Pointer(&c.handle)), uintptr(d.id)); err != nil {
		return nil, err
	}
	return c, c.createPool(d.id)
}

// Ruin returns the error that made the context unusable, if one has.
func (c *Context) FatalError() error {
	if ruin := c.ruin.Load(); ruin != nil {
		return *ruin
	}
	return nil
}

// call makes the context current and calls f, with no chance for the goroutine to change threads in between.
// After an error that ruins the context, it returns that one ever after.
//
//go:uintptrescapes
func (c *Context) call(f *function, args ...uintptr) error { return c.callWith(f, args) }

// callWith is call without its allocation, for arguments that point only to live objects on the heap.
func (c *Context) callWith(f *function, args []uintptr) error {
	if err := c.FatalError(); err != nil {
		return err
	}
	s := status(f.CallAfter(cuCtxSetCurrent.Func, c.handle, args))
	if !s.ruinsContext() {
		return f.check(s)
	}
	err := fmt.Errorf("%w until the process restarts: %w", errs.Lost, f.check(s))
	if c.ruin.CompareAndSwap(nil, &err) {
		logs.Logger().Error("lost the GPU", "gpu", c.Name, "cause", err)
	}
	return c.FatalError()
}
