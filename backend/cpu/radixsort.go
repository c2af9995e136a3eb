package cpu

import (
	"math/bits"
	"runtime"
	"sync/atomic"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/radix"
	"github.com/warpvec/warpvec/internal/ranges"
)

const (
	maxCachedKeys   = 1 << 17 // A bucket of up to this many keys is taken to fit in the cache.
	maxDigitBits    = 11      // The widest digit for such a bucket.
	longDigitBits   = 8       // The digit for a longer one, where each digit value ties up a cache line and a page.
	maxInsertedKeys = 24      // Up to this many keys are sorted by insertion.
	minRadixShare   = 1 << 14 // Fewer keys are not worth another core.
)

// RadixSort sorts keys stably in place. values, which move with them, may be nil.
func RadixSort[K, V any](s *Scratch, keys *ranges.View[K], values *ranges.View[V], order radix.Order) error {
	if values == nil {
		return sortAlone(s, keys, keys, order)
	}
	return rearrange(s, keys, keys, func(keys, spareKeys []K) error {
		return rearrange(s, values, values, func(values, spareValues []V) error {
			return sortBits([2][]byte{memory.Bytes(keys), memory.Bytes(spareKeys)}, [2][]V{values, spareValues}, order)
		})
	})
}

// sortBits sorts the keys as unsigned integers of their size. keys and values are each a pair of ping-pong buffers.
func sortBits[V any](keys [2][]byte, values [2][]V, order radix.Order) error {
	switch order.Size {
	case 1:
		return sortDigits[uint8](keys, values, order)
	case 2:
		return sortDigits[uint16](keys, values, order)
	case 4:
		return sortDigits[uint32](keys, values, order)
	}
	return sortDigits[uint64](keys, values, order)
}

// digitSorter is a most-significant-digit radix sort. It sorts by rank, the unsigned number that radix.Rank makes of a
// key's bits. It splits the keys into buckets by the leading digit in which their ranks differ, moving them from one
// ping-pong buffer to the other, and then splits each bucket likewise. So all but the first levels work in the cache,
// and wide keys need no more levels than narrow ones.
type digitSorter[U constraints.Unsigned, V any] struct {
	flip, infinity U      // The arguments of radix.Rank.
	keys           [2][]U // The input is in buffer 0, and so is the result.
	values         [2][]V // Empty if there are none.
}

// bucket is the keys from lo up to hi in one of the two buffers.
type bucket struct{ buffer, lo, hi int }

func (b bucket) len() int { return b.hi - b.lo }

// digit is some adjacent bits of a rank.
type digit struct{ shift, width int }

// leadingDigit returns the digit to split n keys by, given the bits in which their ranks differ.
func leadingDigit(varying uint64, n int) digit {
	width := min(maxDigitBits, bits.Len(uint(n))-1)
	if n > maxCachedKeys {
		width = longDigitBits
	}
	top := bits.Len64(varying)
	width = min(width, top-bits.TrailingZeros64(varying))
	return digit{top - width, width}
}

func sortDigits[U constraints.Unsigned, V any](bytes [2][]byte, values [2][]V, order radix.Order) error {
	keys := memory.As[U](bytes[0])
	s := digitSorter[U, V]{U(order.Flip), U(order.Infinity), [2][]U{keys, memory.As[U](bytes[1])}, values}
	// All cores together split the long buckets, until only short ones are left. Each of those is sorted by one core.
	maxTaskLength := max(2*minRadixShare, len(keys)/(2*runtime.GOMAXPROCS(0)))
	var short []bucket
	for pending := []bucket{{0, 0, len(keys)}}; len(pending) > 0; {
		b := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if b.len() <= maxTaskLength {
			short = append(short, b)
			continue
		}
		parts, err := s.splitInParallel(b)
		if err != nil {
			return err
		}
		pending = append(pending, parts...)
	}
	return inParallel(len(short), func() func(lo, hi int) {
		var stack []int
		return func(lo, hi int) {
			for _, b := range short[lo:hi] {
				s.sort(b, &stack)
			}
		}
	})
}

// splitInParallel splits a bucket by its leading digit on all cores, and returns the buckets that remain to be sorted.
func (s *digitSorter[U, V]) splitInParallel(b bucket) (parts []bucket, err error) {
	tasks := shares{b.len(), min(4*runtime.GOMAXPROCS(0), b.len()/minRadixShare)}
	eachShare := func(do func(task int, share bucket)) {
		if err == nil {
			err = tasks.each(func(task, lo, hi int) { do(task, bucket{b.buffer, b.lo + lo, b.lo + hi}) })
		}
	}
	var varying atomic.Uint64
	eachShare(func(_ int, share bucket) { varying.Or(s.varying(share, s.keys[b.buffer][b.lo])) })
	if varying.Load() == 0 {
		eachShare(func(_ int, share bucket) { s.moveToResult(share) })
		return nil, err
	}

	d := leadingDigit(varying.Load(), b.len())
	// For each task and digit value, next holds first the number of keys and then where the next of them goes.
	next := make([][]int, tasks.count)
	for task := range next {
		next[task] = make([]int, 1<<d.width)
	}
	eachShare(func(task int, share bucket) { s.count(share, d, next[task]) })
	end := b.lo
	for value := range 1 << d.width {
		start := end
		for _, counts := range next {
			counts[value], end = end, end+counts[value]
		}
		parts = append(parts, bucket{1 - b.buffer, start, end})
	}
	eachShare(func(task int, share bucket) { s.scatter(share, d, next[task]) })
	return parts, err
}

