package plan

import (
	"reflect"

	"github.com/warpvec/warpvec/internal/ranges"
)

var moveRowsKernel = kernelTemplate{"device/move_rows.cuh", template("MoveRows")}

// sortFunc plans a sort of src into dst. newSpare returns scratch of dst's length and element type.
type sortFunc func(dst, src *ranges.Node, less comparator, newSpare func() *ranges.Node)

// sortByIndex sorts the elements' indices, and then gathers the elements into scratch and copies them to dst.
// So a large element moves twice, however long the range is.
func (p *Plan) sortByIndex(dst, src *ranges.Node, less comparator, sort sortFunc) {
	n := dst.Len()
	indexType := reflect.TypeFor[uint32]()
	from := appendColumns(nil, src)
	gathered := appendColumns(nil, p.scratchLike(dst))
	to := appendColumns(nil, dst)
	order := array(indexType, n, p.reserve(4*n))
	indices := countingUp(indexType, n)

	less.through = src
	if less.Form == ranges.LessOnFirst { // The values need not be read.
		less.through = src.Children[0]
		less.Form = ranges.Less
	}
	sort(order, indices, less, func() *ranges.Node {
		for _, column := range gathered { // These are unused until the indices are sorted.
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

// moveRows plans to[i] = from[order[i]], where order is the address of some uint32s, or to[i] = from[i] if that is 0.
func (p *Plan) moveRows(to, from *ranges.Node, order uint64) {
	size := to.Size()
	l := p.add(moveRowsKernel)
	l.constants(size)
	l.pointer("to", to.Region.Address())
	l.index("to_step", to.Region.Step)
	l.pointer("from", from.Region.Address())
	l.index("from_step", from.Region.Step)
	l.pointer("order", order)
	l.index("n", to.Len())
	l.finish(divideUp(to.Len()*rowParts(size), moveRowsThreads), block{threads: moveRowsThreads})
}
