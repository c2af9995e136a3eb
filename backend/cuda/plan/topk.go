package plan

import (
	"reflect"

	"github.com/warpvec/warpvec/internal/radix"
	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	groupMinimaKernel  = kernelKind{"top_k.cuh", template("GroupMinima")}
	gatherGroupsKernel = kernelKind{"top_k.cuh", template("GatherGroups")}
)

// TopK plans writing the start of src's stable sort to dst. pair is a Pair of src's element and a uint32.
// top_k.cuh explains the method.
func (p *Plan) TopK(dst, src *ranges.Node, less ranges.Comparator, pair reflect.Type) {
	k := dst.Len()
	if k == 0 { // Nothing is launched, but the operators are checked.
		p.MergeSort(dst, resized(src, 0), less)
		return
	}
	candidates := src
	if t := p.tuneTopK(src.Len(), k, src.Size()); t.groupLength > 0 {
		candidates = p.gatherGroups(src, p.bestGroups(src, k, less, pair, t), t.groupLength)
	}
	candidates = p.shortlist(candidates, k, comparator{Comparator: less})
	sorted := candidates
	if candidates == src {
		sorted = p.plainScratch(src.Element, src.Len())
	}
	p.MergeSort(sorted, candidates, less)
	p.Transform(dst, nil, resized(sorted, k))
}

// shortlist returns src, or scratch that holds fewer of its elements and whose stable sort starts with the same k.
// Each round sorts tiles and keeps the first k of each.
func (p *Plan) shortlist(src *ranges.Node, k int, less comparator) *ranges.Node {
	for p.admitToSort(src.Len()) && src.Size() < minIndexSortSize {
		shape, n := p.tuneSort(src, less).sorting, src.Len()
		if shape.virtual || n <= shape.slots() || k > shape.slots()/minShortlistShrink {
			break
		}
		t := tiler{Plan: p, less: less, in: src, out: p.scratchColumns(src, n/shape.slots()*k+min(k, n%shape.slots()))}
		t.launchTiles(sortTilesKernel, shape, divideUp(n, shape.slots()), func(l *Launch) { l.words(n, k) })
		src = t.out
	}
	return src
}

// bestGroups returns the numbers, in ascending order, of the k whole groups whose minima come first.
func (p *Plan) bestGroups(src *ranges.Node, k int, less ranges.Comparator, pair reflect.Type, t topKTuning) *ranges.Node {
	groups, numberType := src.Len()/t.groupLength, reflect.TypeFor[uint32]()
	minima, numbers := p.plainScratch(src.Element, groups), p.plainScratch(numberType, groups)
	l := p.add(groupMinimaKernel)
	l.nest(src, reading, nil)
	l.comparator(comparator{Comparator: less})
	l.constants(t.team)
	l.address(p.faults)
	l.words(groups, t.groupLength)
	l.address(minima.Region.Address())
	l.address(numbers.Region.Address())
	l.finish(divideUp(groups*t.team, groupThreads), block{threads: groupThreads})

	byFirst := ranges.Comparator{Func: less.Func, Form: ranges.LessOnFirst}
	pairs := p.shortlist(zipped(pair, minima, numbers), k, comparator{Comparator: byFirst})
	p.MergeSort(pairs, pairs, byFirst)
	best := resized(pairs.Children[1], k)
	p.RadixSort(best, nil, radix.OrderOf(numberType, false))
	return best
}

// gatherGroups returns a copy of the chosen groups, and of what follows the last whole one.
func (p *Plan) gatherGroups(src, chosen *ranges.Node, groupLength int) *ranges.Node {
	gathered := p.plainScratch(src.Element, chosen.Len()*groupLength+src.Len()%groupLength)
	l := p.add(gatherGroupsKernel)
	l.nest(src, reading, nil)
	l.address(p.faults)
	l.words(src.Len()/groupLength, groupLength, chosen.Len(), gathered.Len())
	l.address(chosen.Region.Address())
	l.address(gathered.Region.Address())
	l.finish(divideUp(gathered.Len(), groupThreads), block{threads: groupThreads})
	return gathered
}

// resized returns a range's first elements, for a kernel: only the length of the outermost node counts there.
func resized(r *ranges.Node, length int) *ranges.Node {
	first := *r
	first.Region.Len = length
	return &first
}
