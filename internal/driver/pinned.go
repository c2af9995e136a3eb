package driver

import (
	"fmt"
	"unsafe"
)

var (
	cuMemHostAlloc = declare("cuMemHostAlloc")
	cuMemFreeHost  = declare("cuMemFreeHost")
)

// Pinned is host memory that a GPU can read and write.
type Pinned struct {
	Bytes   []byte
	Address uint64 // For kernels. With unified addressing, which every supported GPU has, it is the host's too.
}

// AllocatePinned returns pinned memory, of a positive size.
func (c *Context) AllocatePinned(size int) (Pinned, error) {
	const portable, mapped = 1, 2
	var first *byte
	if err := c.call(cuMemHostAlloc, uintptr(unsafe.Pointer(&first)), uintptr(size), portable|mapped); err != nil {
		return Pinned{}, fmt.Errorf("allocating %d bytes of pinned memory: %w", size, err)
	}
	return Pinned{unsafe.Slice(first, size), uint64(uintptr(unsafe.Pointer(first)))}, nil
}

// FreePinned frees memory that no work is using. It does nothing to the zero Pinned.
func (c *Context) FreePinned(p Pinned) error {
	if p.Address == 0 {
		return nil
	}
	return c.call(cuMemFreeHost, uintptr(p.Address))
}
