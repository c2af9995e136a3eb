package plan

import (
	"fmt"
	"math"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	absentTemplate    = template("Absent")
	passShapeTemplate = template("PassShape")
	markedTemplate    = template("Marked")
	isSetTemplate     = template("IsSet")
	satisfiesTemplate = template("Satisfies")
	startsRunTemplate = template("StartsRun")
)

var scanKernel = kernelKind{"scan.cuh", template("Scan")}

// Flagging is a range with a rule that picks some of its elements: Marked in marks.cuh.
type Flagging struct {
	keys     *ranges.Node
	rule     token
	operator any
}

// GivenFlags marks the true elements of a range of bool.
func GivenFlags(flags *ranges.Node) Flagging { return Flagging{flags, isSetTemplate, nil} }

// MatchFlags marks the elements for which f is true.
func MatchFlags(keys *ranges.Node, f any) Flagging { return Flagging{keys, satisfiesTemplate, f} }

// HeadFlags marks the first of each run of equal elements.
func HeadFlags(keys *ranges.Node, equal any) Flagging {
	return Flagging{keys, startsRunTemplate, equal}
}

// Fold is an associative operator, and perhaps a range whose one element it starts from.
type Fold struct {
	Init     *ranges.Node
	Operator any
}

// Scan plans a scan that starts anew at each of the heads, unless those are the zero Flagging. It is exclusive if the
// fold has an Init.
func (p *Plan) Scan(dst, src *ranges.Node, heads Flagging, fold Fold) {
	if !p.canCombine(src) {
		return
	}
	shape := p.tunePass(src.Len(), src, false, heads.keys)
	tiles := divideUp(src.Len(), shape.slots)
	back := p.lookBack(tiles, 0, sumSize(src.Size(), heads.keys != nil))
	l := p.add(scanKernel)
	l.nest(dst, writing, nil)
	l.nest(src, reading, nil)
	l.marks(heads)
	l.fold(fold)
	l.finishPass(shape, tiles, src.Len(), back)
}

// maxCombinedSize keeps down local memory: a thread holds several sums, and the driver reserves that for as many
// threads as the GPU can hold.
const maxCombinedSize = 2<<10 + 8 // With room for ArgMin's index.

func (p *Plan) canCombine(values *ranges.Node) bool {
	if values.Size() > maxCombinedSize {
		p.fail(fmt.Errorf("%w: %v has %d bytes, and a GPU reduces and scans elements of up to 2 KiB",
			errs.TooLarge, values.Element, values.Size()))
	}
	return p.err == nil
}

// sumSize is kUsedBytes of a Sum in combine.cuh.
func sumSize(size int, keyed bool) int {
	if keyed {
		return roundUp(size, 4) + 4
	}
	return size
}

// lookBack is the scratch through which tiles learn of the earlier ones: a Tally of tally.cuh and a Tree of
// look_back.cuh.
type lookBack struct{ tally, tree uint64 }

// lookBack has room for so many kinds of count, and for sums of the given size. Either may be 0.
func (p *Plan) lookBack(tiles, counts, sumSize int) lookBack {
	if tiles <= 1 || tiles > math.MaxInt32 { // The launch refuses so many.
		return lookBack{}
	}
	const upperTallyLevels = 4
	tallyBytes := roundUp(8*counts*(upperTallyLevels*(tiles/32/32+1)*32+tiles), line)
	families := 1
	for nodes := tiles; nodes > 0; nodes /= 32 {
		families += nodes/32 + 1
	}
	tally := p.zeroed(tallyBytes + families*32*8*divideUp(sumSize, 4))
	return lookBack{tally, tally + uint64(tallyBytes)}
}

// optional adds a range that may be nil.
func (l *Launch) optional(n *ranges.Node, dir direction) {
	if n == nil {
		l.rule(absentTemplate, nil)
	} else {
		l.nest(n, dir, nil)
	}
}

// rule adds a template whose argument and member are the operator f, if that is not nil.
func (l *Launch) rule(kind token, f any) {
	l.open(kind)
	if f == nil {
		l.words(0)
	} else {
		l.operator(f)
	}
	l.close()
}

func (l *Launch) marks(m Flagging) {
	if m.keys == nil {
		m.rule = isSetTemplate
	}
	l.open(markedTemplate)
	l.optional(m.keys, reading)
	l.rule(m.rule, m.operator)
	l.close()
}

func (l *Launch) fold(f Fold) {
	l.optional(f.Init, reading)
	l.operator(f.Operator)
}

// finishPass completes a kernel that ends with a PassShape and a Sweep.
func (l *Launch) finishPass(shape passShape, tiles, n int, back lookBack) {
	l.open(passShapeTemplate)
	l.constants(int(shape.engine), shape.threads, shape.items, shape.slots, len(shape.prefetched))
	l.close()
	l.address(l.plan.faults)
	l.words(n)
	l.address(back.tally)
	l.address(back.tree)
	l.words(shape.lead)
	for _, leaf := range shape.prefetched {
		l.address(leaf.Region.Address())
		l.words(leaf.Size(), leaf.Len())
	}
	if len(shape.prefetched) == 0 {
		l.words(0, 0, 0)
	}
	l.finish(tiles, shape.block)
}

// appendInOrder appends the contiguous leaves that are read in order when a range is.
func appendInOrder(leaves []*ranges.Node, n *ranges.Node) []*ranges.Node {
	switch {
	case n.Contiguous():
		return append(leaves, n)
	case n.Kind == ranges.Permuted:
		return appendInOrder(leaves, n.Children[1])
	}
	for _, child := range n.Children {
		leaves = appendInOrder(leaves, child)
	}
	return leaves
}
