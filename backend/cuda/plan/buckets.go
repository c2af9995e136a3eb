package plan

import (
	"math/bits"
	"reflect"

	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/ops"
)

var (
	fanTemplate       = template("Fan")
	hashCodeTemplate  = template("HashCode")
	indexCodeTemplate = template("IndexCode")
	rowReaderTemplate = template("RowReader")
)

// The kernels of device/split_buckets.cuh.
var (
	countBucketsKernel = kernelTemplate{"device/split_buckets.cuh", template("CountBuckets")}
	fillBucketsKernel  = kernelTemplate{"device/split_buckets.cuh", template("FillBuckets")}
)

// bucketed is rows that lie in buckets, as grid/buckets.cuh defines those.
type bucketed struct {
	rows   *ranges.Node
	starts uint64 // It is 0 if there is one bucket.
	count  int
}

func oneBucket(rows *ranges.Node) bucketed { return bucketed{rows: rows, count: 1} }

// sharing is how blocks divide some buckets among them.
type sharing struct{ share, mostWhole int }

func (b bucketed) blocks(s sharing) int { return divideUp(b.rows.Len(), s.share) }

// buckets adds the member of that name.
func (l *Launch) buckets(b bucketed, s sharing) {
	l.enter("buckets")
	l.pointer("starts", b.starts)
	l.index("count", b.count)
	l.index("n", b.rows.Len())
	l.index("share", s.share)
	l.index("most_whole", s.mostWhole)
	l.leave()
}

// rowReader adds the member reader, and returns how many rows a lane takes at once, which is at most so many. It comes after
// the kernel's operators, whose length limits that number.
func (l *Launch) rowReader(rows *ranges.Node, most, mostAdjacent int) int {
	var leaves vectorizedLeaves
	l.begin("reader", rowReaderTemplate)
	l.addRange("rows", rows, reading, &leaves)
	l.leafList(leaves.nodes, 0)
	l.leafData(leaves.nodes, 0)
	items, rounds := tuneRowReader(l, leaves.nodes, rows, most, mostAdjacent)
	l.constants(items, rounds)
	l.end()
	return items * rounds
}

// splitter plans the splitting of rows by some bits of their keys' codes.
type splitter struct {
	*Plan
	hash, equal any // These are nil if the keys are indices.
}

// split returns the rows in buckets, by the codes' bits from high down to low.
func (s splitter) split(rows *ranges.Node, high, low int) bucketed {
	b := oneBucket(rows)
	for passes := divideUp(high-low, bits.Len(maxFan-1)); passes > 0; passes-- {
		width := (high - low) / passes
		high -= width
		b = s.splitOnce(b, high, 1<<width)
	}
	return b
}

func (s splitter) splitOnce(from bucketed, shift, width int) bucketed {
	n := from.rows.Len()
	to := bucketed{rows: s.plainScratch(from.rows.Element, n), count: from.count * width}
	counts := s.zeroed((2*to.count + 1) * indexBytes)
	to.starts = counts + uint64(to.count*indexBytes)

	keys := from.rows
	if keys.Kind == ranges.Zipped {
		keys = keys.Children[0]
	}
	shape := countTile(keys.Size())
	l := s.addPass(countBucketsKernel, shift, width)
	shape.items = l.rowReader(keys, shape.items, adjacentRows)
	l.constants(oneIf(keys == from.rows))
	shares := s.tileShares(n, shape)
	l.buckets(from, shares)
	l.faults()
	l.pointer("counts", counts)
	l.finish(from.blocks(shares), block{threads: shape.threads, resident: shape.resident})

	index := reflect.TypeFor[int]()
	s.Scan(array(index, to.count, to.starts+indexBytes), array(index, to.count, counts), Flagging{}, Fold{Operator: ops.Plus[int]})

	shape = s.fillTile(from.rows.Size())
	l = s.addPass(fillBucketsKernel, shift, width)
	shape.items = l.rowReader(from.rows, shape.items, 1) // Vector loads would need more registers.
	l.constants(shape.threads)
	shares = s.tileShares(n, shape)
	l.buckets(from, shares)
	l.faults()
	l.pointer("counts", counts)
	l.pointer("new_starts", to.starts)
	l.pointer("out", to.rows.Region.Address())
	bytes := fillBytes(shape.length(), from.rows.Size())
	l.finish(from.blocks(shares), block{threads: shape.threads, resident: shape.resident, sharedBytes: bytes})
	return to
}

// addPass starts a launch whose first member is a Fan.
func (s splitter) addPass(kernel kernelTemplate, shift, width int) *Launch {
	l := s.add(kernel)
	l.begin("fan", fanTemplate)
	if s.hash == nil {
		l.placeholder("code", indexCodeTemplate)
	} else {
		l.begin("code", hashCodeTemplate)
		l.operator("hash", s.hash)
		l.operator("equal", s.equal)
		l.end()
	}
	l.index("shift", shift)
	l.index("width", width)
	l.end()
	return l
}
