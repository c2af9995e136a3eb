package cpu

import (
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Copy sets each element of dst to src's. If both are contiguous, they may overlap in any way.
func Copy[T any](dst, src *ranges.View[T]) error {
	to, from := dst.Slice(), src.Slice()
	switch {
	case to == nil || from == nil:
		return produce(dst, func() func(ranges.Block, []T) {
			read := src.NewReader()
			return func(block ranges.Block, out []T) { copy(out, read(block)) }
		})
	case dst.Region.Overlaps(src.Region):
		copy(to, from)
		return nil
	}
	return inParallel(len(to), func() func(lo, hi int) {
		return func(lo, hi int) { copy(to[lo:hi], from[lo:hi]) }
	})
}

// Fill sets each element of dst to value.
func Fill[T any](dst *ranges.View[T], value T) error {
	return produce(dst, func() func(ranges.Block, []T) {
		return func(_ ranges.Block, out []T) { setAll(out, value) }
	})
}

// setAll sets every element of s to value. It sets a few and then keeps doubling them with copy, which beats a loop.
func setAll[T any](s []T, value T) {
	done := min(len(s), 16)
	for i := range s[:done] {
		s[i] = value
	}
	for done < len(s) {
		done += copy(s[done:], s[:done])
	}
}

// CopyBatched copies each source to its destination. All are contiguous, and no destination overlaps anything.
func CopyBatched(s *Scratch, dsts, srcs []*memory.Region) error {
	ends, err := take[int](s, len(dsts)) // In bytes.
	if err != nil {
		return err
	}
	total := 0
	for i, dst := range dsts {
		total += dst.Size()
		ends[i] = total
	}
	return eachPart(ends, total, total, func() func(piece, offset, length int) {
		return func(piece, offset, length int) {
			copy(dsts[piece].HostBytes()[offset:][:length], srcs[piece].HostBytes()[offset:])
		}
	})
}
