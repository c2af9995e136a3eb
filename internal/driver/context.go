package driver

import (
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/logs"
)

var (
	cuDevicePrimaryCtxRetain = declare("cuDevicePrimaryCtxRetain")
	cuCtxSetCurrent          = declare("cuCtxSetCurrent")
)

// Context is a GPU's primary context, which other CUDA libraries in the process share, with a memory pool of
// its own. It lasts as long as the process, and is safe from any goroutine.
type Context struct {
	Device

	handle, pool uintptr
	fatal        atomic.Pointer[error]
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

// FatalError returns the error that has made the context unusable, or nil.
func (c *Context) FatalError() error {
	if fatal := c.fatal.Load(); fatal != nil {
		return *fatal
	}
	return nil
}

// call makes the context current and calls f, with no chance for the goroutine to change threads in between. After a
// fatal error it returns that error, and calls nothing.
//
//go:uintptrescapes
func (c *Context) call(f *function, args ...uintptr) error { return c.callWith(f, args) }

// callWith is call without moving the arguments to the heap. They must point only to live objects that are already
// there.
func (c *Context) callWith(f *function, args []uintptr) error {
	if err := c.FatalError(); err != nil {
		return err
	}
	s := status(f.CallAfter(cuCtxSetCurrent.Func, c.handle, args))
	if !s.isFatal() {
		return f.check(s)
	}
	err := fmt.Errorf("%w until the process restarts: %w", errs.Lost, f.check(s))
	if c.fatal.CompareAndSwap(nil, &err) {
		logs.Logger().Error("lost the GPU", "gpu", c.Name, "cause", err)
	}
	return c.FatalError()
}
