package cpu

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/ranges"
)

// eachPart visits the first n elements of pieces that lie end to end, where piece i ends at ends[i]. It divides the
// elements among the cores, not the pieces, which may be very uneven. Each visit is to a part of one piece, of at most
// maxLength elements. newVisitor is called once on each goroutine.
func eachPart(ends []int, n, maxLength int, newVisitor func() func(piece, offset, length int)) error {
	return inParallel(n, func() func(lo, hi int) {
		visit := newVisitor()
		return func(lo, hi int) {
			piece, _ := slices.BinarySearch(ends, lo+1)
			for lo < hi {
				for ends[piece] <= lo {
					piece++
				}
				length := min(maxLength, min(hi, ends[piece])-lo)
				visit(piece, lo-startOf(ends, piece), length)
				lo += length
			}
		}
	})
}

func startOf(ends []int, piece int) int {
	if piece == 0 {
		return 0
	}
	return ends[piece-1]
}

// endsOf returns the running totals of lengths, and their sum.
func endsOf[I constraints.Integer](s *Scratch, lengths []I) (ends []int, total int, err error) {
	ends, err = take[int](s, len(lengths))
	if err != nil {
		return nil, 0, err
	}
	tasks := sharesOf(len(lengths))
	sums := make([]uint64, tasks.count) // None is over tooMany.
	const tooMany = math.MaxInt + 1
	var hasNegative atomic.Bool
	err = tasks.each(func(task, lo, hi int) {
		var sum uint64
		for _, length := range lengths[lo:hi] {
			if length < 0 {
				hasNegative.Store(true)
				return
			}
			sum += min(uint64(length), tooMany-sum)
		}
		sums[task] = sum
	})
	if err != nil || hasNegative.Load() { // A negative count takes precedence over an overflow, as it does on a GPU.
		return nil, 0, cmp.Or(err, errs.NegativeCount)
	}
	starts := make([]int, tasks.count)
	for task, sum := range sums {
		if sum > uint64(math.MaxInt-total) {
			return nil, 0, errs.CountOverflow
		}
		starts[task] = total
		total += int(sum)
	}
	return ends, total, tasks.each(func(task, lo, hi int) {
		end := starts[task]
		for i := lo; i < hi; i++ {
			end += int(lengths[i])
			ends[i] = end
		}
	})
}

// CopyRanges copies lengths[i] elements from src[srcStarts[i]:] to dst[dstStarts[i]:].
func CopyRanges[T any, I constraints.Integer](
	s *Scratch, dst, src *ranges.View[T], dstStarts, srcStarts, lengths *ranges.View[I],
) error {
	tos, err := elementsOf(s, dstStarts)
	if err != nil {
		return err
	}
	froms, err := elementsOf(s, srcStarts)
	if err != nil {
		return err
	}
	counts, err := elementsOf(s, lengths)
	if err != nil {
		return err
	}
	hasBadPiece, err := sharesOf(len(counts)).inAny(func(lo, hi int) bool {
		for i := lo; i < hi; i++ {
			if !liesWithin(tos[i], counts[i], dst.Len()) || !liesWithin(froms[i], counts[i], src.Len()) {
				return true
			}
		}
		return false
	})
	if err != nil || hasBadPiece {
		return cmp.Or(err, errs.BadPiece)
	}
	ends, total, err := endsOf(s, counts)
	if err != nil {
		return err
	}
	return eachPart(ends, total, blockLength(&dst.Node), func() func(piece, offset, length int) {
		read, write := src.NewReader(), dst.NewWriter()
		return func(piece, offset, length int) {
			values := read(ranges.Block{First: int(froms[piece]) + offset, Len: length})
			write(ranges.Block{First: int(tos[piece]) + offset, Len: length}, values)
		}
	})
}

// liesWithin reports whether a piece lies within n elements. As unsigned numbers, negative ones are too large to.
func liesWithin[I constraints.Integer](start, length I, n int) bool {
	return uint64(start) <= uint64(n) && uint64(length) <= uint64(n)-uint64(start)
}

// RunLengthDecode writes each key as often as its count says, as far as dst reaches, and returns the counts' sum.
func RunLengthDecode[T any, I constraints.Integer](
	s *Scratch, dst, keys *ranges.View[T], counts *ranges.View[I],
) (int, error) {
	lengths, err := elementsOf(s, counts)
	if err != nil {
		return 0, err
	}
	ends, total, err := endsOf(s, lengths)
	if err != nil {
		return 0, err
	}
	direct := dst.Slice()
	return total, eachPart(ends, min(total, dst.Len()), blockLength(&dst.Node), func() func(run, offset, length int) {
		read, write := keys.NewReader(), dst.NewWriter()
		var buffer []T
		return func(run, offset, length int) {
			key := read(ranges.Block{First: run, Len: 1})[0]
			first := startOf(ends, run) + offset
			if direct != nil {
				setAll(direct[first:][:length], key)
				return
			}
			setAll(ranges.Resized(&buffer, length), key)
			write(ranges.Block{First: first, Len: length}, buffer)
		}
	})
}
