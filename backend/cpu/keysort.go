package cpu

import (
	"slices"
	"sync/atomic"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/internal/translate"
	"github.com/warpvec/warpvec/internal/translate/formula"
)

// minKeySortLength is the fewest elements that are worth reading a comparator's source for, which takes milliseconds once.
const minKeySortLength = 1 << 11

// MergeSortReading is MergeSort for a less that stands for the user's comparator. If that is known to compare keys, it computes each
// key once and sorts by those.
func MergeSortReading[T any](s *Scratch, dst, src *ranges.View[T], less func(a, b T) bool, comparator any) error {
	var keys *translate.Keys
	if dst.Len() >= minKeySortLength {
		keys = translate.KeysOf(comparator)
	}
	if keys == nil || keys.MayDifferOnHost {
		return MergeSort(s, dst, src, less)
	}
	if keys.IsWhole(src.Size()) {
		return sortAlone(s, dst, src, keys.OrderOf(0))
	}
	return rearrange(s, dst, src, func(elements, spare []T) error {
		if sorted, err := sortByWords(s, rows{[2][]byte{memory.Bytes(elements), memory.Bytes(spare)}, sizeOf[T]()}, keys); sorted {
			return err
		}
		return sortInParallel(elements, spare, less)
	})
}

// sortByWords sorts stably by each word, from the last. If an element is irregular, or there is no memory for the words, it changes
// nothing and returns false.
func sortByWords(s *Scratch, r rows, keys *translate.Keys) (sorted bool, err error) {
	n, widest := r.len(), 0
	for _, word := range keys.Words {
		widest = max(widest, word.Type().Size)
	}
	room, err := takeEach[uint64](s, 2, func(int) int { return (n*widest + 7) / 8 })
	if err != nil || !allRegular(r, keys) {
		return false, nil //nolint:nilerr // The merge sort needs no more memory.
	}
	sort := sorterFor(s, r)
	if sort == nil {
		return false, nil
	}
	for i, word := range slices.Backward(keys.Words) {
		size := word.Type().Size
		words := [2][]byte{memory.Bytes(room[0])[:n*size], memory.Bytes(room[1])[:n*size]}
		err := eachResult(r, keys, word.Term, func(first int, results []uint64) {
			narrowInto(words[0][first*size:], results, size)
		})
		if err != nil {
			return true, err
		}
		if err := sort(words, r, keys.OrderOf(i)); err != nil {
			return true, err
		}
	}
	return true, nil
}

func allRegular(r rows, keys *translate.Keys) bool {
	if !keys.MayBeIrregular() {
		return true
	}
	var irregular atomic.Bool
	err := eachResult(r, keys, keys.Regular, func(_ int, results []uint64) {
		if slices.Contains(results, 0) {
			irregular.Store(true)
		}
	})
	return err == nil && !irregular.Load()
}

// eachResult computes a formula of each row on all cores, and passes on the results a block at a time.
func eachResult(r rows, keys *translate.Keys, f formula.Term, use func(first int, results []uint64)) error {
	const blockLength = 256
	return inParallel(r.len(), func() func(lo, hi int) {
		program, env := formula.NewProgram(f, blockLength), keys.Environment()
		env.Stride = r.size
		return func(lo, hi int) {
			for ; lo < hi; lo += blockLength {
				env.Elements = r.buffers[0][lo*r.size : hi*r.size]
				use(lo, program.Run(&env, min(blockLength, hi-lo)))
			}
		}
	})
}

// narrowInto stores numbers as integers of the given size.
func narrowInto(out []byte, numbers []uint64, size int) {
	switch size {
	case 1:
		convertAll(out, numbers)
	case 2:
		convertAll(memory.As[uint16](out), numbers)
	case 4:
		convertAll(memory.As[uint32](out), numbers)
	default:
		copy(memory.As[uint64](out), numbers)
	}
}

func convertAll[U constraints.Unsigned](out []U, numbers []uint64) {
	for i, x := range numbers {
		out[i] = U(x)
	}
}
