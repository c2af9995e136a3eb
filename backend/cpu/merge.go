package cpu

import "github.com/warpvec/warpvec/internal/ranges"

// Merge merges a and b stably into dst. Whatever less answers, the result is a permutation.
func Merge[T any](dst, a, b *ranges.View[T], less func(a, b T) bool) error {
	partitions, err := partitionMerge(a.Len(), b.Len(), func(p partition, count int) (head, rest partition) {
		return newMergeInputs(a, b, less).split(p, count)
	})
	if err != nil {
		return err
	}
	return eachInParallel(len(partitions), func(task int) {
		inputs := newMergeInputs(a, b, less)
		write := dst.NewWriter()
		var in, out []T
		for rest := partitions[task]; rest.length() > 0; {
			var p partition
			p, rest = inputs.split(rest, min(rest.length(), mergeBlockLength(dst.Size())))
			in = append(in[:0], readBetween(inputs.readA, p.a, p.aEnd)...)
			in = append(in, readBetween(inputs.readB, p.b, p.bEnd)...)
			merge(ranges.Resized(&out, len(in)), in, partition{0, p.aEnd - p.a, p.aEnd - p.a, len(in)}, less)
			write(ranges.Block{First: p.a + p.b, Len: len(out)}, out)
		}
	})
}

// mergeBlockLength returns how many elements of the given size to merge at a time, so that they stay in the cache.
func mergeBlockLength(size int) int { return min(2048, max(16, 16<<10/size)) }

// partitionMerge divides the merge of two ranges into a partition for each task. It splits each off what the one before
// has left, so the partitions cover both ranges exactly even if those are not sorted.
func partitionMerge(aLength, bLength int, split func(p partition, count int) (head, rest partition)) ([]partition, error) {
	rest := partition{0, aLength, 0, bLength}
	partitions := make([]partition, mergeTasks(rest.length()))
	err := serially(func() {
		for task := range partitions {
			partitions[task], rest = split(rest, rest.length()/(len(partitions)-task))
		}
	})
	return partitions, err
}

// mergeInputs is one goroutine's access to two sorted ranges.
type mergeInputs[T any] struct {
	readA, readB ranges.Reader[T]
	less         func(a, b T) bool
}

func newMergeInputs[T any](a, b *ranges.View[T], less func(a, b T) bool) mergeInputs[T] {
	return mergeInputs[T]{a.NewReader(), b.NewReader(), less}
}

func (s mergeInputs[T]) a(i int) T { return readBetween(s.readA, i, i+1)[0] }
func (s mergeInputs[T]) b(i int) T { return readBetween(s.readB, i, i+1)[0] }

func (s mergeInputs[T]) split(p partition, count int) (head, rest partition) {
	return p.split(count, func(a, b int) bool { return s.less(s.b(b), s.a(a)) })
}

// readBetween returns the elements from lo up to hi.
func readBetween[T any](read ranges.Reader[T], lo, hi int) []T {
	if lo == hi {
		return nil
	}
	return read(ranges.Block{First: lo, Len: hi - lo})
}
