package cuda

import (
	"errors"
	"sync"

	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/host"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Account counts the vectors and scratch of this stream and its siblings.
func (b *Backend) Account() *memory.Account { return b.account }

// Allocate gives buffer an address.
func (b *Backend) Allocate(buffer *memory.Buffer, zeroed bool) (err error) {
	if buffer.Address, err = b.Stream.Allocate(buffer.Size()); err != nil || !zeroed {
		return err
	}
	if err := b.Zero(buffer.Whole()); err != nil {
		return errors.Join(err, b.Free(buffer.Address))
	}
	return nil
}

// reserve allocates scratch for the plan that is being built.
func (b *Backend) reserve(size int) (uint64, error) {
	address, err := allocateCharged(b.Stream, b.account, size)
	if err == nil {
		b.charged += size
	}
	return address, err
}

func allocateCharged(stream *driver.Stream, account *memory.Account, size int) (address uint64, err error) {
	err = account.Charge(size, func() (err error) {
		address, err = stream.Allocate(size)
		return err
	})
	return address, err
}

// stackCharge returns the bytes that count as scratch for kernels with this much stack. A little is not counted, as
// the stacks that the context has anyway are not, so that a low limit does not refuse ordinary calls.
func (g *gpu) stackCharge(stack int) int {
	const uncounted = 256 << 20
	if size := g.StackMemory(stack); size > uncounted {
		return size
	}
	return 0
}

// withChargedStack is WithStack that charges the account meanwhile.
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

// kit is the parts of a stream that are slow to make and to free, and so pass from a closed stream to a new one.
type kit struct {
	answer driver.Pinned // For one element.
	mirror driver.Pinned // For a copy of the fault slots.
	marks  [queue.Marks]driver.Event
}

func (g *gpu) newKit() (k *kit, err error) {
	const answerSize = ranges.MaxElementSize
	pinned, err := g.AllocatePinned(answerSize + queue.Slots*slotSize)
	if err != nil {
		return nil, err
	}
	k = &kit{
		answer: driver.Pinned{Bytes: pinned.Bytes[:answerSize], Address: pinned.Address},
		mirror: driver.Pinned{Bytes: pinned.Bytes[answerSize:], Address: pinned.Address + answerSize},
	}
	for i := range k.marks {
		if k.marks[i], err = g.NewEvent(); err != nil {
			return nil, err
		}
	}
	return k, nil
}

// shelf keeps idle things for reuse. Unlike a sync.Pool it drops none, since nothing would free them.
type shelf[T any] struct {
	mu   sync.Mutex
	idle []T
}

func (s *shelf[T]) take(create func() (T, error)) (T, error) {
	s.mu.Lock()
	if len(s.idle) == 0 {
		s.mu.Unlock()
		return create()
	}
	defer s.mu.Unlock()
	thing := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	return thing, nil
}

func (s *shelf[T]) put(thing T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, thing)
}
