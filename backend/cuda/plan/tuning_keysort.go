package plan

import (
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/internal/translate"
)

const (
	forecastThreads = 1024

	// Up to this length a merge sort takes fewer launches than any sort by keys. Up to the second, that is so unless the keys are
	// the elements themselves, or are slow to compute.
	maxAlwaysMerged, maxCheaplyMerged = 1 << 12, 1 << 18
	// Below this length, a forecast and the idle launches of the other sort cost more than a wrong choice.
	minForecastLength = 1 << 23

	maxCheapKeyCost = 64 // For each word. Slower keys, and those in a Span, cost a merge sort more than all else.
)

// The times of a long sort's steps on an H100, for each byte of an element, in 20 µs for 2^28 elements.
const (
	readCost, copyCost, gatherCost = 4, 8, 12
	radixPassCost, mergeSortCost   = 10, 68
)

type keySortTuning struct {
	forecasts bool  // Whether a sample of the keys decides between the sorts.
	passCosts []int // For each word, the time of a radix pass.
	budget    int   // The time for all passes with which the radix sort is still the faster.
}

// tuneKeySort returns the comparator's keys, or nil if it has none or a merge sort is faster.
func (p *Plan) tuneKeySort(elements *ranges.Node, less ranges.Comparator) (*translate.Keys, keySortTuning) {
	n := elements.Len()
	if less.Func == nil || p.frugal || n < 2 || !p.force.SortByKeys.Or(n > maxAlwaysMerged) {
		return nil, keySortTuning{}
	}
	keys := translate.KeysOf(less.Func)
	if keys == nil {
		return nil, keySortTuning{}
	}
	compared := comparedPart(elements, less)
	isWhole := keys.IsWhole(compared.Size())
	t, least, most := keySortCosts(keys, elements, isWhole)
	t.forecasts = most > t.budget && max(n, p.force.TuneAsForLength) >= minForecastLength

	var pays bool
	switch {
	case keys.ReadsSpans || keys.Cost > maxCheapKeyCost*len(keys.Words):
		pays, t.forecasts = true, false
	case isWhole && compared == elements:
		pays = !p.mergesFaster(compared, nil)
	case isWhole:
		pays = !p.mergesFaster(compared, elements.Children[1])
	default:
		pays = n > maxCheaplyMerged && (most <= t.budget || t.forecasts && least <= t.budget)
	}
	if !pays && p.force.SortByKeys != force.On {
		return nil, keySortTuning{}
	}
	return keys, t
}

// keySortCosts also returns the time of one pass for each word, and that of a pass for each of their digits.
func keySortCosts(keys *translate.Keys, elements *ranges.Node, isWhole bool) (t keySortTuning, least, most int) {
	size := elements.Size()
	t.budget = mergeSortCost * max(4, size)
	for _, word := range keys.Words {
		keySize, carried := word.Type().Size, size
		t.budget -= readCost * keySize
		if isWhole {
			carried -= keySize
		} else {
			t.budget -= readCost * (size + keySize)
		}
		switch {
		case registerBytes(carried) > maxCarriedBytes:
			t.budget -= gatherCost*max(carried, sector) + copyCost*carried
			carried = 4
		case !isWhole && !elements.Contiguous():
			t.budget -= 2 * copyCost * size
		}
		passCost := radixPassCost * (keySize + carried)
		t.passCosts = append(t.passCosts, passCost)
		least, most = least+passCost, most+keySize*passCost
	}
	return t, least, most
}
