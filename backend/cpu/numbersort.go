package cpu

import (
	"math"
	"runtime"
	"slices"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/radix"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/internal/vectorsort"
)

// Numbers with no values need no stable sort, since those that tie are almost all the same bits. That allows faster ones.

// sortAlone sorts the numbers of src into dst.
func sortAlone[K any](s *Scratch, dst, src *ranges.View[K], order radix.Order) error {
	sort := inPlaceSortFor(src.Len(), order)
	if sort == nil {
		return rearrange(s, dst, src, func(keys, spare []K) error {
			return sortWithoutValues([2][]byte{memory.Bytes(keys), memory.Bytes(spare)}, order)
		})
	}
	if order.Infinity != 0 { // sortByVectors copies the zeros and NaNs, as it finds them.
		if err := s.reserve(src.Len(), order.Size, func() error { return nil }); err != nil {
			return err
		}
	}
	return rearrangeInPlace(s, dst, src, func(keys []K) error { return sort(memory.Bytes(keys)) })
}

func sortWithoutValues(keys [2][]byte, order radix.Order) error {
	return sortBits(keys, [2][]struct{}{}, order)
}

// inPlaceSortFor returns a sort of n numbers that needs no spare buffer, or nil if there is no fast one.
func inPlaceSortFor(n int, order radix.Order) func(keys []byte) error {
	const minCountedKeys = 1 << 12
	switch sets := vectorsort.Supported; {
	case order.Size == 1 && n >= minCountedKeys:
		return func(keys []byte) error { return countingSort(keys, uint8(order.Flip)) }
	case order.Size == 2 && n >= minCountedKeys<<4:
		return func(keys []byte) error { return countingSort(memory.As[uint16](keys), uint16(order.Flip)) }
	case order.Size == 4 && sets != nil:
		return func(keys []byte) error { return sortByVectors(sets[0], memory.As[int32](keys), order) }
	case order.Size == 8 && sets != nil:
		return func(keys []byte) error { return sortByVectors(sets[0], memory.As[int64](keys), order) }
	}
	return nil
}

// countingSort writes short integers anew from their counts.
func countingSort[U uint8 | uint16](keys []U, flip U) error {
	values := int(^U(0)) + 1
	tasks := shares{len(keys), max(1, min(runtime.GOMAXPROCS(0), len(keys)/max(minRadixShare, 4*values)))}
	counts := make([][]int, tasks.count)
	err := tasks.each(func(task, lo, hi int) {
		own := make([]int, values)
		for _, key := range keys[lo:hi] {
			own[key^flip]++
		}
		counts[task] = own
	})
	if err != nil {
		return err
	}
	ends, end := counts[0], 0
	for rank := range ends {
		for _, own := range counts {
			end += own[rank]
		}
		ends[rank] = end
	}
	return eachPart(ends, len(keys), len(keys), func() func(rank, offset, length int) {
		return func(rank, offset, length int) { setAll(keys[startOf(ends, rank)+offset:][:length], U(rank)^flip) }
	})
}

// sortByVectors turns the keys into signed integers that sort alike, sorts those, and turns them back.
func sortByVectors[S vectorsort.Key](set *vectorsort.InstructionSet, keys []S, order radix.Order) error {
	greatest := S(int64(math.MaxInt64) >> (64 - 8*order.Size))
	flip, infinity := S(order.Flip)^^greatest, S(order.Infinity)
	var magnitude S // The bits to flip as well in a negative float.
	if infinity != 0 {
		flip, magnitude = S(order.Flip), greatest
	}
	if flip == 0 && magnitude == 0 {
		vectorsort.Sort(set, keys, runtime.GOMAXPROCS(0))
		return nil
	}

	// All zeros tie, and so do all NaNs. Each task keeps its own in their order, and sorts +0 and a negative NaN in their places.
	tasks := sharesOf(len(keys))
	kept := make([][]S, tasks.count)
	err := tasks.each(func(task, lo, hi int) { kept[task] = toSigned(keys[lo:hi], flip, magnitude, infinity) })
	if err != nil {
		return err
	}
	vectorsort.Sort(set, keys, runtime.GOMAXPROCS(0))
	nextZero, _ := slices.BinarySearch(keys, flip)
	nextNaN, _ := slices.BinarySearch(keys, ^greatest^flip)
	err = tasks.each(func(_, lo, hi int) { fromSigned(keys[lo:hi], flip, magnitude) })
	for _, floats := range kept {
		for _, key := range floats {
			next := &nextNaN
			if key&magnitude == 0 {
				next = &nextZero
			}
			keys[*next] = key
			*next++
		}
	}
	return err
}

// toSigned returns the zeros and NaNs that it has replaced.
func toSigned[S vectorsort.Key](keys []S, flip, magnitude, infinity S) (kept []S) {
	if magnitude == 0 {
		fromSigned(keys, flip, 0)
		return nil
	}
	for i, key := range keys {
		if uint64(key&magnitude-1) >= uint64(infinity) {
			kept = append(kept, key)
			key = -min(key&magnitude, 1)
		}
		keys[i] = key ^ S(int64(key)>>63)&magnitude ^ flip
	}
	return kept
}

func fromSigned[S vectorsort.Key](keys []S, flip, magnitude S) {
	for i, key := range keys {
		key ^= flip
		keys[i] = key ^ S(int64(key)>>63)&magnitude
	}
}
