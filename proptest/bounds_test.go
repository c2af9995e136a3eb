package proptest

import (
	"slices"
	"sort"
	"testing"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func searching[T any](t *testing.T, less func(a, b T) bool, options ...Option) {
	s := newSuite(t, less, options)
	s.run(t, onTestbed(s, func(b *testbed) error {
		haystack, sought := twoParts(b, less)
		sought = slices.Concat(sought, haystack)
		slices.SortFunc(haystack, threeWay(less))
		sorted, _ := upload(b, haystack)
		needles, _ := upload(b, sought)
		lower, lowerModel := upload(b, make([]int32, len(sought)))
		upper, upperModel := upload(b, make([]uint16, len(sought)))
		err := algo.LowerBound(b.dev, lower, sorted, needles, less)
		if err == nil {
			err = algo.UpperBound(b.dev, upper, sorted, needles, less)
		}
		return b.compare(err, func() {
			for i, needle := range sought {
				lowerModel[i] = int32(sort.Search(len(haystack), func(j int) bool { return !less(haystack[j], needle) }))
				upperModel[i] = uint16(sort.Search(len(haystack), func(j int) bool { return less(needle, haystack[j]) }))
			}
		})
	}))
}

// On the path longTiles, the needles first search a tree of samples.
func TestBounds(t *testing.T) {
	t.Parallel()
	options := []Option{upTo(20, 10_000), on(tuned, longTiles)}
	parallel(t, "int8", func(t *testing.T) { searching(t, ops.Less[int8], options...) })
	parallel(t, "3 bytes", func(t *testing.T) { searching[bytes3](t, lessRecord, options...) })
	parallel(t, "int32", func(t *testing.T) {
		searching(t, ops.Greater[int32], append(options, around(128, 1024, 8192))...)
	})
	parallel(t, "float64", func(t *testing.T) { searching(t, ops.Less[float64], options...) })
	parallel(t, "padded", func(t *testing.T) { searching(t, lessPadded, options...) })
	parallel(t, "32 KiB", func(t *testing.T) { searching[largest](t, lessAligned, upTo(3, 100)) })
}

// The sorted range is computed and not stored, and each needle is replaced by its bound.
func TestBoundsInPlace(t *testing.T) {
	t.Parallel()
	s := newSuite(t, ops.Less[int16], []Option{upTo(10, 10_000), on(tuned, longTiles)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		needles, model := vector[int16](b, nil)
		even := iter.Stride(iter.Counting[int16](0, 2*b.Length), 2)
		backwards := iter.Reverse(needles)
		return b.compare(algo.UpperBound(b.dev, backwards, even, backwards, ops.Less), func() {
			for i, needle := range model {
				model[i] = min(max(0, needle>>1+1), int16(b.Length))
			}
		})
	}))
}
