package plan

import (
	"math"
	"math/bits"
)

const (
	groupThreads = 256

	minGroupLength = 8       // Shorter groups would save too little of a whole sort.
	maxGroupLength = 1 << 13 // Longer ones would leave too few to occupy the GPU evenly.

	minShortlistShrink = 6 // A round that keeps more of a tile saves too few merge passes.
)

type topKTuning struct {
	groupLength int // A power of two, or 0 for no groups.
	team        int // The threads that search one group.
}

// tuneTopK balances the two sorts, of n / groupLength minima and of k * groupLength candidates.
func (p *Plan) tuneTopK(n, k, size int) topKTuning {
	length := min(1<<(bits.Len(uint(n/k))/2), maxGroupLength)
	for uint64(n/length) > math.MaxUint32 { // Groups are numbered in 32 bits.
		length *= 2
	}
	// Up to this size it takes fewer launches to do without groups. A large k needs more groups, and sorting those
	// takes more launches.
	shortBytes := 4 << 20
	if k > 1<<10 {
		shortBytes *= 2
	}
	if length < minGroupLength || n/length < k || max(n, p.force.TuneAsForLength) <= shortBytes/max(4, size) {
		return topKTuning{}
	}
	switch {
	case isWide(size) || length*size < 64:
		return topKTuning{length, 1}
	case length*size < 1024 || length < 32:
		return topKTuning{length, 4}
	}
	return topKTuning{length, 32}
}
