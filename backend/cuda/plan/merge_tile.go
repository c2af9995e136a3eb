package plan

import (
	"fmt"
	"math"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	chainedTemplate   = template("Chained")
	tileShapeTemplate = template("TileShape")
)

// maxSortLength keeps the sizes in bytes of a sort or a merge from overflowing.
const maxSortLength = min(1<<40, math.MaxInt)

// admitToSort reports whether n elements can be sorted or merged. If not, it fails the plan.
func (p *Plan) admitToSort(n int) bool {
	p.canFault = true // Any comparator may be no strict weak order.
	if n > maxSortLength {
		p.fail(fmt.Errorf("%w: %d elements in a sort or merge, and a GPU takes %d", errs.TooLarge, n, maxSortLength))
	}
	return n <= maxSortLength
}

// mergeCapacity returns the most elements that a MergeTree can merge from fanIn runs. Each node of its lowest level may
// leave one thread's items unused.
func (t tileShape) mergeCapacity(fanIn int) int { return (t.threads - fanIn/2) * t.items }

// tileLauncher adds the launches of kernels that are built on block/merge_tile.cuh.
type tileLauncher struct {
	*Plan
	less    comparator
	in, out *ranges.Node // The ranges that the next launch reads and writes.
	chained *ranges.Node // If set, this follows `in` to make one Chained range.
	backing uint64       // The scratch that holds virtual tiles.
	wave    int          // How many tiles backing holds.
}

// addInput adds the members that every such kernel has: in, less and faults.
func (t *tileLauncher) addInput(l *Launch) {
	if t.chained == nil {
		l.input("in", t.in)
	} else {
		l.begin("in", chainedTemplate)
		l.input("first", t.in)
		l.input("second", t.chained)
		l.index("first_length", t.in.Len())
		l.index("length", t.in.Len()+t.chained.Len())
		l.end()
	}
	l.maxInlined = t.less.maxInlined(t.in.Size())
	l.comparator("less", t.less)
	l.faults()
}

// addTiles starts a launch of a TileKernel whose first block takes the given tile. The caller adds the kernel's own
// members.
func (t *tileLauncher) addTiles(kernel kernelTemplate, shape tileShape, first int) *Launch {
	l := t.add(kernel)
	l.output("out", t.out)
	t.addInput(l)
	l.open(tileShapeTemplate)
	l.constants(int(shape.loadMethod), shape.threads, shape.items, oneIf(shape.virtual))
	l.close()
	l.index("wave.first_tile", first)
	l.pointer("wave.backing", t.backing)
	return l
}

// launchTiles adds a TileKernel, in waves if its tiles are virtual. rest adds the kernel's own members.
func (t *tileLauncher) launchTiles(kernel kernelTemplate, shape tileShape, tiles int, rest func(*Launch)) {
	wave := max(1, tiles)
	sharedBytes := shape.bytes(t.in.Size())
	if shape.virtual {
		wave = t.wave
		sharedBytes = 0
	}
	if t.supposed != nil { // All waves have the same kernel.
		tiles = min(tiles, wave)
	}
	// With no tiles a launch is still built, and then dropped, so that its operators are checked.
	for first := 0; first < max(1, tiles) && t.err == nil; first += wave {
		l := t.addTiles(kernel, shape, first)
		rest(l)
		l.finish(min(wave, tiles-first), block{threads: shape.threads, resident: shape.resident, sharedBytes: sharedBytes})
	}
}

// reserveVirtualTiles makes room for those of the shapes that are virtual, in a call on n elements.
func (t *tileLauncher) reserveVirtualTiles(n int, shapes ...tileShape) {
	size := t.in.Size()
	tileBytes := 0
	for _, shape := range shapes {
		if shape.virtual {
			tileBytes = max(tileBytes, shape.bytes(size))
		}
	}
	if tileBytes > 0 {
		t.wave = t.virtualTiles(n, size, tileBytes)
		t.backing = t.reserve(t.wave * tileBytes)
	}
}
