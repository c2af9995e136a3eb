// Package cuda runs the algorithms on an NVIDIA GPU. A call is first planned as a list of launches, which needs
// no GPU; then each launch's kernel is compiled, once in a process, for the call's ranges and operators.
//
// It is not for direct use: see packages device and algo.
package cuda

import (
	"errors"
	"fmt"

	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Backend is one stream on a GPU. It implements [queue.Backend].
type Backend struct {
	Stream *driver.Stream
	Force  force.Paths

	gpu    *gpu
	faults uint64 // The address of queue.Slots fault slots.
	answer driver.Pinned
	plan   Plan // Reused, so that a warm call allocates little.
}

// Open opens a stream on a GPU.
func Open(ordinal int, forced force.Paths) (*Backend, error) {
	gpu, err := openGPU(ordinal)
	if err != nil {
		return nil, err
	}
	b := &Backend{Force: forced, gpu: gpu}
	if b.Stream, err = gpu.NewStream(); err != nil {
		return nil, err
	}
	if b.faults, err = b.Stream.Allocate(queue.Slots * slotSize); err != nil {
		return nil, errors.Join(err, b.Stream.Close())
	}
	if err := b.Stream.Zero(b.faults, queue.Slots*slotSize); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	if b.answer, err = gpu.AllocatePinned(ranges.MaxElementSize); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	b.plan.allocate, b.plan.answer = b.Stream.Allocate, b.answer.Address
	return b, nil
}

func (b *Backend) String() string {
	return fmt.Sprintf("cuda:%d (%s, sm_%d, NVRTC %d.%d)",
		b.gpu.ordinal, b.gpu.Name, b.gpu.Architecture, b.gpu.compiler.Major, b.gpu.compiler.Minor)
}

// Allocate gives buffer an address.
func (b *Backend) Allocate(buffer *memory.Buffer, zeroed bool) (err error) {
	size := buffer.Len * buffer.ElementSize
	if buffer.Address, err = b.Stream.Allocate(size); err != nil || !zeroed {
		return err
	}
	return b.Stream.Zero(buffer.Address, size)
}

// Free frees a buffer after the work queued so far.
func (b *Backend) Free(address uint64) error { return b.Stream.Free(address) }

// Trim returns freed memory to the system.
func (b *Backend) Trim() error {
	if err := b.Stream.Wait(); err != nil { // The pool counts memory as free only after a wait.
		return err
	}
	return b.gpu.Trim()
}

// Zero queues the clearing of dst.
func (b *Backend) Zero(dst memory.Region) error { return b.Stream.Zero(dst.Address(), dst.Size()) }

// Copy queues a copy between regions that do not overlap.
func (b *Backend) Copy(dst, src memory.Region) error {
	return b.Stream.Copy(dst.Address(), src.Address(), dst.Size())
}

// Upload copies from the host, and waits.
func (b *Backend) Upload(dst memory.Region, src []byte) error {
	return b.Stream.Upload(dst.Address(), src)
}

// Download copies to the host, and waits.
func (b *Backend) Download(dst []byte, src memory.Region) error {
	return b.Stream.Download(dst, src.Address())
}

// CalledByOperator is false: operators run on the GPU.
func (b *Backend) CalledByOperator() bool { return false }

// Close releases the stream and its memory.
func (b *Backend) Close() error {
	if err := b.Free(b.faults); err != nil {
		return err
	}
	return errors.Join(b.Trim(), b.gpu.FreePinned(b.answer), b.Stream.Close())
}

// ReadAnswer copies what the last plan wrote to its answer address. Its work must have ended.
func (b *Backend) ReadAnswer(to []byte) { copy(to, b.answer.Bytes) }

// Run queues the launches that build plans, for a call that reports its faults in slot. It loads all their
// kernels first, so that a refusal changes no data.
func (b *Backend) Run(slot int, build func(*Plan)) (effect queue.Effect, err error) {
	p := &b.plan
	p.reset(b.gpu.targetFor(b.Force.Architecture), b.Force, b.faults+uint64(slot*slotSize))
	build(p)
	defer func() {
		for _, address := range p.scratch {
			err = errors.Join(err, b.Free(address))
		}
	}()
	if p.err != nil {
		return queue.Untouched, p.err
	}
	if err := b.gpu.load(p); err != nil {
		return queue.Untouched, err
	}
	for _, l := range p.launches {
		if err := b.Stream.Launch(l.kernel, l.grid, l.parameter); err != nil {
			return effect, err
		}
		effect = queue.Written
	}
	if p.canFault && effect == queue.Written {
		return queue.InDoubt, nil
	}
	return queue.Written, nil
}
