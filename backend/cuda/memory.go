package cuda

import (
	"cmp"
	"errors"

	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/host"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/queue"
)

// Account counts the vectors and scratch of this stream and its siblings.
func (b *Backend) Account() *memory.Account { return b.account }

// Allocate gives buffer an address.
func (b *Backend) Allocate(buffer *memory.Buffer, zeroed bool) (err error) {
	buffer.Address, err = b.Stream.Allocate(buffer.Size())
	if err != nil || !zeroed {
		return err
	}
	if err := b.Zero(buffer.Whole()); err != nil {
		return errors.Join(err, b.Free(buffer.Address))
	}
	return nil
}

// A stream has a little scratch of its own, which serves each call in turn. Memory from the pool costs the GPU most of a
// microsecond and the host several, which a short call notices. A device's first stream has more than the others, of which
// a service may open thousands.
const firstOwnScratchSize, otherOwnScratchSize = 1 << 20, 16 << 10

const scratchAlignment = 256

// allocateScratch allocates memory for the current call.
func (b *Backend) allocateScratch(size int) (address uint64, err error) {
	err = b.account.Charge(size, func() (err error) {
		if size <= b.ownScratchSize-b.ownScratchUsed {
			address = b.ownScratch + uint64(b.ownScratchUsed)
			b.ownScratchUsed += (size + scratchAlignment - 1) &^ (scratchAlignment - 1)
			return nil
		}
		address, err = b.Stream.Allocate(size)
		if err == nil {
			b.scratch = append(b.scratch, address)
		}
		return err
	})
	if err == nil {
		b.scratchSize += size
	}
	return address, err
}

// freeScratch frees the current call's memory, behind its launches. It returns the first error.
func (b *Backend) freeScratch() (first error) {
	if b.scratchSize == 0 {
		return nil
	}
	for _, address := range b.scratch {
		err := b.Free(address)
		first = cmp.Or(first, err)
	}
	b.account.Refund(b.scratchSize)
	b.scratch, b.scratchSize, b.ownScratchUsed = b.scratch[:0], 0, 0
	return first
}

func allocateCharged(stream *driver.Stream, account *memory.Account, size int) (address uint64, err error) {
	err = account.Charge(size, func() (err error) {
		address, err = stream.Allocate(size)
		return err
	})
	return address, err
}

// stackCharge returns the bytes that count as scratch while kernels with this much stack for each thread run. Small
// amounts count as nothing, so that a low memory limit does not refuse ordinary calls.
func (g *gpu) stackCharge(stack int) int {
	const uncounted = 256 << 20
	if size := g.StackMemory(stack); size > uncounted {
		return size
	}
	return 0
}

// withChargedStack calls launch while the threads' stacks are large enough, and charges the account for them meanwhile.
func (g *gpu) withChargedStack(account *memory.Account, stack int, launch func() error) error {
	charge := g.stackCharge(stack)
	if charge == 0 {
		return g.WithStack(stack, launch)
	}
	err := account.Charge(charge, func() error { return g.WithStack(stack, launch) })
	if err == nil {
		account.Refund(charge)
	}
	return err
}

// Pin gives buffer pinned memory.
func (b *Backend) Pin(buffer *memory.Buffer) (unpin queue.Release, err error) {
	err = host.Allocate(buffer.Len, buffer.ElementSize, func() (err error) {
		var pinned driver.Pinned
		pinned, unpin, err = b.gpu.Pin(buffer.Size())
		buffer.Address = pinned.Address
		buffer.Occupy(pinned.Bytes)
		return err
	})
	return unpin, err
}

// Free frees memory after the work queued so far.
func (b *Backend) Free(address uint64) error { return b.Stream.Free(address) }

// Trim returns freed memory to the system.
func (b *Backend) Trim() error { return b.gpu.Trim() }

// Capacity returns the bytes in the GPU's pool and in enlarged stacks, and those on the GPU.
func (b *Backend) Capacity() (held, total int64, err error) {
	held, err = b.gpu.Held()
	return held, int64(b.gpu.Memory), err
}

// Available returns the bytes that are free on the GPU or idle in its pool.
func (b *Backend) Available() (int64, error) { return b.gpu.Available() }
