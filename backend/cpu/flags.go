package cpu

import (
	"bytes"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Selections, partitions and the algorithms on runs all work in two passes. The first computes a flag for each element,
// and the second compacts the elements that have some flag into the destination.

// flags has a byte for each element of a range. It is 1 if the element is selected or is the head of a run, and
// otherwise 0. Only a partition into three parts also uses 2.
type flags []byte

// matchFlags flags each element with the number of the first test that it passes, counting from 1, or else with 0.
func matchFlags[T any](s *Scratch, src *ranges.View[T], tests ...func(T) bool) (flags, error) {
	matches, err := takeRange[byte](s, src.Len())
	if err != nil {
		return nil, err
	}
	if len(tests) == 1 { // A bool is the byte 0 or 1, so the test's results are the flags.
		return matches.Slice(), Transform(ranges.Store[bool](matches.Region), src, tests[0])
	}
	return matches.Slice(), Transform(matches, src, func(x T) byte {
		for i, test := range tests {
			if test(x) {
				return byte(i + 1)
			}
		}
		return 0
	})
}

// givenFlags flags the true elements of src. The flags are a copy, so the destination may overlap src.
func givenFlags(s *Scratch, src *ranges.View[bool]) (flags, error) {
	copied, err := snapshot(s, src, true)
	if err != nil {
		return nil, err
	}
	return memory.Bytes(copied.Slice()), nil
}

// headFlags flags the first element of each run of equal keys.
func headFlags[T any](s *Scratch, keys *ranges.View[T], equal func(a, b T) bool) (flags, error) {
	n := keys.Len()
	room, err := takeRange[byte](s, n)
	if err != nil || n == 0 {
		return nil, err
	}
	// Comparing first and negating afterwards lets Transform2 see equal itself, which may have a standard loop.
	equalsPrevious := ranges.Store[bool](room.Region).Cut(1, n)
	if err := Transform2(equalsPrevious, keys.Cut(0, n-1), keys.Cut(1, n), equal); err != nil {
		return nil, err
	}
	heads := room.Slice()
	return heads, sharesOf(n).each(func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			heads[i] ^= 1
		}
	})
}

// count returns how many elements have the given flag.
func (f flags) count(flag byte) int { return bytes.Count(f, []byte{flag}) }

// compact copies the elements of src whose flag is wanted to the start of dst, in order, as many as dst holds.
func compact[T any](dst, src *ranges.View[T], f flags, wanted byte) error {
	tasks := sharesOf(len(f))
	starts := make([]int, tasks.count+1) // Where in dst each task begins to write.
	for task := range tasks.count {
		lo, hi := tasks.bounds(task)
		starts[task+1] = starts[task] + f[lo:hi].count(wanted)
	}
	return tasks.each(func(task, lo, hi int) {
		write := dst.NewWriter()
		next := starts[task]
		var buffer []T
		inBlocks(src, lo, hi, func(first int, values []T) {
			kept := ranges.Resized(&buffer, len(values))
			count := 0
			for i, flag := range f[first:][:len(values)] {
				kept[count] = values[i] // Storing every element lets the test compile without a branch.
				if flag == wanted {
					count++
				}
			}
			count = min(count, dst.Len()-next)
			if count > 0 {
				write(ranges.Block{First: next, Len: count}, kept[:count])
				next += count
			}
		})
	})
}
