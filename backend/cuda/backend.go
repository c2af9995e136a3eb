// Package cuda is the runtime for NVIDIA GPUs: streams, memory, transfers and graphs. It takes the launches that package
// plan makes of a call, compiles each kernel once in a process, and queues the launches on a CUDA stream.
//
// A kernel that finds a fault, such as a division by zero in an operator, writes it to its call's fault slot in GPU
// memory. The first to do so also writes a copy in pinned memory, which the host reads when it next synchronizes the stream.
//
// It is not for direct use: see packages device and algo.
package cuda

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/queue"
)

// Backend is one stream on a GPU. It implements [queue.Backend], which describes its methods.
type Backend struct {
	Stream *driver.Stream
	Force  force.Paths

	gpu            *gpu
	account        *memory.Account
	resources      *streamResources
	faults         uint64 // The address of the first fault slot.
	ownScratch     uint64 // It lies in the same allocation as the slots.
	ownScratchSize int

	// These serve one call after another, so that a warm call allocates nothing.
	plan           loadedPlan
	scratch        []uint64 // The addresses that the current call has allocated from the pool.
	scratchSize    int
	ownScratchUsed int
}

// Open opens a stream on a GPU, with an account of its own.
func Open(ordinal int, forced force.Paths) (*Backend, error) {
	gpu, err := openGPU(ordinal)
	if err != nil {
		return nil, err
	}
	model := &Backend{Force: forced, gpu: gpu, account: new(memory.Account)}
	return model.sibling(firstOwnScratchSize, gpu.NewStream)
}

// Fork opens another stream.
func (b *Backend) Fork() (queue.Backend, error) {
	return b.sibling(otherOwnScratchSize, b.gpu.NewStream)
}

// Wrap is Fork onto another library's stream.
func (b *Backend) Wrap(handle uintptr) (queue.Backend, error) {
	return b.sibling(otherOwnScratchSize, func() (*driver.Stream, error) { return b.gpu.WrapStream(handle) })
}

// sibling returns a backend with b's GPU, account and settings, on the stream that open returns.
func (b *Backend) sibling(ownScratchSize int, open func() (*driver.Stream, error)) (*Backend, error) {
	stream, err := open()
	if err != nil {
		return nil, err
	}
	resources, err := b.gpu.idleResources.take(b.gpu.newStreamResources)
	if err != nil {
		return nil, errors.Join(err, stream.Close())
	}
	s := &Backend{Stream: stream, Force: b.Force, gpu: b.gpu, account: b.account, resources: resources, ownScratchSize: ownScratchSize}
	s.plan.Plan = plan.New(resources.answer.Address, plan.Allocator{Allocate: s.allocateScratch, Undo: s.freeScratch})
	if err := s.allocateOwnMemory(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close releases the stream and its memory. It takes every step even if one fails, and returns the first error.
func (b *Backend) Close() error {
	defer b.gpu.idleResources.put(b.resources)
	var freeErr error
	if b.faults != 0 {
		freeErr = b.Free(b.faults)
	}
	syncErr := b.Synchronize() // The pool counts memory as free only after this.
	closeErr := b.Stream.Close()
	return cmp.Or(freeErr, syncErr, closeErr)
}

func (b *Backend) String() string {
	return fmt.Sprintf("cuda:%d (%s, sm_%d, %v)", b.gpu.ordinal, b.gpu.Name, b.gpu.Architecture, b.gpu.compiler)
}

// Device describes the GPU.
func (b *Backend) Device() driver.Device { return b.gpu.found }

// Target returns what plans are made for.
func (b *Backend) Target() plan.Target { return b.gpu.targetFor(b.Force.Architecture) }

// Lost returns the fatal error of the GPU's context, if it has had one.
func (b *Backend) Lost() error { return b.gpu.FatalError() }

// OnHost is false.
func (b *Backend) OnHost() bool { return false }

// Synchronize returns once the stream's work has ended.
func (b *Backend) Synchronize() error { return b.Stream.Synchronize() }

// RecordEvent records one of the stream's events.
func (b *Backend) RecordEvent(event int) error {
	return b.Stream.RecordEvent(b.resources.events[event])
}

// WaitEvent makes later work wait for another stream's event.
func (b *Backend) WaitEvent(of queue.Backend, event int) error {
	return b.Stream.WaitEvent(of.(*Backend).resources.events[event])
}

// SynchronizeEvent returns once the work before one of the stream's events has ended.
func (b *Backend) SynchronizeEvent(event int) error {
	return b.gpu.SynchronizeEvent(b.resources.events[event])
}

// ReadAnswer copies what the last plan wrote to its answer address. Its work must have ended.
func (b *Backend) ReadAnswer(to []byte) { copy(to, b.resources.answer.Bytes) }

// Run queues the launches that build plans, for a call that reports its faults in slot. It loads all their
// kernels first, so that a refusal changes no data.
func (b *Backend) Run(slot int, build func(*plan.Plan)) (effect queue.Effect, err error) {
	defer func() {
		freeErr := b.freeScratch()
		err = cmp.Or(err, freeErr)
	}()
	p := &b.plan
	if err := b.gpu.prepare(p, &b.Force, b.slotAddress(slot), build); err != nil {
		return queue.Untouched, err
	}
	err = b.gpu.withChargedStack(b.account, p.stack(), func() error {
		for i, l := range p.Launches() {
			if err := b.Stream.Launch(p.kernels[i].handle, l.Grid, l.Parameter); err != nil {
				return err
			}
			effect = queue.Written
		}
		return nil
	})
	if err != nil {
		if effect == queue.Written { // It is not known which trees are clean.
			p.Trees = nil
		}
		return effect, err
	}
	p.Launched()
	if p.CanFault() && effect == queue.Written {
		return queue.MayFault, nil
	}
	return queue.Written, nil
}
