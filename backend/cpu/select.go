package cpu

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Select copies the elements for which keep is true, as many as dst holds, and returns how many there are.
func Select[T any](dst, src *ranges.View[T], keep func(T) bool) (int, error) {
	sizes, err := distribute([]*ranges.View[T]{dst}, src, func() dealer[T] {
		return func(parts [][]T, _ int, values []T) { parts[0] = appendKept(parts[0], values, keep) }
	})
	return sizes[0], err
}

// SelectFlagged is Select for the elements at whose index keep is true.
func SelectFlagged[T any](dst, src *ranges.View[T], keep *ranges.View[bool]) (int, error) {
	sizes, err := distribute([]*ranges.View[T]{dst}, src, func() dealer[T] {
		read := keep.NewReader()
		return func(parts [][]T, first int, values []T) {
			parts[0] = appendFlagged(parts[0], values, memory.Bytes(readBetween(read, first, first+len(values))), 1)
		}
	})
	return sizes[0], err
}

// Split sends each element to the destination of the first test that it passes, or else to the last, and returns how many each
// has been sent.
func Split[T any](dsts []*ranges.View[T], src *ranges.View[T], tests []func(T) bool) ([3]int, error) {
	return distribute(dsts, src, func() dealer[T] {
		var buffer []byte
		return func(parts [][]T, _ int, values []T) {
			match(ranges.Resized(&buffer, len(values)), values, tests)
			deal(parts, values, buffer)
		}
	})
}

// Partition is Split into one range, in which the parts follow each other.
func Partition[T any](s *Scratch, dst, src *ranges.View[T], tests []func(T) bool, inPlace bool) (sizes [3]int, err error) {
	src, err = snapshot(s, src, inPlace)
	if err != nil {
		return sizes, err
	}
	matches, err := take[byte](s, src.Len())
	if err != nil {
		return sizes, err
	}
	var counts [2]atomic.Int64
	err = sharesOf(src.Len()).each(func(_, lo, hi int) {
		inBlocks(src, lo, hi, func(first int, values []T) { match(matches[first:][:len(values)], values, tests) })
		for i := range tests {
			counts[i].Add(int64(flags(matches[lo:hi]).count(byte(i + 1))))
		}
	})
	if err != nil {
		return sizes, err
	}
	dsts := []*ranges.View[T]{dst}
	for i := range tests {
		dsts = append(dsts, dsts[i].Cut(int(counts[i].Load()), dsts[i].Len()))
	}
	return distribute(dsts, src, func() dealer[T] {
		return func(parts [][]T, first int, values []T) { deal(parts, values, matches[first:]) }
	})
}

// errTooLong refuses a selection from about as many elements as a GPU does. It would take hours.
var errTooLong = fmt.Errorf("%w: a selection from more than 2^44 elements", errs.TooLarge)

func checkSelectable(n int) error {
	if uint64(n) > 1<<44 {
		return errTooLong
	}
	return nil
}

// dealer appends each value of a block to the part that it belongs to, if any.
type dealer[T any] func(parts [][]T, first int, values []T)

// distribute copies each part's elements to the start of its destination, in order and as many as that holds, and returns the
// parts' sizes. It can work in place, since a chunk writes only over elements that have been read.
func distribute[T any](dsts []*ranges.View[T], src *ranges.View[T], newDealer func() dealer[T]) (sizes [3]int, err error) {
	if err := checkSelectable(src.Len()); err != nil {
		return sizes, err
	}
	err = eachChunk(src.Len(), src.Size(), func() func(lo, hi int, inOrder inOrder) {
		blocks, deal := newBlockReader(src), newDealer()
		parts, outs := make([][]T, len(dsts)), make([]*output[T], len(dsts))
		for i, dst := range dsts {
			outs[i] = newOutput(dst)
		}
		return func(lo, hi int, inOrder inOrder) {
			for i := range parts {
				parts[i] = slices.Grow(parts[i][:0], hi-lo)
			}
			blocks.each(lo, hi, func(first int, values []T) { deal(parts, first, values) })
			var starts [3]int
			if inOrder(func() {
				starts = sizes
				for i, part := range parts {
					sizes[i] += len(part)
				}
			}) {
				for i, part := range parts {
					outs[i].put(starts[i], part)
				}
			}
		}
	})
	return sizes, err
}

// deal is a dealer by the flags of match.
func deal[T any](parts [][]T, values []T, f flags) {
	if len(parts) == 2 {
		parts[0], parts[1] = appendToEither(parts[0], parts[1], values, f)
		return
	}
	for i := range parts {
		parts[i] = appendFlagged(parts[i], values, f, byte((i+1)%len(parts)))
	}
}

// These loops append within the capacity that is there. They store every value, so that they compile without a branch.

func appendKept[T any](kept, values []T, keep func(T) bool) []T {
	room, count := kept[:cap(kept)], len(kept)
	for _, x := range values {
		room[count] = x
		if keep(x) {
			count++
		}
	}
	return room[:count]
}

func appendFlagged[T any](kept, values []T, f flags, wanted byte) []T {
	room, count := kept[:cap(kept)], len(kept)
	for i, flag := range f[:len(values)] {
		room[count] = values[i]
		if flag == wanted {
			count++
		}
	}
	return room[:count]
}

func appendToEither[T any](kept, others, values []T, f flags) (_, _ []T) {
	count, otherCount := len(kept), len(others)
	kept, others = kept[:cap(kept)], others[:cap(others)]
	for i, flag := range f[:len(values)] {
		kept[count], others[otherCount] = values[i], values[i]
		count += int(flag)
		otherCount += 1 - int(flag)
	}
	return kept[:count], others[:otherCount]
}
