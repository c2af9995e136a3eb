package cpu

import (
	"slices"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/ranges"
)

// Scan writes the running totals of src under op. It is exclusive if it has an init, and inclusive if init is nil.
func Scan[T any](dst, src *ranges.View[T], init *T, op func(T, T) T) error {
	return scanRuns(dst, src, nil, init, op)
}

// ScanByKey is Scan of the values that starts anew with each run of equal keys.
func ScanByKey[K, V any](
	s *Scratch, dst *ranges.View[V], keys *ranges.View[K], values *ranges.View[V], init *V,
	equal func(a, b K) bool, op func(V, V) V,
) error {
	heads, err := headFlags(s, keys, equal)
	if err != nil {
		return err
	}
	return scanRuns(dst, values, heads, init, op)
}

// SegmentedScan is Scan of each segment.
func SegmentedScan[T any, I constraints.Integer](
	s *Scratch, dst, src *ranges.View[T], offsets *ranges.View[I], init *T, op func(T, T) T,
) error {
	bounds, err := readOffsets(s, offsets, src.Len())
	if err != nil {
		return err
	}
	first, last := bounds[0], bounds[len(bounds)-1]
	heads, err := take[byte](s, last-first)
	if err != nil {
		return err
	}
	err = sharesOf(len(bounds) - 1).each(func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			if bounds[i] < bounds[i+1] {
				heads[bounds[i]-first] = 1
			}
		}
	})
	if err != nil {
		return err
	}
	return scanRuns(dst.Cut(first, last), src.Cut(first, last), heads, init, op)
}

// scanRuns starts a scan at the first element and at each of the heads, which may be nil.
func scanRuns[T any](dst, src *ranges.View[T], heads flags, init *T, op func(T, T) T) error {
	c := newCombiner(op)
	if heads != nil {
		c.leafLength = c.leafLengthWithHeads
	}
	earlier := c.newTree() // The totals of the chunks so far, from the last head on.
	if init != nil {
		earlier.addLeaf(*init)
	}
	return eachChunk(src.Len(), src.Size(), func() func(lo, hi int, inOrder inOrder) {
		s := scanner[T]{pairwise: c.newTree(), blocks: newBlockReader(src), out: newOutput(dst), heads: heads, init: init}
		return func(lo, hi int, inOrder inOrder) {
			total, restarts := s.scanChunk(lo, hi)
			var carry *T
			if inOrder(func() {
				if !earlier.isEmpty() {
					carry = new(earlier.total())
				}
				if restarts {
					earlier.clear()
				}
				earlier.addLeaf(total)
			}) {
				s.out.fill(lo, hi-lo, func(out []T) { s.complete(out, lo, carry) })
			}
		}
	})
}

// scanner scans one chunk after another. It first scans each leaf of the chunk by itself, and later puts the total of all that comes
// before in front of those sums. So it calls the operator twice for each element, and a float is rounded few times.
type scanner[T any] struct {
	*pairwise[T] // The totals of the chunk's leaves so far, from the last head on.
	blocks       blockReader[T]
	out          *output[T]
	heads        flags
	init         *T // It is set in an exclusive scan.

	sums   []T
	leaves []leaf[T]
	prefix [1]T
}

// leaf is some adjacent elements of a chunk.
type leaf[T any] struct {
	lo, open, hi int // Those from lo up to open come before any head in the leaf.
	before       T   // The total of the earlier leaves, from the last head on.
}

// scanChunk returns the chunk's total from its last head on, and whether it has a head.
func (s *scanner[T]) scanChunk(lo, hi int) (total T, restarts bool) {
	ranges.Resized(&s.sums, hi-lo)
	s.leaves = s.leaves[:0]
	s.blocks.each(lo, hi, func(first int, block []T) {
		for values := range slices.Chunk(block, min(s.leafLength, len(block))) {
			l := leaf[T]{lo: first - lo, open: first - lo + len(values), hi: first - lo + len(values)}
			if !s.isEmpty() {
				l.before = s.total()
			}
			sums, heads := s.sums[l.lo:l.hi], s.heads.between(first, first+len(values))
			if head := heads.first(); head >= 0 {
				l.open, restarts = l.lo+head, true
				s.clear()
				values = s.withInit(sums, values, heads)
			} else {
				heads = nil
			}
			s.scan(sums, values, heads)
			s.addLeaf(sums[len(sums)-1])
			s.leaves = append(s.leaves, l)
			first += len(values)
		}
	})
	return s.finish(), restarts
}

// withInit returns the values with any init in front of each head. It may use room.
func (s *scanner[T]) withInit(room, values []T, heads flags) []T {
	if s.init == nil {
		return values
	}
	copy(room, values)
	for i := range heads.all() {
		room[i] = s.op(*s.init, room[i])
	}
	return room
}

// complete writes the results of the chunk that starts at first. carry is the total before that, if there is any.
func (s *scanner[T]) complete(out []T, first int, carry *T) {
	for i, l := range s.leaves {
		hasPrefix := i > 0 || carry != nil
		switch {
		case i > 0 && carry != nil:
			s.prefix[0] = s.op(*carry, l.before)
		case i > 0:
			s.prefix[0] = l.before
		case carry != nil:
			s.prefix[0] = *carry
		}
		if l.open < l.hi {
			carry = nil
		}

		results, sums := out[l.lo:l.hi], s.sums[l.lo:l.hi]
		if s.init != nil { // Each result is the sum at the element before.
			results[0] = s.prefix[0]
			results, sums = results[1:], sums[:len(sums)-1]
		}
		open := min(l.open-l.lo, len(sums))
		if open > 0 && hasPrefix {
			s.prepend(results[:open], sums[:open], s.prefix[:])
			results, sums = results[open:], sums[open:]
		}
		copy(results, sums)
	}
	if s.init != nil {
		for i := range s.heads.between(first, first+len(out)).all() {
			out[i] = *s.init
		}
	}
}
