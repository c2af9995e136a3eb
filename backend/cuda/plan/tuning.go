package plan

import (
	"cmp"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/nvrtc"
)

// Every choice that affects only speed is in this file, which holds what the families share, or in a tuning_*.go beside
// it. The figures were measured on an H100. internal/force overrules them in tests and benchmarks.

// dependentLaunch lets a kernel start before its predecessor has ended, from sm_90. Every kernel gains from it at every
// length: a sort gains 10% up to 2^20 elements, and 2% at 2^24. Only small grids release their successor early, since
// blocks that start early crowd onto the multiprocessors that are free first, which costs a sort up to 12%.
const dependentLaunch = true

// A kernel has a copy of an inlined operator for each item of a thread, and a sort has hundreds of its comparator. Past
// these numbers of instructions an operator is called instead, which costs it little and keeps compiling to seconds.
const maxInlinedOperator, maxInlinedComparator = 400, 200

const (
	clearThreads = 256

	staticSharedBytes = 6 << 10 // An upper bound on the shared memory that a kernel declares beside its tile.
	usualStaticBytes  = 4 << 10 // The same, for elements that are not wide.
)

// tileShape is TileShape in block/tile.cuh, with the block's `resident`. Other families use only its first three
// fields.
type tileShape struct {
	threads, items, resident int
	loadMethod               force.LoadMethod
	virtual                  bool
}

func tile(threads, items, resident int) tileShape {
	return tileShape{threads: threads, items: items, resident: resident}
}

func (t tileShape) length() int { return t.threads * t.items }

// unlessForced returns the forced tile, if there is one.
func (t tileShape) unlessForced(forced force.Tile) tileShape {
	if forced.Threads > 0 {
		return tile(forced.Threads, forced.Items, forced.Resident)
	}
	return t
}

// loadMethod returns the forced load method, or else the tuned one. If the target lacks that, it returns the newest
// that the target has.
func (p *Plan) loadMethod(tuned force.LoadMethod) force.LoadMethod {
	// Portable PTX for sm_90 may run on sm_120, where its bulk copy would take gigabytes: see block/async_copy.cuh.
	mayRunOnLaterGPUs := p.target.Target == nvrtc.Target{Architecture: 90, Portable: true}
	newest := force.Loads
	switch {
	case p.target.Architecture >= 90 && !mayRunOnLaterGPUs:
		newest = force.BulkCopy
	case p.target.Architecture >= 80:
		newest = force.AsyncCopy
	}
	return min(cmp.Or(p.force.LoadMethod, tuned), newest)
}
