package cpu

import (
	"slices"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/ranges"
)

// SegmentedSort sorts each segment of keys stably. Whatever less answers, each becomes a permutation of itself.
func SegmentedSort[T any, I constraints.Integer](
	s *Scratch, keys *ranges.View[T], offsets *ranges.View[I], less func(a, b T) bool,
) error {
	if offsets.Len() == 0 {
		return nil
	}
	bounds, err := readOffsets(s, offsets, keys.Len())
	if err != nil {
		return err
	}
	first := bounds[0]
	covered := keys.Cut(first, bounds[len(bounds)-1])
	return rearrange(s, covered, covered, func(keys, spare []T) error {
		// Each task sorts the short segments that begin in its share. All cores together then sort each long one.
		maxShortLength := len(keys) / mergeTasks(len(keys))
		err := inParallel(len(keys), func() func(lo, hi int) {
			return func(lo, hi int) {
				for i, _ := slices.BinarySearch(bounds, first+lo); bounds[i] < first+hi; i++ {
					if begin, end := bounds[i]-first, bounds[i+1]-first; end-begin <= maxShortLength {
						sortRun(keys[begin:end], spare[begin:end], false, less)
					}
				}
			}
		})
		if err != nil {
			return err
		}
		for i := 1; i < len(bounds); i++ {
			if begin, end := bounds[i-1]-first, bounds[i]-first; end-begin > maxShortLength {
				if err := sortInParallel(keys[begin:end], spare[begin:end], less); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// SortedSegments returns a scratch copy of src in which each segment is sorted.
func SortedSegments[T any, I constraints.Integer](
	s *Scratch, src *ranges.View[T], offsets *ranges.View[I], less func(a, b T) bool,
) (*ranges.View[T], error) {
	sorted, err := snapshot(s, src, true)
	if err != nil {
		return nil, err
	}
	return sorted, SegmentedSort(s, sorted, offsets, less)
}
