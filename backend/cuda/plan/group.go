package plan

import (
	"math"
	"reflect"

	"github.com/warpvec/warpvec/internal/ranges"
)

var groupPartsKernel = kernelTemplate{"device/group.cuh", template("GroupParts")}

// Grouping is the operators of a GroupBy.
type Grouping struct{ Hash, Equal, Combine any }

// Group plans a round of GroupBy, for rows that are expected to have at most so many keys. All three ranges are a Zip of keys
// and values, and done and left are contiguous. The answer is how many rows each of those two needs room for. It is two zeros
// if the rows are too wide, or the keys too many.
func (p *Plan) Group(done, left, rows *ranges.Node, keys int, g Grouping) {
	p.suppose(&done, &left, &rows)
	counts := p.zeroed(2 * indexBytes)
	if b, t, s, ok := p.bucketsToGroup(rows, min(keys, rows.Len()), g); ok {
		l := p.add(groupPartsKernel)
		l.maxInlined = math.MaxInt // The tuning gives a lane fewer rows instead.
		l.operator("hash", g.Hash)
		l.operator("equal", g.Equal)
		l.operator("f", g.Combine)
		l.rowReader(b.rows, tableRows(rows.Size()), adjacentRows)
		l.constants(p.tableBytes())
		l.faults()
		l.buckets(b, s)
		l.totalsLayout(t)
		l.dictionaryLayout(t)
		l.rowList("done", done, counts)
		l.rowList("left", left, counts+indexBytes)
		l.finish(b.blocks(s), p.tableBlock(rows.Size()))
	}
	answer := reflect.TypeFor[[2]int]()
	p.Transform(p.Answer(answer), nil, array(answer, 1, counts))
}

// bucketsToGroup plans splitting the rows if one table cannot hold their keys. It reports whether it has found a way.
func (p *Plan) bucketsToGroup(rows *ranges.Node, keys int, g Grouping) (b bucketed, t tables, s sharing, ok bool) {
	t = p.largestTables(rows.Size(), rows.Children[0].Size(), rows.Children[1].Size())
	b = oneBucket(rows)
	if keys > t.groups || t.groups == 0 {
		bucketBits := hashBucketBits(rows.Len(), keys, t.groups)
		if t.groups == 0 || bucketBits > maxBucketBits || p.fillTile(rows.Size()).items == 0 {
			return b, t, s, false
		}
		b = splitter{p, g.Hash, g.Equal}.split(rows, 32, 32-bucketBits)
		keys = min(t.groups, 2*keys>>bucketBits+1)
	}
	s = p.groupShares(b, keys)
	t = p.tablesFor(t, keys, partLength(b, s), p.tableBlock(rows.Size()).threads)
	return b, p.withMostGroups(t), s, true
}

func (l *Launch) rowList(name string, rows *ranges.Node, count uint64) {
	l.enter(name)
	l.pointer("keys", rows.Children[0].Region.Address())
	l.pointer("values", rows.Children[1].Region.Address())
	l.index("room", rows.Len())
	l.pointer("count", count)
	l.leave()
}
