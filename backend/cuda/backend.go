// Package cuda runs the algorithms on an NVIDIA GPU. A call is first planned as a list of launches, which needs
// no GPU; then each launch's kernel is compiled, once in a process, for the call's ranges and operators.
//
// It is not for direct use: see packages device and algo.
package cuda

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/queue"
)

// Backend is one stream on a GPU. It implements [queue.Backend], which describes its methods.
type Backend struct {
	Stream *driver.Stream
	Force  force.Paths

	gpu     *gpu
	account *memory.Account
	kit     *kit
	faults  uint64 // The address of queue.Slots fault slots.
	plan    Plan   // Reused, so that a warm call allocates little.
	charged int    // The bytes of the plan's scratch.
}

// Open opens a stream on a GPU, with an account of its own.
func Open(ordinal int, forced force.Paths) (*Backend, error) {
	gpu, err := openGPU(ordinal)
	if err != nil {
		return nil, err
	}
	return (&Backend{Force: forced, gpu: gpu, account: new(memory.Account)}).sibling(gpu.NewStream())
}

// Fork opens another stream.
func (b *Backend) Fork() (queue.Backend, error) { return b.sibling(b.gpu.NewStream()) }

// Wrap is Fork onto another library's stream.
func (b *Backend) Wrap(handle uintptr) (queue.Backend, error) {
	return b.sibling(b.gpu.WrapStream(handle))
}

func (b *Backend) sibling(stream *driver.Stream, err error) (*Backend, error) {
	if err != nil {
		return nil, err
	}
	s := &Backend{Stream: stream, Force: b.Force, gpu: b.gpu, account: b.account}
	if s.kit, err = b.gpu.kits.take(b.gpu.newKit); err != nil {
		return nil, errors.Join(err, stream.Close())
	}
	if s.faults, err = stream.Allocate(queue.Slots * slotSize); err == nil {
		err = stream.Zero(s.faults, queue.Slots*slotSize)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.plan.allocate, s.plan.answer = s.reserve, s.kit.answer.Address
	return s, nil
}

// Close releases the stream and its memory.
func (b *Backend) Close() (err error) {
	if b.faults != 0 {
		err = b.Free(b.faults)
	}
	defer b.gpu.kits.put(b.kit)
	return cmp.Or(err, b.Wait(), b.Stream.Close()) // The pool counts memory as free only after a wait.
}

func (b *Backend) String() string {
	return fmt.Sprintf("cuda:%d (%s, sm_%d, %v)", b.gpu.ordinal, b.gpu.Name, b.gpu.Architecture, b.gpu.compiler)
}

// Lost returns the error that ruined the GPU's context, if one has.
func (b *Backend) Lost() error { return b.gpu.Ruin() }

// OnHost is false.
func (b *Backend) OnHost() bool { return false }

// Wait returns once the stream's work has ended.
func (b *Backend) Wait() error { return b.Stream.Wait() }

// Mark moves a mark to the end of the stream's work.
func (b *Backend) Mark(mark int) error { return b.Stream.Record(b.kit.marks[mark]) }

// Follow makes later work wait for another stream's mark.
func (b *Backend) Follow(other queue.Backend, mark int) error {
	return b.Stream.Follow(other.(*Backend).kit.marks[mark])
}

// WaitFor returns once the work before a mark has ended.
func (b *Backend) WaitFor(mark int) error { return b.gpu.WaitFor(b.kit.marks[mark]) }

// ReadAnswer copies what the last plan wrote to its answer address. Its work must have ended.
func (b *Backend) ReadAnswer(to []byte) { copy(to, b.kit.answer.Bytes) }

// Run queues the launches that build plans, for a call that reports its faults in slot. It loads all their
// kernels first, so that a refusal changes no data.
func (b *Backend) Run(slot int, build func(*Plan)) (effect queue.Effect, err error) {
	p := &b.plan
	defer func() {
		if len(p.scratch) > 0 {
			for _, address := range p.scratch {
				err = cmp.Or(err, b.Free(address))
			}
			b.account.Refund(b.charged)
			b.charged = 0
		}
	}()
	if err := b.gpu.prepare(p, &b.Force, b.slotAddress(slot), build); err != nil {
		return queue.Untouched, err
	}
	err = b.gpu.withChargedStack(b.account, p.stack(), func() error {
		for _, l := range p.launches {
			if err := b.Stream.Launch(l.kernel.handle, l.grid, l.parameter); err != nil {
				return err
			}
			effect = queue.Written
		}
		return nil
	})
	if err != nil {
		return effect, err
	}
	if p.canFault && effect == queue.Written {
		return queue.InDoubt, nil
	}
	return queue.Written, nil
}

// prepare builds a plan and loads its kernels.
func (g *gpu) prepare(p *Plan, forced *force.Paths, faults uint64, build func(*Plan)) error {
	p.reset(g.targetFor(forced.Architecture), *forced, faults)
	build(p)
	clear(p.streams.leaves[:cap(p.streams.leaves)]) // They would keep forgotten vectors from being collected.
	if p.err != nil {
		return p.err
	}
	return g.load(p)
}
