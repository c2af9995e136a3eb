package driver

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/host"
)

var (
	cuMemHostAlloc      = declare("cuMemHostAlloc")
	cuMemHostRegister   = declare("cuMemHostRegister")
	cuMemHostUnregister = declare("cuMemHostUnregister")
)

// Pinned is host memory that a GPU can read and write.
type Pinned struct {
	Bytes   []byte
	Address uint64 // For kernels. Every supported GPU has unified addressing, so it equals the host's address.
}

// Flags of cuMemHostAlloc and cuMemHostRegister.
const portable, mapped = 1, 2

// AllocatePinned returns size bytes of pinned memory, where size is positive. The memory lasts as long as the process,
// since freeing it would wait for every stream.
func (c *Context) AllocatePinned(size int) (Pinned, error) {
	var first *byte
	if err := c.call(cuMemHostAlloc, uintptr(unsafe.Pointer(&first)), uintptr(size), portable|mapped); err != nil {
		return Pinned{}, fmt.Errorf("allocating %d bytes of pinned memory: %w", size, err)
	}
	return Pinned{unsafe.Slice(first, size), uint64(uintptr(unsafe.Pointer(first)))}, nil
}

// Pin allocates size bytes of Go memory, where size is positive, and pins them. After unpin they are ordinary Go
// memory.
func (c *Context) Pin(size int) (_ Pinned, unpin func() error, err error) {
	page := os.Getpagesize()
	rounded := (size + page - 1) &^ (page - 1) // No other registration may share a page.
	pages := make([]byte, rounded+page)
	pages = pages[-uintptr(unsafe.Pointer(&pages[0]))%uintptr(page):][:rounded]
	address := uintptr(unsafe.Pointer(&pages[0]))
	host.Populate(pages) // The driver would take ten times as long over it.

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
		idleErr := c.awaitIdle()
		unregisterErr := c.call(cuMemHostUnregister, address) // Even if the wait has failed.
		return cmp.Or(unregisterErr, idleErr)
	}, nil
}
