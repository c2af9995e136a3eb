package plan

import (
	"math"
	"math/bits"

	"github.com/warpvec/warpvec/internal/translate"
)

const (
	groupThreads = 256

	minGroupLength = 8       // Shorter groups would save too little of a whole sort.
	maxGroupLength = 1 << 13 // Longer ones would leave too few to occupy the GPU evenly.

	minShortlistShrink = 6 // A round that keeps more of a tile saves too few merge passes.

	maxUnselected = 1 << 14 // Up to this length, a radix select would add more launches than it saves.
)

type topKTuning struct {
	groupLength int // A power of two, or 0 for no groups.
	team        int // The threads that search one group.
}

// tuneTopK balances the two sorts, of n / groupLength minima and of k * groupLength candidates.
func (p *Plan) tuneTopK(n, k, size int, keys *translate.Keys) topKTuning {
	length := min(1<<(bits.Len(uint(n/k))/2), maxGroupLength)
	for uint64(n/length) > math.MaxUint32 { // Groups are numbered in 32 bits.
		length *= 2
	}
	// Up to this size it takes fewer launches to do without groups. A large k needs more groups, and sorting those
	// takes more launches.
	shortBytes := 4 << 20
	if keys != nil && p.force.SortByKeys.Or(true) { // A radix select reads its input from the cache.
		shortBytes *= 4
	} else if k > 1<<10 {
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

// selectsByKeys reports whether a radix select should find the first k of n elements.
func (p *Plan) selectsByKeys(n, k int, keys *translate.Keys) bool {
	return keys != nil && n <= math.MaxInt32 && p.force.SortByKeys.Or(n > maxUnselected && k <= n/2)
}

// selectShare returns how many of n keys each block of a radix select reads.
func (p *Plan) selectShare(n int) int {
	blocks := p.target.Multiprocessors
	if n > 1<<22 {
		blocks *= 2
	}
	return roundUp(divideUp(n, min(blocks, selectThreads)), selectThreads) // In TakeLeast, a thread waits for each earlier block.
}
