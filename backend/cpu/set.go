package cpu

import (
	"sort"

	"github.com/warpvec/warpvec/internal/ranges"
)

// SetOperation pairs off equal elements of a and b, writes those that it keeps to dst as far as they fit, and
// returns how many it keeps.
func SetOperation[T any](s *Scratch, dst, a, b *ranges.View[T], less func(a, b T) bool, keep ranges.Keep) (int, error) {
	partitions, err := partitionMerge(a.Len(), b.Len(), func(p partition, count int) (head, rest partition) {
		return newMergeInputs(a, b, less).splitBetweenPairs(p, count)
	})
	if err != nil {
		return 0, err
	}
	mostResults := func(task int) int { return min(partitions[task].length(), dst.Len()) }
	buffers, err := takeEach[T](s, len(partitions), mostResults)
	if err != nil {
		return 0, err
	}

	length := mergeBlockLength(dst.Size())
	results := make([]kept[T], len(partitions))
	err = eachInParallel(len(partitions), func(task int) {
		results[task] = newMergeInputs(a, b, less).operate(partitions[task], keep, buffers[task], length)
	})
	if err != nil {
		return 0, err
	}
	starts := make([]int, len(results)+1)
	for task, result := range results {
		starts[task+1] = starts[task] + result.count
	}
	return starts[len(results)], eachInParallel(len(results), func(task int) {
		write := dst.NewWriter()
		at, elements := starts[task], results[task].elements
		for len(elements) > 0 && at < dst.Len() {
			n := min(len(elements), dst.Len()-at, length)
			write(ranges.Block{First: at, Len: n}, elements[:n])
			at, elements = at+n, elements[n:]
		}
	})
}

// kept counts a task's results, and holds as many as it has room for.
type kept[T any] struct {
	elements []T
	count    int
}

func (k *kept[T]) addIf(wanted bool, x T) {
	if wanted {
		k.count++
		if k.count <= cap(k.elements) {
			k.elements = append(k.elements, x)
		}
	}
}

// operate runs a set operation on a partition, which it reads in blocks of the given length. The results go to buffer.
func (s mergeInputs[T]) operate(p partition, keep ranges.Keep, buffer []T, length int) kept[T] {
	out := kept[T]{elements: buffer[:0]}
	var a, b []T
	for p.length()+len(a)+len(b) > 0 {
		if len(a) == 0 {
			a = readBetween(s.readA, p.a, p.a+min(length, p.aEnd-p.a))
			p.a += len(a)
		}
		if len(b) == 0 {
			b = readBetween(s.readB, p.b, p.b+min(length, p.bEnd-p.b))
			p.b += len(b)
		}
		switch {
		case len(b) == 0 || len(a) > 0 && s.less(a[0], b[0]):
			out.addIf(keep.OnlyA, a[0])
			a = a[1:]
		case len(a) == 0 || s.less(b[0], a[0]):
			out.addIf(keep.OnlyB, b[0])
			b = b[1:]
		default:
			out.addIf(keep.Pairs, a[0])
			a, b = a[1:], b[1:]
		}
	}
	return out
}

// splitBetweenPairs is split for a set operation, where the i-th of some equal elements in a pairs off with the
// i-th of them in b. A merge takes all those of a first, so its split could part a pair. The split is therefore
// moved until the head has equally many of them from each side, or as nearly so as the inputs allow.
func (s mergeInputs[T]) splitBetweenPairs(p partition, count int) (head, rest partition) {
	head, rest = s.split(p, count)
	if rest.b == rest.bEnd {
		return head, rest
	}
	key := s.b(rest.b)
	// The head ends with fromA elements of a and fromB elements of b that equal key.
	fromA := sort.Search(head.aEnd-head.a, func(i int) bool { return s.less(s.a(rest.a-1-i), key) })
	fromB := sort.Search(head.bEnd-head.b, func(i int) bool { return s.less(s.b(rest.b-1-i), key) })
	if fromB >= fromA {
		return head, rest
	}
	// The head takes up to half the difference more from b, and gives back about as many to a.
	more := sort.Search(min(rest.bEnd-rest.b, (fromA-fromB+1)/2), func(i int) bool { return s.less(key, s.b(rest.b+i)) })
	return p.splitAt(rest.a-fromA+max(fromA-more, fromB+more), rest.b+more)
}
