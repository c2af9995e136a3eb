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

// admitToSort reports whether n elements can be sorted or merged, and otherwise fails the plan.
func (p *Plan) admitToSort(n int) bool {
	p.canFault = true // Any comparator may be no strict weak order.
	if n > maxSortLength {
		p.fail(fmt.Errorf("%w: %d elements in a sort or merge, and a GPU takes %d", errs.TooLarge, n, maxSortLength))
	}
	return n <= maxSortLength
}

// tiler launches the kernels that are built on merge_tile.cuh.
type tiler struct {
	*Plan
	less    comparator
	in, out *ranges.Node // The next launch's.
	chained *ranges.Node // If set, it follows `in`.
	backing uint64       // For virtual tiles.
	wave    int          // How many tiles that holds.
}

// addInput adds the members that every such kernel has: in, less and faults.
func (t *tiler) addInput(l *Launch) {
	if t.chained == nil {
		l.nest(t.in, reading, nil)
	} else {
		l.open(chainedTemplate)
		l.nest(t.in, reading, nil)
		l.nest(t.chained, reading, nil)
		l.words(t.in.Len(), t.in.Len()+t.chained.Len())
		l.close()
	}
	l.comparator(t.less)
	l.address(t.faults)
}

// addTiles starts a launch of a TileKernel, from a tile on. The caller adds the kernel's own members.
func (t *tiler) addTiles(kind kernelKind, shape tileShape, first int) *Launch {
	l := t.add(kind)
	l.nest(t.out, writing, nil)
	t.addInput(l)
	l.open(tileShapeTemplate)
	l.constants(int(shape.engine), shape.threads, shape.items, oneIf(shape.virtual))
	l.close()
	l.words(first)
	l.address(t.backing)
	return l
}

// launchTiles adds a TileKernel, in waves if its tiles are virtual. rest adds the kernel's own members.
func (t *tiler) launchTiles(kind kernelKind, shape tileShape, tiles int, rest func(*Launch)) {
	wave, sharedBytes := max(1, tiles), shape.bytes(t.in.Size())
	if shape.virtual {
		wave, sharedBytes = t.wave, 0
	}
	for first := 0; first < max(1, tiles) && t.err == nil; first += wave { // Even no tiles check the operators.
		l := t.addTiles(kind, shape, first)
		rest(l)
		l.finish(min(wave, tiles-first), block{threads: shape.threads, resident: shape.resident, sharedBytes: sharedBytes})
	}
}

// reserveVirtualTiles makes room for those of the shapes that are virtual, in a call on n elements.
func (t *tiler) reserveVirtualTiles(n int, shapes ...tileShape) {
	size, tileBytes := t.in.Size(), 0
	for _, shape := range shapes {
		if shape.virtual {
			tileBytes = max(tileBytes, shape.bytes(size))
		}
	}
	if tileBytes > 0 {
		t.wave = min(max(1, n/virtualTileShare*size/tileBytes), maxVirtualTilesPerMultiprocessor*t.target.Multiprocessors)
		t.backing = t.reserve(t.wave * tileBytes)
	}
}

// relay says where the passes of a sort write. They alternate between two ranges, and the last ends in dst.
type relay struct {
	dst   *ranges.Node
	sides [2]*ranges.Node
}

// newRelay makes dst one of the two sides if it can be read back. newSpare returns scratch like it.
func newRelay(dst *ranges.Node, passes int, newSpare func() *ranges.Node) relay {
	r := relay{dst, [2]*ranges.Node{dst, dst}}
	if passes > 0 {
		r.sides[1] = newSpare()
	}
	if passes > 1 && !keepsWhatIsWritten(dst) {
		r.sides[0] = newSpare()
	}
	return r
}

// before returns where the elements lie when so many passes are left.
func (r relay) before(passes int) *ranges.Node {
	if passes == 0 {
		return r.dst
	}
	return r.sides[passes%2]
}
