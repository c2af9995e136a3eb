package plan

import (
	"reflect"

	"github.com/warpvec/warpvec/internal/radix"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/internal/translate"
)

var (
	groupMinimaKernel  = kernelTemplate{"device/top_k.cuh", template("GroupMinima")}
	gatherGroupsKernel = kernelTemplate{"device/top_k.cuh", template("GatherGroups")}
)

// TopK plans writing the first elements of src's stable sort to dst. pair is the type of a Pair of src's element and a
// uint32. device/top_k.cuh explains the method.
func (p *Plan) TopK(dst, src *ranges.Node, less ranges.Comparator, pair reflect.Type) {
	p.suppose(&dst, &src)
	k := dst.Len()
	if k == 0 { // Nothing is launched, but the operators are checked.
		p.MergeSort(dst, resized(src, 0), less)
		return
	}
	keys := selectableKeys(less)
	candidates := src
	if t := p.tuneTopK(src.Len(), k, src.Size(), keys); t.groupLength > 0 {
		candidates = p.gatherGroups(src, p.bestGroups(src, k, less, keys, pair, t), t.groupLength)
	}
	if p.selectsByKeys(candidates.Len(), k, keys) {
		candidates = p.Snapshot(candidates, !sameColumns(candidates, candidates)) // They are read several times.
		candidates = p.selectLeast(candidates, candidates, k, keys)
	}
	candidates = p.shortlist(candidates, k, comparator{Comparator: less})
	if candidates.Len() == k && sameColumns(dst, dst) {
		p.MergeSort(dst, candidates, less)
		return
	}
	sorted := candidates
	if candidates == src {
		sorted = p.plainScratch(src.Element, src.Len())
	}
	p.MergeSort(sorted, candidates, less)
	p.Transform(dst, nil, resized(sorted, k))
}

// selectableKeys returns the comparator's keys if they suit a radix select, which has no merge sort to fall back on, or else nil.
func selectableKeys(less ranges.Comparator) *translate.Keys {
	if keys := translate.KeysOf(less.Func); keys != nil && len(keys.Words) == 1 && !keys.MayBeIrregular() {
		return keys
	}
	return nil
}

// SegmentedTopK plans sorting the segments of a copy of src, and copying a piece of each to dst. pieces has the last three
// arguments of CopyRanges.
func (p *Plan) SegmentedTopK(dst, src, offsets *ranges.Node, less ranges.Comparator, pieces [3]*ranges.Node) {
	p.suppose(&offsets)
	sorted := p.Snapshot(src, true)
	p.SegmentedSort(sorted, offsets, less)
	segments := max(0, offsets.Len()-1)
	p.CopyRanges(dst, sorted, withLength(pieces[0], segments), withLength(pieces[1], segments), withLength(pieces[2], segments))
}

// shortlist returns src, or scratch that holds fewer of its elements and whose stable sort starts with the same k.
// Each round sorts tiles and keeps the first k of each.
func (p *Plan) shortlist(src *ranges.Node, k int, less comparator) *ranges.Node {
	for p.admitToSort(src.Len()) && src.Size() < minIndexSortSize {
		n := src.Len()
		shape := p.tuneSort(src, less).sorting
		if shape.virtual || n <= shape.length() || k > shape.length()/minShortlistShrink {
			break
		}
		kept := n/shape.length()*k + min(k, n%shape.length())
		t := tileLauncher{Plan: p, less: less, in: src, out: p.scratchColumns(src, kept)}
		t.sortTiles(shape, k)
		src = t.out
	}
	return src
}

// bestGroups returns the numbers, in ascending order, of the k whole groups whose minima come first.
func (p *Plan) bestGroups(
	src *ranges.Node, k int, less ranges.Comparator, keys *translate.Keys, pair reflect.Type, t topKTuning,
) *ranges.Node {
	groups := src.Len() / t.groupLength
	numberType := reflect.TypeFor[uint32]()
	minima, numbers := p.plainScratch(src.Element, groups), p.plainScratch(numberType, groups)
	l := p.add(groupMinimaKernel)
	l.input("src", src)
	l.comparator("less", comparator{Comparator: less})
	l.constants(t.team)
	l.faults()
	l.index("groups", groups)
	l.index("group_length", t.groupLength)
	l.pointer("minima", minima.Region.Address())
	l.pointer("numbers", numbers.Region.Address())
	l.finish(divideUp(groups*t.team, groupThreads), block{threads: groupThreads})

	if p.selectsByKeys(groups, k, keys) {
		return p.selectLeast(numbers, minima, k, keys)
	}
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
	l.input("src", src)
	l.faults()
	l.index("groups", src.Len()/groupLength)
	l.index("group_length", groupLength)
	l.index("k", chosen.Len())
	l.index("n", gathered.Len())
	l.pointer("chosen", chosen.Region.Address())
	l.pointer("gathered", gathered.Region.Address())
	l.finish(divideUp(gathered.Len(), groupThreads), block{threads: groupThreads})
	return gathered
}
