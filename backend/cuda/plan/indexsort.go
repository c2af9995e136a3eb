package plan

import (
	"math"
	"reflect"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

var moveRowsKernel = kernelKind{"move_rows.cuh", template("MoveRows")}

func (p *Plan) sortsByIndex(dst, src *ranges.Node) bool {
	return p.force.SortByIndex.Or(dst.Size() >= minIndexSortSize) &&
		uint64(dst.Len()) <= math.MaxUint32 && sameColumns(dst, src)
}

// sortFunc is what Plan.sort is.
type sortFunc func(dst, src *ranges.Node, less comparator, newSpare func() *ranges.Node)

// sortByIndex sorts the elements' indices, and then gathers the elements into scratch and copies them to dst.
// So a large element moves twice, however long the range is.
func (p *Plan) sortByIndex(dst, src *ranges.Node, less comparator, sort sortFunc) {
	n, indexType := dst.Len(), reflect.TypeFor[uint32]()
	from, gathered, to := columns(src, nil), columns(p.scratchLike(dst), nil), columns(dst, nil)
	order := array(indexType, n, p.reserve(4*n))
	indices := &ranges.Node{Kind: ranges.Positions, Element: indexType, Region: memory.Region{Window: memory.Whole(n)}}

	less.through = src
	if less.Form == ranges.LessOnFirst { // The values need not be read.
		less.through, less.Form = src.Children[0], ranges.Less
	}
	sort(order, indices, less, func() *ranges.Node {
		for _, column := range gathered { // Idle until the indices are sorted.
			if column.Size() >= 4 {
				return array(indexType, n, column.Region.Address())
			}
		}
		return p.scratchLike(order)
	})

	for i := range from {
		p.moveRows(gathered[i], from[i], order.Region.Address())
	}
	for i := range to {
		p.moveRows(to[i], gathered[i], 0)
	}
}

func (p *Plan) moveRows(to, from *ranges.Node, order uint64) {
	size := to.Size()
	l := p.add(moveRowsKernel)
	l.constants(size)
	for _, rows := range []*ranges.Node{to, from} {
		l.address(rows.Region.Address())
		l.words(rows.Region.Step)
	}
	l.address(order)
	l.words(to.Len())
	l.finish(divideUp(to.Len()*(size/alignmentFor(size)), moveRowsThreads), block{threads: moveRowsThreads})
}