// sort sorts a bucket on one core. Each level of the recursion pushes its counters onto stack, to avoid allocating.
func (s *digitSorter[U, V]) sort(b bucket, stack *[]int) {
	if b.len() <= maxInsertedKeys {
		s.insertionSort(b)
		return
	}
	varying := s.varying(b, s.keys[b.buffer][b.lo])
	if varying == 0 {
		s.moveToResult(b)
		return
	}
	d := leadingDigit(varying, b.len())
	depth := len(*stack)
	*stack = append(*stack, make([]int, 1<<d.width)...)
	next := (*stack)[depth:]
	s.count(b, d, next)
	end := b.lo
	for value, count := range next {
		next[value], end = end, end+count
	}
	s.scatter(b, d, next)

	rest := bucket{1 - b.buffer, b.lo, b.hi}
	if d.shift <= bits.TrailingZeros64(varying) { // That was the last digit.
		s.moveToResult(rest)
	} else {
		s.sortParts(rest, next, stack)
	}
	*stack = (*stack)[:depth]
}

// sortParts sorts the parts of b that end at ends. One insertion sort serves a whole stretch of short ones.
func (s *digitSorter[U, V]) sortParts(b bucket, ends []int, stack *[]int) {
	start := b.lo
	for _, end := range ends {
		if end-start > maxInsertedKeys {
			s.insertionSort(bucket{b.buffer, b.lo, start})
			s.sort(bucket{b.buffer, start, end}, stack)
			b.lo = end
		}
		start = end
	}
	s.insertionSort(b)
}

// varying returns the bits in which any rank differs from that of key.
func (s *digitSorter[U, V]) varying(b bucket, key U) uint64 {
	var varying U
	// With the rank of key as the bits to flip, Rank returns the bits that differ from it.
	flip, infinity := radix.Rank(key, 0, s.infinity), s.infinity
	for _, key := range s.keys[b.buffer][b.lo:b.hi] {
		varying |= radix.Rank(key, flip, infinity)
	}
	return uint64(varying)
}

// count counts the keys that have each value of a digit.
func (s *digitSorter[U, V]) count(b bucket, d digit, counts []int) {
	flip, infinity := s.flip, s.infinity
	shift, mask := d.shift&63, uint64(len(counts)-1) // The &63 spares each shift a range check.
	for _, key := range s.keys[b.buffer][b.lo:b.hi] {
		counts[uint64(radix.Rank(key, flip, infinity))>>shift&mask]++
	}
}

// scatter moves each key to the other buffer, at the position that next holds for its digit, which it advances.
func (s *digitSorter[U, V]) scatter(b bucket, d digit, next []int) {
	flip, infinity := s.flip, s.infinity
	shift, mask := d.shift&63, uint64(len(next)-1)
	keys, values, oldValues := s.keys[1-b.buffer], s.values[1-b.buffer], s.values[b.buffer]
	for i, key := range s.keys[b.buffer][b.lo:b.hi] {
		position := &next[uint64(radix.Rank(key, flip, infinity))>>shift&mask]
		to := *position
		*position++
		keys[to] = key
		if len(values) > 0 {
			values[to] = oldValues[b.lo+i]
		}
	}
}

// moveToResult brings a bucket to buffer 0, if it is not there.
func (s *digitSorter[U, V]) moveToResult(b bucket) {
	if b.buffer == 0 {
		return
	}
	copy(s.keys[0][b.lo:], s.keys[1][b.lo:b.hi])
	if len(s.values[0]) > 0 {
		copy(s.values[0][b.lo:], s.values[1][b.lo:b.hi])
	}
}

// insertionSort sorts a bucket whose keys all lie near their final places, and leaves it in buffer 0.
func (s *digitSorter[U, V]) insertionSort(b bucket) {
	s.moveToResult(b)
	flip, infinity := s.flip, s.infinity
	keys, values := s.keys[0][b.lo:b.hi], s.values[0]
	for i, key := range keys {
		rank := radix.Rank(key, flip, infinity)
		hole := i
		for ; hole > 0 && rank < radix.Rank(keys[hole-1], flip, infinity); hole-- {
			keys[hole] = keys[hole-1]
		}
		keys[hole] = key
		if len(values) > 0 && hole < i {
			value := values[b.lo+i]
			for j := b.lo + i; j > b.lo+hole; j-- {
				values[j] = values[j-1]
			}
			values[b.lo+hole] = value
		}
	}
}
