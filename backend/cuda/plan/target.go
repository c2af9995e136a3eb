package plan

import "github.com/warpvec/warpvec/internal/nvrtc"

// Target is what a plan needs to know of a GPU.
type Target struct {
	nvrtc.Target
	Multiprocessors int
	ResidentThreads int // The most on one multiprocessor.
	SharedLimit     int // The most bytes of shared memory for one block.

	HasLongParameters bool // Whether a kernel's parameter may exceed 4 KiB, as from CUDA 12.1.
}

// resident returns how many of the wanted blocks a multiprocessor has threads for.
func (t Target) resident(wanted, threads int) int { return min(wanted, t.ResidentThreads/threads) }

// sharedEach returns the bytes of shared memory that a block may take if so many are to be resident.
func (t Target) sharedEach(resident int) int {
	// From sm_80 the driver reserves this for each block. SharedLimit already leaves out the first block's.
	const reserved = 1 << 10
	return (t.SharedLimit+reserved)/resident - reserved
}
