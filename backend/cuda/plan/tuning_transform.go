package plan

import (
	"math/bits"
	"slices"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/ranges"
)

const (
	loadThreads, minStageThreads, stageThreads = 128, 64, 256

	maxGroupBytes    = 32       // Of any leaf, for one thread. Longer groups leave gaps in a warp's accesses.
	maxRounds        = 4        // The most groups for one thread.
	maxStagedSize    = 256      // A larger element is read in place, as the operator may want little of it.
	maxStagedIfRead  = 1 << 10  // The same, if the operator is long enough to read much of it.
	maxGroupAccesses = 3        // An output whose groups take more is staged.
	maxStagedBytes   = 48 << 10 // For one block.
	stagedResident   = 3        // Where shared memory is short, a block takes less, so that this many fit.

	maxUnrolledInstructions = 1000 // For all the copies of a thread's operators.
	maxLookupInstructions   = 40   // An operator with more, if it holds Spans, does more than look its argument up.
)

// mayRepeat reports whether a kernel is quick to compile with so many copies of the launch's operators.
func (l *Launch) mayRepeat(copies int) bool { return copies*l.inlined <= maxUnrolledInstructions }

// makesOwnAccesses reports whether the launch's operators are likely to read a Span near their own index. Those reads
// coalesce only if a warp takes adjacent elements.
func (l *Launch) makesOwnAccesses(sources []*ranges.Node) bool {
	return l.spans > 0 && (l.inlined > maxLookupInstructions || slices.ContainsFunc(sources, hasPositions))
}

func hasPositions(n *ranges.Node) bool {
	return n.Kind == ranges.Positions || slices.ContainsFunc(n.Children, hasPositions)
}

// tuneTransform aims at one 16-byte access to each vectorized leaf by each thread.
func (p *Plan) tuneTransform(l *Launch, leaves *vectorizedLeaves, valueSize int) transformShape {
	if p.force.OneElementAThread {
		return transformShape{loadMethod: force.Loads, threads: 256, items: 1, groups: 256}
	}
	narrowest, widest := valueSize, valueSize
	alignments := chunk // Its lowest set bit becomes the least alignment of any leaf.
	for _, leaf := range leaves.nodes {
		narrowest = min(narrowest, leaf.Size())
		widest = max(widest, leaf.Size())
		alignments |= leaf.Size()
	}
	items := chunk >> bits.TrailingZeros(uint(alignments))
	for items > 1 && (items*widest > maxGroupBytes || leaves.scattered || !l.mayRepeat(items)) {
		items /= 2
	}
	rounds := 1
	for rounds < maxRounds && 2*rounds*items*narrowest <= chunk && rounds*items*widest <= maxGroupBytes &&
		l.mayRepeat(2*rounds*items) {
		rounds *= 2
	}
	// A thread takes so long over a chunk of bytes that one load in flight would leave memory idle.
	if items == chunk && widest == 1 && len(leaves.inputs()) == 1 && l.mayRepeat(2*items) {
		rounds = 2
	}

	threads := loadThreads
	if p.guard.flag != 0 { // If the launch turns out to be idle, its time is that of starting its blocks.
		threads *= 4
	}
	direct := transformShape{loadMethod: force.Loads, threads: threads, items: items, groups: rounds * threads}
	staged := transformShape{loadMethod: p.inputLoadMethod(l, leaves, widest), items: items}
	staged.stagesOutputs = widest <= maxStagedIfRead && slices.ContainsFunc(leaves.nodes[:leaves.outputs], func(leaf *ranges.Node) bool {
		return needsStaging(items * leaf.Size())
	})
	if staged.loadMethod == force.Loads && !staged.stagesOutputs {
		return direct
	}
	for staged.groups = rounds * stageThreads; staged.groups > 0; staged.groups /= 2 {
		staged.threads = min(max(staged.groups, minStageThreads), stageThreads)
		if staged.sharedBytes(leaves) <= min(maxStagedBytes, p.target.sharedEach(stagedResident)) {
			return staged
		}
	}
	return direct
}

// needsStaging reports whether a warp's stores would scatter over too many sectors if each thread stored so many bytes.
func needsStaging(bytes int) bool { return bytes > maxGroupAccesses*alignmentFor(bytes) }

// inputLoadMethod returns how a Transform's inputs arrive, given the size of its widest element.
func (p *Plan) inputLoadMethod(l *Launch, leaves *vectorizedLeaves, widest int) force.LoadMethod {
	mayReadAll := widest <= maxStagedSize || widest <= maxStagedIfRead && l.inlined > maxLookupInstructions
	switch {
	case len(leaves.inputs()) == 0:
		return force.Loads
	// From sm_90, loads of whole groups keep memory as busy as staging does, and start sooner.
	case !mayReadAll || p.target.Architecture >= 90 && widest <= maxGroupBytes:
		return p.loadMethod(force.Loads)
	}
	return p.loadMethod(force.BulkCopy)
}

// transformsSingly reports whether a range is too short to occupy the GPU with several elements a thread.
func (p *Plan) transformsSingly(n int) bool {
	return p.force.LoadMethod == 0 && n <= 1024*p.target.Multiprocessors
}

// tuneFor keeps a warp on adjacent elements, since the operator does its own accesses. Once there are enough elements
// to fill the GPU many times over, each thread takes several in turn, because blocks cannot start as fast as short ones
// end.
func (p *Plan) tuneFor(l *Launch, n, size int) transformShape {
	t := tile(256, 1, 0)
	switch share := n / p.target.Multiprocessors; {
	case size > chunk || share < 4<<10 || !l.mayRepeat(2):
	case share < 16<<10 || !l.mayRepeat(4):
		t = tile(256, 2, 0)
	default:
		t = tile(128, 4, 0)
	}
	t = t.unlessForced(p.force.Tile)
	return transformShape{loadMethod: force.Loads, threads: t.threads, items: 1, groups: t.length()}
}

// tuneForEach gives a block twice as many short elements, which it would otherwise read faster than the next block can start.
func (p *Plan) tuneForEach(l *Launch, n, size int) transformShape {
	shape := p.tuneFor(l, n, size)
	if rounds := shape.groups / shape.threads; size <= 4 && rounds > 1 && l.mayRepeat(2*rounds) {
		shape.groups *= 2
	}
	return shape
}
