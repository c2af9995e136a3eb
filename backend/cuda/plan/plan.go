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
	"reflect"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/nvrtc"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Plan is the launches that make up one call. Building it touches no GPU, except to allocate scratch. It keeps the
// first error, so the code that builds it need not check for one at each step.
type Plan struct {
	target   Target
	force    force.Paths
	faults   uint64 // The address of the call's fault slot.
	answer   uint64 // The address of the host memory for the call's answer.
	allocate func(size int) (uint64, error)
	supposed *supposition // Nil, except in AtEveryLength.

	launches []*Launch
	canFault bool
	err      error
	leaves   vectorizedLeaves // Those of the Transform that is being built. It is kept here so that it is allocated once.
}

// New returns an empty plan, which can be built any number of times. Kernels write a call's answer at the given
// address, and allocate provides scratch.
func New(answer uint64, allocate func(size int) (uint64, error)) *Plan {
	return &Plan{answer: answer, allocate: allocate}
}

// Build replaces the plan by what build adds to it, for a call that reports its faults at the given address.
func (p *Plan) Build(target Target, forced *force.Paths, faults uint64, build func(*Plan)) error {
	p.target = target
	p.force = *forced
	p.faults = faults
	p.launches = p.launches[:0]
	p.canFault = false
	p.err = nil
	build(p)
	clear(p.leaves.nodes[:cap(p.leaves.nodes)]) // They would keep unreachable vectors from being collected.
	return p.err
}

// Check returns the error that build would meet on a typical GPU, an H100.
func Check(build func(*Plan)) error {
	h100 := Target{Target: nvrtc.Target{Architecture: 90}, Multiprocessors: 132, ResidentThreads: 2048, SharedLimit: 227 << 10}
	return withoutMemory().Build(h100, &force.Paths{}, placeholderAddress, build)
}

// placeholderAddress stands for all the memory of a plan that is not launched. Any aligned address would do.
const placeholderAddress = 1 << 20

func withoutMemory() *Plan {
	return New(placeholderAddress, func(int) (uint64, error) { return placeholderAddress, nil })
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
