package cuda

import (
	"cmp"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/nvrtc"
)

// Plan is the launches that make up one call. Building it touches no GPU, but for allocate. Errors stick, so
// that the builders read straight through.
type Plan struct {
	target   target
	force    force.Paths
	faults   uint64 // The address of the call's slot.
	answer   uint64 // Where a call that waits puts what it returns: host memory, for one element.
	allocate func(size int) (uint64, error)

	launches []*launch
	scratch  []uint64 // To free after the launches.
	canFault bool
	err      error
	streams  streams // Room for a launch that has some.
}

func (p *Plan) reset(target target, forced force.Paths, faults uint64) {
	p.target, p.faults = target, faults
	p.force = forced
	p.launches, p.scratch, p.canFault, p.err = p.launches[:0], p.scratch[:0], false, nil
}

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
	p.scratch = append(p.scratch, address)
	return address
}

// stack returns the most stack that any of the loaded kernels needs.
func (p *Plan) stack() (most int) {
	for _, l := range p.launches {
		most = max(most, l.kernel.stack)
	}
	return most
}

// engine returns the forced or else the tuned engine or, if the target lacks that, the newest that it has.
func (p *Plan) engine(tuned force.Engine) force.Engine {
	newest := force.Loads
	switch {
	case p.target.Architecture >= 90 && p.target.Target != nvrtc.Target{Architecture: 90, Portable: true}:
		// That PTX may run on sm_120, where its bulk copy would take gigabytes: see async_copy.cuh.
		newest = force.BulkCopy
	case p.target.Architecture >= 80:
		newest = force.AsyncCopy
	}
	return min(cmp.Or(p.force.Engine, tuned), newest)
}

func divideUp(a, b int) int { return a/b + min(a%b, 1) }

// roundUp takes a power of two.
func roundUp(n, to int) int { return (n + to - 1) &^ (to - 1) }
