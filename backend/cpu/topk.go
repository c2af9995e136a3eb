package cpu

import (
	"math"
	"slices"

	"github.com/warpvec/warpvec/internal/ranges"
)

// minGroupLength is the shortest group that saves enough of a whole sort.
const minGroupLength = 4

// TopK writes the start of src's stable sort to dst.
//
// It cuts src into groups, and sorts those stably by their minima. An element of any but the first k groups comes
// after those groups' k minima, so only they need to be sorted.
func TopK[T any](dst, src *ranges.View[T], less func(a, b T) bool) error {
	if dst.Len() == 0 {
		return nil
	}
	candidates, err := topCandidates(src, dst.Len(), less)
	if err == nil {
		err = MergeSort(candidates, candidates, less)
	}
	if err != nil {
		return err
	}
	return Copy(dst, candidates.Cut(0, dst.Len()))
}

type group[T any] struct {
	minimum T
	first   int // Of its elements.
}

// topCandidates returns a copy of some elements of src, in their order, among which are the first k.
func topCandidates[T any](src *ranges.View[T], k int, less func(a, b T) bool) (*ranges.View[T], error) {
	n := src.Len()
	length := int(math.Sqrt(float64(n / k))) // It balances the two sorts.
	if length < minGroupLength {
		return Snapshot(src, true)
	}
	if err := checkRoom(n/length, 2*(src.Size()+8)); err != nil {
		return nil, err
	}
	groups, err := groupMinima(src, length, less)
	if err == nil {
		err = sortInParallel(groups, make([]group[T], len(groups)), func(a, b group[T]) bool {
			return less(a.minimum, b.minimum)
		})
	}
	if err != nil {
		return nil, err
	}

	firsts := make([]int, k, k+1)
	for i := range firsts {
		firsts[i] = groups[i].first
	}
	slices.Sort(firsts)
	firsts = append(firsts, n-n%length) // What makes no whole group is always a candidate.
	candidates, err := scratch[T](k*length + n%length)
	if err != nil {
		return nil, err
	}
	return candidates, inParallel(len(firsts), func() func(lo, hi int) {
		read := src.NewReader()
		return func(lo, hi int) {
			for i := lo; i < hi; i++ {
				copy(candidates.Slice()[i*length:], read(ranges.Block{First: firsts[i], Len: min(length, n-firsts[i])}))
			}
		}
	})
}

func groupMinima[T any](src *ranges.View[T], length int, less func(a, b T) bool) ([]group[T], error) {
	groups := make([]group[T], src.Len()/length)
	return groups, inParallel(len(groups), func() func(lo, hi int) {
		read := src.NewReader()
		return func(lo, hi int) {
			for i := lo; i < hi; i++ {
				elements := read(ranges.Block{First: i * length, Len: length})
				least := &elements[0]
				for j := 1; j < len(elements); j++ {
					if less(elements[j], *least) {
						least = &elements[j]
					}
				}
				groups[i] = group[T]{*least, i * length}
			}
		}
	})
}
