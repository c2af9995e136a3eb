package cpu

import (
	"math"
	"slices"

	"github.com/warpvec/warpvec/internal/ranges"
)

// minGroupLength is the length below which groups save too little, and all of src is sorted.
const minGroupLength = 4

// TopK writes the start of src's stable sort to dst.
//
// It divides src into groups of adjacent elements, and sorts the groups stably by their minima. An element of any later
// group comes after the k minima of the first k groups, so only the elements of those groups need to be sorted.
func TopK[T any](s *Scratch, dst, src *ranges.View[T], less func(a, b T) bool) error {
	if dst.Len() == 0 {
		return nil
	}
	candidates, err := topCandidates(s, src, dst.Len(), less)
	if err != nil {
		return err
	}
	if err := MergeSortReading(s, candidates, candidates, less, less); err != nil {
		return err
	}
	return Copy(dst, candidates.Cut(0, dst.Len()))
}

type group[T any] struct {
	minimum T
	first   int // The index in src at which the group starts.
}

// topCandidates returns a copy of some elements of src, in their order, among which are the k least.
func topCandidates[T any](s *Scratch, src *ranges.View[T], k int, less func(a, b T) bool) (*ranges.View[T], error) {
	n := src.Len()
	length := int(math.Sqrt(float64(n / k))) // This makes the groups as many as the candidates.
	if length < minGroupLength {
		return snapshot(s, src, true)
	}
	groups, err := groupMinima(s, src, length, less)
	if err != nil {
		return nil, err
	}
	spare, err := take[group[T]](s, len(groups))
	if err != nil {
		return nil, err
	}
	err = sortInParallel(groups, spare, func(a, b group[T]) bool { return less(a.minimum, b.minimum) })
	if err != nil {
		return nil, err
	}

	firsts, err := take[int](s, k+1)
	if err != nil {
		return nil, err
	}
	for i := range k {
		firsts[i] = groups[i].first
	}
	slices.Sort(firsts[:k])
	firsts[k] = n - n%length // The elements after the last whole group are always candidates.
	candidates, err := takeRange[T](s, k*length+n%length)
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

// groupMinima returns the whole groups of the given length, each with its least element.
func groupMinima[T any](s *Scratch, src *ranges.View[T], length int, less func(a, b T) bool) ([]group[T], error) {
	groups, err := take[group[T]](s, src.Len()/length)
	if err != nil {
		return nil, err
	}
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
