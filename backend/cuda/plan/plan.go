// Package plan turns a call of an algorithm into a list of kernel launches, and tunes them. It needs no GPU.
//
// It is not for direct use: see packages device and algo.
package plan

import (
	"cmp"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/nvrtc"
)

// Plan is the launches that make up one call. Building it touches no GPU, but for allocate. Errors stick, so
// that the builders read straight through.
type Plan struct {
	target   Target
	force    force.Paths
	faults   uint64 // The address of the call's slot.
	answer   uint64 // Where a call that waits puts what it returns: host memory, for one element.
	allocate func(size int) (uint64, error)

	launches []*Launch
	canFault bool
	err      error
	streams  streams // Room for a launch that has some.
}

// New returns an empty plan, which can be built any number of times.
func New(answer uint64, allocate func(size int) (uint64, error)) *Plan {
	return &Plan{answer: answer, allocate: allocate}
}

// Build replaces the plan by what build adds to it, for a call that reports its faults at the given address.
func (p *Plan) Build(target Target, forced *force.Paths, faults uint64, build func(*Plan)) error {
	p.target, p.force, p.faults = target, *forced, faults
	p.launches, p.canFault, p.err = p.launches[:0], false, nil
	build(p)
	clear(p.streams.leaves[:cap(p.streams.leaves)]) // They would keep forgotten vectors from being collected.
	return p.err
}

// Launches returns the plan's launches, in order. They are valid until the next Build.
func (p *Plan) Launches() []*Launch { return p.launches }

// CanFault reports whether any of the launches may report a fault.
func (p *Plan) CanFault() bool { return p.canFault }

func (p *Plan) fail(err error) { p.err = cmp.Or(p.err, err) }

// reserve returns scratch memory that lasts for the call.
func (p *Plan) reserve(size int) uint64 {
	if p.err != nil || size == 0 {
		return 0
	}
	address, err := p.allocate(size)
	if err != nil {
		p.fail(err)
		return 0
	}
	return address
}

// engine returns the forced or else the tuned engine or, if the target lacks that, the newest that it has.
func (p *Plan) engine(tuned force.LoadMethod) force.LoadMethod {
	newest := force.Loads
	switch {
	case p.target.Architecture >= 90 && p.target.Target != nvrtc.Target{Architecture: 90, Portable: true}:
		// That PTX may run on sm_120, where its bulk copy would take gigabytes: see async_copy.cuh.
		newest = force.BulkCopy
	case p.target.Architecture >= 80:
		newest = force.AsyncCopy
	}
	return min(cmp.Or(p.force.LoadMethod, tuned), newest)
}

func divideUp(a, b int) int { return a/b + min(a%b, 1) }

// roundUp takes a power of two.
func roundUp(n, to int) int { return (n + to - 1) &^ (to - 1) }
