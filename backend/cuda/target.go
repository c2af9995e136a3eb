package cuda

import (
	"slices"

	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/internal/nvrtc"
)

// nearestTarget asks for machine code if the compiler knows the architecture. Otherwise it asks for PTX for the latest
// earlier one that it knows, which the driver then compiles.
func nearestTarget(known []int, architecture int) nvrtc.Target {
	i, found := slices.BinarySearch(known, architecture)
	if found || i == 0 {
		return nvrtc.Target{Architecture: architecture}
	}
	return nvrtc.Target{Architecture: known[i-1], Portable: true}
}

// targetFor returns the GPU's own target, unless a test has asked for the code of an older architecture.
func (g *gpu) targetFor(architecture int) plan.Target {
	if architecture == 0 || architecture >= g.Architecture {
		return g.native
	}
	const residentThreads, sharedLimit = 1024, 64 << 10 // Turing's, which are the least.
	return plan.Target{
		Target:          nvrtc.Target{Architecture: architecture, Portable: true},
		Multiprocessors: g.Multiprocessors, ResidentThreads: residentThreads, SharedLimit: sharedLimit,
	}
}
