package cpu

import (
	"slices"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/ranges"
)

// SegmentedSort sorts each segment of keys stably. Whatever less answers, each becomes a permutation of itself.
func SegmentedSort[T any, I constraints.Integer](
	keys *ranges.View[T], offsets *ranges.View[I], less func(a, b T) bool,
) error {
	bounds, err := segmentBounds(offsets, keys.Len())
	if err != nil || len(bounds) < 2 {
		return err
	}
	first := bounds[0]
	covered := keys.Cut(first, bounds[len(bounds)-1])
	return rearrange(covered, covered, func(keys, spare []T) error {
		// A core sorts the short segments that begin in its share. All cores then sort each long one.
		longest := len(keys) / mergeTasks(len(keys))
		err := inParallel(len(keys), func() func(lo, hi int) {
			return func(lo, hi int) {
				for i, _ := slices.BinarySearch(bounds, first+lo); bounds[i] < first+hi; i++ {
					if begin, end := bounds[i]-first, bounds[i+1]-first; end-begin <= longest {
						sortRun(keys[begin:end], spare[begin:end], false, less)
					}
				}
			}
		})
		for i := 1; i < len(bounds) && err == nil; i++ {
			if begin, end := bounds[i-1]-first, bounds[i]-first; end-begin > longest {
				err = sortInParallel(keys[begin:end], spare[begin:end], less)
			}
		}
		return err
	})
}

// segmentBounds returns the offsets of segments among n elements, once it has checked them.
func segmentBounds[I constraints.Integer](offsets *ranges.View[I], n int) ([]int, error) {
	if err := checkRoom(offsets.Len(), 8); err != nil {
		return nil, err
	}
	bounds := make([]int, offsets.Len())
	err := eachBlock(&offsets.Node, func() func(ranges.Block) {
		read := offsets.NewReader()
		return func(block ranges.Block) {
			for i, offset := range read(block) {
				if uint64(offset) > uint64(n) {
					panic(ranges.Failure{Err: errs.BadOffsets})
				}
				bounds[block.First+i] = int(offset)
			}
		}
	})
	if err == nil && !slices.IsSorted(bounds) {
		err = errs.BadOffsets
	}
	return bounds, err
}
