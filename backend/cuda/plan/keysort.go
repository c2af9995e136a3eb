package plan

import (
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/internal/translate"
)

// This file plans a MergeSort whose comparator is known to compare keys. A radix sort then orders the elements by each word of
// those, from the last. The host cannot know whether all elements are regular, nor how many passes their digits need. So where
// either matters the plan holds the merge sort too, and the GPU runs one or the other.

var forecastPassesKernel = kernelTemplate{"device/forecast.cuh", template("ForecastPasses")}

// costOffset is where the cost that is forecast lies, after the slot of the verdict.
const costOffset = 2 * chunk

// keySorter plans one such sort.
type keySorter struct {
	*Plan
	less     ranges.Comparator
	keys     *translate.Keys
	elements *ranges.Node // They are plain memory, and are sorted in place.
	verdict  uint64       // A fault slot of the sort's own. Any report there calls for the merge sort.
}

// sortByKeys plans a stable sort of src into dst, which may hand over to a merge sort.
func (p *Plan) sortByKeys(dst, src *ranges.Node, less ranges.Comparator, keys *translate.Keys, t keySortTuning) {
	p.tookOptionalScratch = true
	s := keySorter{Plan: p, less: less, keys: keys, elements: dst}
	if !sameColumns(dst, dst) {
		s.elements = p.scratchLike(dst)
	}
	if s.elements != src {
		p.Transform(s.elements, nil, src)
	}
	mayMerge := t.forecasts || keys.MayBeIrregular()
	if mayMerge {
		s.verdict = p.zeroed(costOffset + chunk)
		p.guard = guard{flag: s.verdict}
	}
	for i := 0; t.forecasts && i < len(keys.Words); i++ {
		s.forecast(i, t)
	}

	var scratch sharedScratch
	for i := len(keys.Words) - 1; i >= 0; i-- {
		p.sharing(&scratch, func() { s.sortByWord(i) })
	}
	if mayMerge {
		p.guard = guard{flag: s.verdict, runsIfSet: true}
		p.sharing(&scratch, func() { p.mergeSort(s.elements, s.elements, less) })
		p.guard = guard{}
	}
	if s.elements != dst {
		p.Transform(dst, nil, s.elements)
	}
}

// comparedPart returns the part of a range that a comparator is given.
func comparedPart(r *ranges.Node, less ranges.Comparator) *ranges.Node {
	if less.Form == ranges.LessOnFirst {
		return r.Children[0]
	}
	return r
}

// wordRange returns word i of the keys of each of a range's elements.
func wordRange(keys *translate.Keys, i int, compared *ranges.Node) *ranges.Node {
	return mapped(keys.Words[i].Type().GoType(), keys.Operator(i), compared)
}

func (s *keySorter) word(i int) *ranges.Node {
	return wordRange(s.keys, i, comparedPart(s.elements, s.less))
}

// computingWords plans launches that report an irregular element to the verdict, and not as the call's fault.
func (s *keySorter) computingWords(launch func()) {
	faults, canFault := s.faults, s.canFault
	s.faults = s.verdict
	launch()
	s.faults, s.canFault = faults, canFault
}

func (s *keySorter) sortByWord(i int) {
	switch compared := comparedPart(s.elements, s.less); {
	case !s.keys.IsWhole(compared.Size()):
		var words *ranges.Node
		s.computingWords(func() { words = s.Snapshot(s.word(i), true) })
		s.RadixSort(words, s.elements, s.keys.OrderOf(i))
	case compared == s.elements:
		s.RadixSort(compared, nil, s.keys.OrderOf(i))
	default:
		s.RadixSort(compared, s.elements.Children[1], s.keys.OrderOf(i))
	}
}

func (s *keySorter) forecast(word int, t keySortTuning) {
	s.computingWords(func() {
		l := s.add(forecastPassesKernel)
		l.input("keys", s.word(word))
		l.radixOrder(s.keys.OrderOf(word))
		l.constants(forecastThreads)
		l.faults()
		l.index("n", s.elements.Len())
		l.index("pass_cost", t.passCosts[word])
		l.index("budget", t.budget)
		l.pointer("cost", s.verdict+costOffset)
		l.finish(1, block{threads: forecastThreads, releasesEarly: true})
	})
}
