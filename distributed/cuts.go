package distributed

import (
	"cmp"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/iter"
)

// This file finds where to cut the sorted parts, by histogram sort with sampling. Elements are ordered by key, then by rank and
// then by index, so no two tie. An element's place is the number of elements before it, over all ranks.
//
// Each cut has a window, of the elements that may still lie on either side of it. In each round the ranks pick a few pivots from
// each window, and add up their counts of the elements before each pivot. That gives the pivots' places, and the two nearest to a
// cut become its window's ends.

// cut is the end of one rank's share of the result.
type cut struct {
	place  int
	window span // By places. It is the same on every rank.
	own    span // The window's elements in this rank's part.
}

// pivot is an element of some rank.
type pivot struct {
	place   int
	earlier span // This rank's elements before the pivot end at lo, and those after it start at hi.
}

// findCuts returns where the elements for each rank end in this one's part. lengths has every part's.
func findCuts[K any](o operation, keys iter.Range[K], less func(a, b K) bool, lengths []int) ([]int, error) {
	const maxRounds = 200 // A strict weak order never needs nearly so many.
	total := totalOf(lengths)
	cuts := make([]cut, o.size)
	for rank, share := range adjacent(lengths) {
		cuts[rank] = cut{share.hi, span{0, total}, span{0, keys.Len()}}
		cuts[rank].narrow(nil)
	}
	pivotsEach := pivotsForEachCut(total/o.size, o.size, int(reflect.TypeFor[K]().Size()))
	random := rand.New(rand.NewPCG(uint64(o.rank), 0))
	for round := 0; slices.ContainsFunc(cuts, cut.isOpen); round++ {
		if round == maxRounds {
			return nil, errs.Comparator
		}
		o.traffic.rounds++
		pivots, err := placePivots(o, keys, less, pickPivots(cuts, pivotsEach, random))
		if err != nil {
			return nil, err
		}
		for i := range cuts {
			cuts[i].narrow(pivots)
		}
	}

	ends := make([]int, o.size)
	for rank, c := range cuts {
		ends[rank] = c.own.lo
	}
	if !slices.IsSorted(ends) {
		return nil, errs.Comparator
	}
	return ends, nil
}

// pivotsForEachCut returns as many as keep the search's traffic to a few percent of a part. A round shrinks a window by about
// half that number.
func pivotsForEachCut(meanLength, ranks, size int) int {
	const fewest, most, countBytes, roundsOverShare = 6, 512, 16, 256
	return min(max(meanLength*size/(ranks*(size+countBytes)*roundsOverShare), fewest), most)
}

func (c cut) isOpen() bool { return c.window.len() > 0 }

// narrow takes pivots in the order of their places. It closes the window once that has an end at the cut.
func (c *cut) narrow(pivots []pivot) {
	next, _ := slices.BinarySearchFunc(pivots, c.place, func(p pivot, place int) int { return cmp.Compare(p.place, place) })
	if next < len(pivots) && pivots[next].place < c.window.hi {
		c.window.hi, c.own.hi = pivots[next].place, pivots[next].earlier.lo
	}
	if next > 0 && pivots[next-1].place >= c.window.lo {
		c.window.lo, c.own.lo = pivots[next-1].place+1, pivots[next-1].earlier.hi
	}
	switch c.place {
	case c.window.lo:
		c.window.hi, c.own.hi = c.window.lo, c.own.lo
	case c.window.hi:
		c.window.lo, c.own.lo = c.window.hi, c.own.hi
	}
}

// pickPivots returns the indices of this rank's share of the pivots, evenly spaced from a random start in each window.
func pickPivots(cuts []cut, each int, random *rand.Rand) (indices []int) {
	for _, c := range cuts {
		step := max(1, c.window.len()/each)
		for i := c.own.lo + random.IntN(step); i < c.own.hi; i += step {
			indices = append(indices, i)
		}
	}
	slices.Sort(indices)
	return slices.Compact(indices)
}

// placePivots takes the indices of this rank's pivots, and returns all ranks' in the order of their places.
func placePivots[K any](o operation, keys iter.Range[K], less func(a, b K) bool, indices []int) ([]pivot, error) {
	scope := device.NewScope(o.ex)
	defer scope.Close()
	own, err := elementsAt(scope, keys, indices)
	if err != nil {
		return nil, err
	}
	all, lengths, err := gather(o, own)
	if err != nil {
		return nil, err
	}
	mine := adjacent(lengths)[o.rank]
	earlier, err := countEarlier(scope, keys, less, all, mine)
	if err != nil {
		return nil, err
	}
	copy(earlier[mine.lo:], indices)
	places, err := o.sum(earlier)
	if err != nil {
		return nil, err
	}

	pivots := make([]pivot, len(places))
	for i, place := range places {
		pivots[i] = pivot{place, span{earlier[i], earlier[i]}}
		if mine.lo <= i && i < mine.hi {
			pivots[i].earlier.hi++
		}
	}
	slices.SortStableFunc(pivots, func(a, b pivot) int { return cmp.Compare(a.place, b.place) })
	return pivots, nil
}

func elementsAt[K any](scope *device.Scope, keys iter.Range[K], indices []int) ([]K, error) {
	onDevice, err := device.FromSlice(scope, indices)
	if err != nil {
		return nil, err
	}
	elements, err := algo.Collect(scope, iter.Permute(keys, onDevice))
	if err != nil {
		return nil, err
	}
	return elements.ToSlice()
}

// countEarlier returns how many of the keys come before each pivot, except for this rank's own. Equal keys come after the pivots
// of earlier ranks, and before those of later ones.
func countEarlier[K any](scope *device.Scope, keys iter.Range[K], less func(a, b K) bool, pivots []K, own span) ([]int, error) {
	n := len(pivots)
	needles, needlesErr := device.FromSlice(scope, pivots)
	counts, countsErr := device.New[int](scope, n)
	if err := cmp.Or(needlesErr, countsErr); err != nil {
		return nil, err
	}
	err := cmp.Or(
		algo.LowerBound(scope, counts.Slice(0, own.lo), keys, needles.Slice(0, own.lo), less),
		algo.UpperBound(scope, counts.Slice(own.hi, n), keys, needles.Slice(own.hi, n), less))
	if err != nil {
		return nil, err
	}
	return counts.ToSlice()
}
