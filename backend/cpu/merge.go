package cpu

import "github.com/warpvec/warpvec/internal/ranges"

// Merge merges a and b stably into dst. Whatever less answers, the result is a permutation.
func Merge[T any](dst, a, b *ranges.View[T], less func(a, b T) bool) error {
	pieces, err := shareOut(a.Len(), b.Len(), func(p piece, count int) (head, rest piece) {
		return newSortedPair(a, b, less).split(p, count)
	})
	if err != nil {
		return err
	}
	return eachInParallel(len(pieces), func(task int) {
		pair, write := newSortedPair(a, b, less), dst.NewWriter()
		var in, out []T
		for rest := pieces[task]; rest.length() > 0; {
			var p piece
			p, rest = pair.split(rest, min(rest.length(), mergeBlockLength(dst.Size())))
			in = append(append(in[:0], readSpan(pair.readA, p.a, p.aEnd)...), readSpan(pair.readB, p.b, p.bEnd)...)
			merge(ranges.Resized(&out, len(in)), in, piece{0, p.aEnd - p.a, p.aEnd - p.a, len(in)}, less)
			write(ranges.Block{First: p.a + p.b, Len: len(out)}, out)
		}
	})
}

// mergeBlockLength returns how many elements of a size to merge at a time, within the cache.
func mergeBlockLength(size int) int { return min(2048, max(16, 16<<10/size)) }

// shareOut cuts the merge of two ranges into a piece for each task. Each cut is within what the one before has left,
// so the pieces cover both ranges even if those are not sorted.
func shareOut(aLength, bLength int, split func(p piece, count int) (head, rest piece)) ([]piece, error) {
	rest := piece{0, aLength, 0, bLength}
	pieces := make([]piece, mergeTasks(rest.length()))
	err := serially(func() {
		for task := range pieces {
			pieces[task], rest = split(rest, rest.length()/(len(pieces)-task))
		}
	})
	return pieces, err
}

// sortedPair is one goroutine's access to two sorted ranges.
type sortedPair[T any] struct {
	readA, readB ranges.Reader[T]
	less         func(a, b T) bool
}

func newSortedPair[T any](a, b *ranges.View[T], less func(a, b T) bool) sortedPair[T] {
	return sortedPair[T]{a.NewReader(), b.NewReader(), less}
}

func (s sortedPair[T]) a(i int) T { return readSpan(s.readA, i, i+1)[0] }
func (s sortedPair[T]) b(i int) T { return readSpan(s.readB, i, i+1)[0] }

func (s sortedPair[T]) split(p piece, count int) (head, rest piece) {
	return p.split(count, func(a, b int) bool { return s.less(s.b(b), s.a(a)) })
}

// readSpan returns the elements from lo up to hi.
func readSpan[T any](read ranges.Reader[T], lo, hi int) []T {
	if lo == hi {
		return nil
	}
	return read(ranges.Block{First: lo, Len: hi - lo})
}
