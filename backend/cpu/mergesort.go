package cpu

import (
	"math/bits"

	"github.com/warpvec/warpvec/internal/ranges"
)

// insertionLength is the length up to which a run is sorted by insertion.
const insertionLength = 6

// MergeSort sorts src stably into dst. Whatever less answers, the result is a permutation.
func MergeSort[T any](s *Scratch, dst, src *ranges.View[T], less func(a, b T) bool) error {
	return rearrange(s, dst, src, func(keys, spare []T) error { return sortInParallel(keys, spare, less) })
}

// rearrange is rearrangeInPlace for a sort that needs a spare slice of the same length. The two are its ping-pong buffers.
func rearrange[T any](s *Scratch, dst, src *ranges.View[T], sort func(keys, spare []T) error) error {
	spare, err := take[T](s, dst.Len())
	if err != nil {
		return err
	}
	return rearrangeInPlace(s, dst, src, func(keys []T) error { return sort(keys, spare) })
}

// rearrangeInPlace lets a sort of slices work on any ranges. It copies src to a slice, has sort order that, and leaves the
// result in dst. If dst is contiguous, its own memory is the slice.
func rearrangeInPlace[T any](s *Scratch, dst, src *ranges.View[T], sort func(keys []T) error) (err error) {
	keys := dst.Slice()
	direct := keys != nil
	if !direct {
		keys, err = take[T](s, dst.Len())
		if err != nil {
			return err
		}
	}

	if !direct || src != dst {
		err := eachBlock(&src.Node, func() func(ranges.Block) {
			read := src.NewReader()
			return func(block ranges.Block) { copy(keys[block.First:], read(block)) }
		})
		if err != nil {
			return err
		}
	}
	if err := sort(keys); err != nil {
		return err
	}
	if direct {
		return nil
	}
	return eachBlock(&dst.Node, func() func(ranges.Block) {
		write := dst.NewWriter()
		return func(block ranges.Block) { write(block, keys[block.First:][:block.Len]) }
	})
}

// sortInParallel has each task sort a run, and then merges pairs of runs level by level. Each merge is split into
// partitions, so that every level has work for all the tasks.
func sortInParallel[T any](keys, spare []T, less func(a, b T) bool) error {
	n := len(keys)
	levels := bits.Len(uint(mergeTasks(n))) - 1
	tasks := 1 << levels
	bound := func(task int) int { return task*(n/tasks) + min(task, n%tasks) }

	from, to := keys, spare
	startInSpare := levels%2 == 1 // Each level changes buffers, and the last must end in keys.
	err := eachInParallel(tasks, func(task int) {
		lo, hi := bound(task), bound(task+1)
		sortRun(from[lo:hi], to[lo:hi], startInSpare, less)
	})
	if err != nil {
		return err
	}
	if startInSpare {
		from, to = to, from
	}

	partitions := make([]partition, tasks)
	bFirst := func(a, b int) bool { return less(from[b], from[a]) }
	for width := 2; width <= tasks; width *= 2 {
		err := serially(func() {
			for first := 0; first < tasks; first += width {
				rest := partition{bound(first), bound(first + width/2), bound(first + width/2), bound(first + width)}
				for task := first; task < first+width; task++ {
					partitions[task], rest = rest.split(bound(task+1)-bound(task), bFirst)
				}
			}
		})
		if err != nil {
			return err
		}
		err = eachInParallel(tasks, func(task int) { merge(to[bound(task):bound(task+1)], from, partitions[task], less) })
		if err != nil {
			return err
		}
		from, to = to, from
	}
	return nil
}

// sortRun sorts keys on one core. It leaves the result in spare if toSpare is set, and otherwise in keys.
func sortRun[T any](keys, spare []T, toSpare bool, less func(a, b T) bool) {
	from, to := spare, keys
	if toSpare {
		from, to = keys, spare
	}
	n := len(keys)
	if n <= insertionLength {
		for i, key := range keys {
			for ; i > 0 && less(key, to[i-1]); i-- {
				to[i] = to[i-1]
			}
			to[i] = key
		}
		return
	}
	sortRun(keys[:n/2], spare[:n/2], !toSpare, less)
	sortRun(keys[n/2:], spare[n/2:], !toSpare, less)
	merge(to, from, partition{0, n / 2, n / 2, n}, less)
}
