package cpu

import (
	"bytes"
	"iter"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// flags has a byte for each of some elements. It is 1 if the element is selected or is the head of a run, and
// otherwise 0. Only a partition into three parts also uses 2.
type flags []byte

// between returns the flags from lo up to hi, or nil if there are none at all.
func (f flags) between(lo, hi int) flags {
	if f == nil {
		return nil
	}
	return f[lo:hi]
}

// first returns the index of the first 1, or -1.
func (f flags) first() int { return bytes.IndexByte(f, 1) }

// all yields the index of each 1.
func (f flags) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, flag := range f {
			if flag == 1 && !yield(i) {
				return
			}
		}
	}
}

// count returns how many elements have the given flag.
func (f flags) count(flag byte) int { return bytes.Count(f, []byte{flag}) }

// match flags each value with the number of the first test that it passes, counting from 1, or else with 0.
func match[T any](out flags, values []T, tests []func(T) bool) {
	ranges.Apply(memory.As[bool](out), values, tests[0]) // A bool is the byte 0 or 1.
	if len(tests) == 1 {
		return
	}
	second := tests[1]
	for i, x := range values[:len(out)] {
		if out[i] == 0 && second(x) {
			out[i] = 2
		}
	}
}

// headFlags flags the first element of each run of equal keys.
func headFlags[T any](s *Scratch, keys *ranges.View[T], equal func(a, b T) bool) (flags, error) {
	n := keys.Len()
	room, err := takeRange[byte](s, n)
	if err != nil || n == 0 {
		return nil, err
	}
	room.Slice()[0] = 1
	compare := loopOf(equal)
	return room.Slice(), produce(room.Cut(1, n), func() func(ranges.Block, []byte) {
		read := keys.NewReader()
		return func(block ranges.Block, heads []byte) {
			neighbours := read(ranges.Block{First: block.First, Len: block.Len + 1})
			compare(memory.As[bool](heads), neighbours, neighbours[1:])
			for i := range heads {
				heads[i] ^= 1
			}
		}
	})
}
