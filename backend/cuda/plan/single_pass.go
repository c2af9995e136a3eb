package plan

import "math"

var passShapeTemplate = template("SinglePassShape")

// lookBack holds the addresses of the two trees through which a tile learns of the earlier ones: see
// grid/look_back.cuh.
type lookBack struct{ countTree, sumTree uint64 }

// lookBack plans zeroed trees for so many kinds of count, and for sums of the given size. Either number may be 0.
func (p *Plan) lookBack(tiles, counts, sumSize int) lookBack {
	if tiles <= 1 || tiles > math.MaxInt32 { // One tile needs no tree, and a launch refuses too many.
		return lookBack{}
	}
	countBytes := countTreeBytes(tiles, counts)
	address := p.zeroed(countBytes + sumTreeBytes(tiles, sumSize))
	return lookBack{address, address + uint64(countBytes)}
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
