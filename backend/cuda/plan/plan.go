// Package plan turns a call of an algorithm into a list of kernel launches. It needs no GPU. docs/kernels.md describes
// the kernels, and how a launch names and checks their arguments.
//
// A plan is the launches that make up one call. A launch is one kernel with its arguments, which are the members of the
// kernel's C++ class. A tile is the elements that one block works on, and a shape is the threads, items and other
// constants for which a kernel is compiled. A load method is how a kernel brings its input from global memory.
// Scratch is device memory that lasts for one call. A call's answer is the value that it returns to the host. A leaf of
// a range is a node that is stored in memory, and is not computed from other ranges.
//
// Each family of algorithms has a file that plans its launches. Every choice that affects only speed is in a tuning
// file beside that.
//
// It is not for direct use: see packages device and algo.
package plan

import (
	"cmp"
	"errors"
	"reflect"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/nvrtc"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Plan is the launches that make up one call. Building it touches no GPU, except to allocate scratch. It keeps the
// first error, so the code that builds it need not check for one at each step.
type Plan struct {
	Trees *Trees // Those of the stream that the plan is launched on, or nil.

	target              Target
	force               force.Paths
	faults              uint64 // The address of the call's fault slot.
	answer              uint64 // The address of the host memory for the call's answer.
	scratch             Allocator
	frugal              bool // Whether it takes no scratch that only makes a call faster.
	tookOptionalScratch bool
	shared              *sharedScratch // Nil, except inside sharing.
	guard               guard
	supposed            *supposition // Nil, except in AtEveryLength.

	launches  []*Launch
	treeBytes int // How much of the Trees it uses.
	canFault  bool
	err       error
	leaves    vectorizedLeaves // Those of the Transform that is being built. It is kept here so that it is allocated once.
}

// Allocator provides scratch.
type Allocator struct {
	Allocate func(size int) (uint64, error)
	Undo     func() error // Takes back all that the current call has allocated. It may be nil if Allocate never fails.
}

// New returns an empty plan, which can be built any number of times. Kernels write a call's answer at the given address.
func New(answer uint64, scratch Allocator) *Plan { return &Plan{answer: answer, scratch: scratch} }

// Build replaces the plan by what build adds to it, for a call that reports its faults at the given address. If the fastest
// plan lacks memory, it makes a frugal one.
func (p *Plan) Build(target Target, forced *force.Paths, faults uint64, build func(*Plan)) error {
	p.target = target
	p.force = *forced
	p.faults = faults
	p.rebuild(false, build)
	if p.tookOptionalScratch && errors.Is(p.err, errs.OutOfMemory) {
		if err := p.scratch.Undo(); err != nil {
			return err
		}
		p.rebuild(true, build)
	}
	return p.err
}

func (p *Plan) rebuild(frugal bool, build func(*Plan)) {
	p.launches = p.launches[:0]
	p.frugal, p.tookOptionalScratch, p.canFault = frugal, false, false
	p.treeBytes = 0
	p.err = nil
	build(p)
	clear(p.leaves.nodes[:cap(p.leaves.nodes)]) // They would keep unreachable vectors from being collected.
}

// Check returns the error that build would meet on a typical GPU, an H100.
func Check(build func(*Plan)) error {
	h100 := Target{Target: nvrtc.Target{Architecture: 90}, Multiprocessors: 132, ResidentThreads: 2048, SharedLimit: 227 << 10}
	return withoutMemory().Build(h100, &force.Paths{}, placeholderAddress, build)
}

// placeholderAddress stands for all the memory of a plan that is not launched. Any aligned address would do.
const placeholderAddress = 1 << 20

func withoutMemory() *Plan {
	return New(placeholderAddress, Allocator{Allocate: func(int) (uint64, error) { return placeholderAddress, nil }})
}

// Launches returns the plan's launches, in order. They are valid until the next Build.
func (p *Plan) Launches() []*Launch { return p.launches }

// CanFault reports whether any of the launches may report a fault.
func (p *Plan) CanFault() bool { return p.canFault }

func (p *Plan) fail(err error) { p.err = cmp.Or(p.err, err) }

// Answer returns the range of one element that is the call's answer.
func (p *Plan) Answer(element reflect.Type) *ranges.Node { return array(element, 1, p.answer) }

// AnswerInto calls build, whose answer goes to the one element of dst and not to the host.
func (p *Plan) AnswerInto(dst *ranges.Node, build func(*Plan)) {
	answer := dst
	if !dst.Contiguous() {
		answer = p.plainScratch(dst.Element, 1)
	}
	toHost := p.answer
	p.answer = answer.Region.Address()
	build(p)
	p.answer = toHost
	if answer != dst {
		p.Transform(dst, nil, answer)
	}
}

func divideUp(a, b int) int { return a/b + min(a%b, 1) }

// roundUp rounds n up to a multiple of a power of two.
func roundUp(n, to int) int { return (n + to - 1) &^ (to - 1) }
