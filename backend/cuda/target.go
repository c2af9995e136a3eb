package cuda

import (
	"slices"

	"github.com/warpvec/warpvec/internal/nvrtc"
)

// target is what a plan needs to know of a GPU.
type target struct {
	nvrtc.Target
	multiprocessors int
	residentThreads int // The most on one multiprocessor.
	sharedLimit     int // Bytes for one block.
}

// resident returns how many of the wanted blocks a multiprocessor has threads for.
func (t target) resident(wanted, threads int) int { return min(wanted, t.residentThreads/threads) }

// sharedEach returns the bytes of shared memory that a block may take if so many are to be resident.
func (t target) sharedEach(resident int) int {
	const reserved = 1 << 10 // For each block, from sm_80. The limit is without the first block's.
	return (t.sharedLimit+reserved)/resident - reserved
}

// nearestTarget asks for a cubin if the compiler knows the architecture, and else for PTX for the one before.
func nearestTarget(known []int, architecture int) nvrtc.Target {
	i, found := slices.BinarySearch(known, architecture)
	if found || i == 0 {
		return nvrtc.Target{Architecture: architecture}
	}
	return nvrtc.Target{Architecture: known[i-1], Portable: true}
}

// targetFor returns the GPU's own target or, if architecture is not 0, a stand-in for that older GPU.
func (g *gpu) targetFor(architecture int) target {
	if architecture == 0 || architecture >= g.Architecture {
		return g.native
	}
	const residentThreads, sharedLimit = 1024, 64 << 10 // Turing's, which are the least.
	return target{nvrtc.Target{Architecture: architecture, Portable: true}, g.Multiprocessors, residentThreads, sharedLimit}
}
