package driver

import (
	"errors"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/warpvec/warpvec/internal/errs"
)

var (
	cuFuncGetAttribute = declare("cuFuncGetAttribute")
	cuCtxGetLimit      = declare("cuCtxGetLimit")
	cuCtxSetLimit      = declare("cuCtxSetLimit")
)

// A context reserves a stack for every thread that the GPU can hold. It enlarges them all for a kernel that needs more,
// and never shrinks them by itself. On an H100 each KiB of stack takes 264 MiB.

// usualStack is the size in bytes of each thread's stack in a new context.
const usualStack = 1024

// stacks records how far this package has enlarged the threads' stacks.
type stacks struct {
	mu            sync.Mutex
	before, after int          // The size of one stack before and after, or zeros if they are not enlarged.
	held          atomic.Int64 // The bytes of GPU memory that the enlargement takes.
}

// Stack returns the bytes of stack that each of a kernel's threads needs, or 0 if the usual stack is enough.
func (c *Context) Stack(kernel Kernel) (int, error) {
	const localSizeBytes = 3
	var size int32
	err := c.call(cuFuncGetAttribute, uintptr(unsafe.Pointer(&size)), localSizeBytes, uintptr(kernel))
	if size <= usualStack {
		return 0, err
	}
	return int(size), err
}

// StackMemory returns how much more memory the GPU reserves for stacks of this size than for the usual ones.
func (c *Context) StackMemory(size int) int {
	return max(0, size-usualStack) * c.ResidentThreads * c.Multiprocessors
}

// WithStack enlarges the stacks to at least size bytes, and calls launch while they stay so. size is a result of Stack.
func (c *Context) WithStack(size int, launch func() error) error {
	if size == 0 {
		return launch()
	}
	s := &c.stacks
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := c.growStacks(size); err != nil {
		return err
	}
	return launch()
}

func (c *Context) growStacks(size int) error {
	s := &c.stacks
	current, err := c.stackSize()
	if err != nil || current >= size {
		return err
	}
	if current != s.after { // Another library, or the driver, has set the size since.
		s.before = current
	}
	err = c.setStackSize(size)
	if errors.Is(err, errs.OutOfMemory) {
		return c.noRoom(c.StackMemory(size), "for its threads' stacks")
	}
	if err != nil {
		return err
	}
	s.held.Store(int64(c.StackMemory(size) - c.StackMemory(s.before)))
	s.after, err = c.stackSize() // The driver rounds it.
	return err
}

// shrinkStacks undoes growStacks, unless another library has changed their size since.
func (c *Context) shrinkStacks() error {
	s := &c.stacks
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.after == 0 {
		return nil
	}
	current, err := c.stackSize()
	if err == nil && current == s.after {
		err = c.setStackSize(s.before)
	}
	if err != nil {
		return err
	}
	s.before, s.after = 0, 0
	s.held.Store(0)
	return nil
}

const stackSizeLimit = 0 // A CUlimit.

func (c *Context) stackSize() (size int, err error) {
	err = c.call(cuCtxGetLimit, uintptr(unsafe.Pointer(&size)), stackSizeLimit)
	return size, err
}

func (c *Context) setStackSize(size int) error {
	if err := c.awaitIdle(); err != nil {
		return err
	}
	return c.call(cuCtxSetLimit, stackSizeLimit, uintptr(size))
}
