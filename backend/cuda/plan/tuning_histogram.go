package plan

import "math"

const (
	binThreads    = 256 // For kernels that give each bin a thread.
	sampleThreads = 1024

	counterBytes = 48 << 10 // The shared memory that a block takes, unless the bins need more.
	// The most samples for one block, which counts them in 32 bits. A cache of the frequent bins lasts for one share,
	// so its shares are short enough for it to follow them as they change along the range.
	maxShare, maxCachedShare = 1 << 30, 1 << 17
)

type histogramTuning struct {
	block
	counted    counted
	share      int // The samples that each block reads.
	copies     int // How many copies each bin's counter has.
	totalBytes int
}

// tuneHistogram gives each multiprocessor one block. That is enough to read at the speed of memory, and leaves the
// fewest counters to add up.
func (p *Plan) tuneHistogram(n, size, bins int) histogramTuning {
	t := histogramTuning{
		block: block{threads: sampleThreads, resident: 1, sharedBytes: counterBytes, releasesEarly: true},
		share: p.evenShare(n, size), copies: 1, totalBytes: 4,
	}
	if uint64(max(n, p.force.TuneAsForLength)) > math.MaxUint32 {
		t.totalBytes = 8
	}
	switch {
	case size == 1:
		t.counted = byteValues
	case bins <= counterBytes/4:
		for t.copies < 32 && 2*t.copies*bins <= min(counterBytes/4, t.share/16) {
			t.copies *= 2
		}
	case bins <= p.target.SharedLimit/4:
		t.sharedBytes = p.target.SharedLimit
	default:
		t.counted = frequentBins
		t.share = min(t.share, maxCachedShare)
	}
	return t
}

// evenShare divides n elements among the multiprocessors, in whole chunks for each of sampleThreads.
func (p *Plan) evenShare(n, size int) int {
	return min(roundUp(divideUp(max(1, n), p.target.Multiprocessors), sampleThreads*chunk/size), maxShare)
}
