package plan

const (
	overlapScratchBytes = 16 << 20 // A copy between overlapping ranges takes this much, which stays in the L2 cache.

	// With Upload's other two members, the short one is the largest parameter in CUDA 12.0.
	shortUploadBytes, longUploadBytes, uploadThreads = 4080, 16 << 10, 128
)
