// Package nccl loads NVIDIA's collective communication library at run time, and sends between GPUs through it.
package nccl

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"unsafe"

	"github.com/warpvec/warpvec/internal/dl"
)

// Library is a loaded NCCL.
type Library struct{ library dl.Library }

// initRank is the one way to join that takes the id by its address. It came with NCCL 2.23.
const initRank = "ncclCommInitRankScalable"

// Load loads the library that WARPVEC_NCCL names, or else the system's.
func Load() (l Library, err error) {
	path := cmp.Or(os.Getenv("WARPVEC_NCCL"), "libnccl.so.2")
	if path == "off" {
		return l, errors.New("WARPVEC_NCCL is off")
	}
	dl.KeepSignalHandlers(func() { l.library, err = dl.Open(path) })
	if err == nil && l.library.Lookup(initRank) == 0 {
		err = fmt.Errorf("%s is not NCCL 2.23 or later", path)
	}
	return l, err
}

func (l Library) String() string {
	var version int32
	l.library.Lookup("ncclGetVersion").Call(uintptr(unsafe.Pointer(&version)))
	return fmt.Sprintf("NCCL %d.%d.%d, from %s", version/10000, version/100%100, version%100, l.library.Lookup(initRank).File())
}

func (l Library) check(result uintptr) error {
	if int32(result) == 0 {
		return nil
	}
	return fmt.Errorf("NCCL: %s", dl.String(l.library.Lookup("ncclGetErrorString").Call(result)))
}

// ID is what the ranks of one communicator share.
type ID [128]byte

// NewID is for one rank to call.
func (l Library) NewID() (*ID, error) {
	id := new(ID)
	return id, l.check(l.library.Lookup("ncclGetUniqueId").Call(uintptr(unsafe.Pointer(id))))
}

// Comm is a communicator. The GPU's context must be current on the thread of each call that makes or uses one.
type Comm struct {
	Library
	handle uintptr
}

// Join waits for all the ranks.
func (l Library) Join(id *ID, rank, size int) (*Comm, error) {
	c := &Comm{Library: l}
	var result uintptr
	dl.KeepSignalHandlers(func() {
		result = l.library.Lookup(initRank).Call(uintptr(unsafe.Pointer(&c.handle)), uintptr(size), uintptr(rank), 1, uintptr(unsafe.Pointer(id)), 0)
	})
	return c, l.check(result)
}

// Message is some of a GPU's memory, and the rank that it goes to or comes from.
type Message struct {
	Address    uintptr
	Size, Peer int
}

// Exchange queues sends and receives on a stream, to run all at once. Those between two ranks match in order.
func (c *Comm) Exchange(stream uintptr, sends, receives []Message) error {
	const bytes = 0 // ncclInt8.
	err := c.check(c.library.Lookup("ncclGroupStart").Call())
	post := func(f dl.Func, messages []Message) {
		for _, m := range messages {
			if err == nil && m.Size > 0 {
				err = c.check(f.Call(m.Address, uintptr(m.Size), bytes, uintptr(m.Peer), c.handle, stream))
			}
		}
	}
	post(c.library.Lookup("ncclSend"), sends)
	post(c.library.Lookup("ncclRecv"), receives)
	return cmp.Or(err, c.check(c.library.Lookup("ncclGroupEnd").Call()))
}

// Close frees the communicator.
func (c *Comm) Close() error { return c.check(c.library.Lookup("ncclCommDestroy").Call(c.handle)) }
