package driver

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"github.com/warpvec/warpvec/internal/errs"
)

var (
	cuMemHostAlloc      = declare("cuMemHostAlloc")
	cuMemHostRegister   = declare("cuMemHostRegister")
	cuMemHostUnregister = declare("cuMemHostUnregister")
)

// Pinned is host memory that a GPU can read and write.
type Pinned struct {
	Bytes   []byte
	Address uint64 // For kernels. With unified addressing, which every supported GPU has, it is the host's too.
}

// Flags for pinned memory.
const portable, mapped = 1, 2

// AllocatePinned returns pinned memory, of a positive size. It lasts as long as the process, since freeing it would
// wait for every stream.
func (c *Context) AllocatePinned(size int) (Pinned, error) {
	var first *byte
	if err := c.call(cuMemHostAlloc, uintptr(unsafe.Pointer(&first)), uintptr(size), portable|mapped); err != nil {
		return Pinned{}, fmt.Errorf("allocating %d bytes of pinned memory: %w", size, err)
	}
	return Pinned{unsafe.Slice(first, size), uint64(uintptr(unsafe.Pointer(first)))}, nil
}

// Pin returns Go memory of a positive size, which is pinned until unpin is called, and is ordinary memory after that.
func (c *Context) Pin(size int) (_ Pinned, unpin func() error, err error) {
	page := os.Getpagesize()
	rounded := (size + page - 1) &^ (page - 1) // No other registration may share a page.
	pages := make([]byte, rounded+page)
	pages = pages[-uintptr(unsafe.Pointer(&pages[0]))%uintptr(page):][:rounded]
	address := uintptr(unsafe.Pointer(&pages[0]))

	var pinner runtime.Pinner
	pinner.Pin(&pages[0])
	if err := c.call(cuMemHostRegister, address, uintptr(rounded), portable); err != nil {
		pinner.Unpin()
		if errors.Is(err, errs.OutOfMemory) {
			err = errs.NoRoom(int64(size), 0, "to pin")
		}
		return Pinned{}, nil, err
	}
	return Pinned{pages[:size], uint64(address)}, func() error {
		defer pinner.Unpin()
		err := c.awaitIdle()
		return cmp.Or(c.call(cuMemHostUnregister, address), err)
	}, nil
}
