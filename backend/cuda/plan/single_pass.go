package plan

import "math"

var passShapeTemplate = template("SinglePassShape")

// lookBack holds the addresses of the two trees through which a tile learns of the earlier ones: see
// grid/look_back.cuh.
type lookBack struct {
	countTree, sumTree uint64
	stale              *Trees // If it is set, the kernel is to clear the stale ones.
}

// Trees is room that a stream keeps for the trees of short calls, which spares those a launch to clear them. There are two
// halves. A call uses the clean one, and meanwhile clears what the call before it left in the other.
type Trees struct {
	Clean, Stale uint64
	staleBytes   int
}

// TreeRoom is the size of each half.
const TreeRoom = 32 << 10

// Launched notes that all the plan's launches have been queued.
func (p *Plan) Launched() {
	if t := p.Trees; p.treeBytes > 0 {
		*t = Trees{Clean: t.Stale, Stale: t.Clean, staleBytes: p.treeBytes}
	}
}

// lookBack provides zeroed trees for a single-pass kernel: for so many kinds of count, and for sums of the given size. Either
// number may be 0.
func (p *Plan) lookBack(tiles, counts, sumSize int) lookBack {
	return p.placeTrees(tiles, counts, sumSize, p.Trees)
}

// placeTrees is lookBack with the stream's own trees, which may be nil.
func (p *Plan) placeTrees(tiles, counts, sumSize int, own *Trees) lookBack {
	if tiles <= 1 || tiles > math.MaxInt32 { // One tile needs no tree, and a launch refuses too many.
		return lookBack{}
	}
	countBytes := countTreeBytes(tiles, counts)
	bytes := countBytes + sumTreeBytes(tiles, sumSize)
	if own != nil && p.treeBytes == 0 && bytes <= TreeRoom {
		p.treeBytes = bytes
		return lookBack{own.Clean, own.Clean + uint64(countBytes), own}
	}
	address := p.zeroed(bytes)
	return lookBack{address, address + uint64(countBytes), nil}
}

// finishPass completes a single-pass kernel, whose last template argument is a SinglePassShape and whose last member is
// a SinglePass.
func (l *Launch) finishPass(shape passShape, tiles, n int, back lookBack) {
	l.open(passShapeTemplate)
	l.constants(int(shape.loadMethod), shape.threads, shape.items, len(shape.prefetched))
	l.close()

	l.enter("pass")
	l.faults()
	l.index("n", n)
	l.pointer("count_tree.words", back.countTree)
	l.pointer("sum_tree.words", back.sumTree)
	var stale Trees
	if back.stale != nil {
		stale = *back.stale
	}
	l.pointer("stale", stale.Stale)
	l.index("stale_chunks", divideUp(stale.staleBytes, chunk))
	l.index("distance", shape.prefetchDistance)
	for i, leaf := range shape.prefetched {
		l.prefetchedLeaf(i, leaf.Region.Address(), leaf.Size(), leaf.Len())
	}
	if len(shape.prefetched) == 0 { // C++ has no empty arrays.
		l.prefetchedLeaf(0, 0, 0, 0)
	}
	l.leave()
	l.finish(tiles, shape.block)
}

func (l *Launch) prefetchedLeaf(i int, address uint64, elementSize, length int) {
	l.enterAt("leaf", i)
	l.pointer("memory", address)
	l.index("element_size", elementSize)
	l.index("length", length)
	l.leave()
}
