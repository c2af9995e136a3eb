package plan

const (
	overlapScratchBytes = 16 << 20 // A copy between overlapping ranges takes this much, which stays in the L2 cache.

	uploadBytes, uploadThreads = 4080, 128 // With Upload's other two members, this is the largest parameter in CUDA 12.0.
)
