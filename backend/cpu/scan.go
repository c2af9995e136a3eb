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

// scanRuns starts a scan at the first element and at each of the heads, which may be nil. It reduces and then scans:
// a first pass finds the running total that each task starts from, its carry, and in a second all tasks scan at once.
func scanRuns[T any](dst, src *ranges.View[T], heads flags, init *T, op func(T, T) T) error {
	tasks := sharesOf(src.Len())
	blank := scanner[T]{tree: newPairwise(op), init: init}
	carries, err := findCarries(tasks, src, heads, blank)
	if err != nil {
		return err
	}
	return tasks.each(func(task, lo, hi int) {
		write := dst.NewWriter()
		s := blank
		if task > 0 {
			s.resume(carries[task-1])
		}
		var buffer []T
		inBlocks(src, lo, hi, func(first int, values []T) {
			out := ranges.Resized(&buffer, len(values))
			s.scan(out, values, heads[min(first, len(heads)):])
			write(ranges.Block{First: first, Len: len(out)}, out)
		})
	})
}

// findCarries returns the running total at the end of each task but the last.
func findCarries[T any](tasks shares, src *ranges.View[T], heads flags, s scanner[T]) ([]T, error) {
	if tasks.count <= 1 {
		return nil, nil
	}
	op := s.tree.op
	// Each task first reduces its share from the last head on. A scan of those totals then gives the carries.
	carries := make([]T, tasks.count-1)
	restarts := make(flags, tasks.count-1) // The tasks in which a run starts.
	err := eachInParallel(len(carries), func(task int) {
		lo, hi := tasks.bounds(task)
		from := lo
		if heads != nil {
			for from = hi - 1; from > lo && heads[from] == 0; from-- {
				continue
			}
		}
		carries[task] = fold(src, from, hi, op)
		if from == 0 || heads != nil && heads[from] != 0 {
			restarts[task] = 1
			if s.init != nil {
				carries[task] = op(*s.init, carries[task])
			}
		}
	})
	if err != nil {
		return nil, err
	}
	s.init = nil // The totals that need it include it already.
	return carries, serially(func() { s.scan(carries, slices.Clone(carries), restarts) })
}

// scanner keeps a running total. For floats it keeps that in a pairwise tree, so each element takes a second call of
// the operator, to put the full leaves in front of the current one.
type scanner[T any] struct {
	tree pairwise[T]
	init *T

	started  bool // Whether there is a running total yet.
	room     int  // How many more operands the current leaf takes.
	prefixes []T  // The total of each of the tree's subtrees together with those before it.
	leaf     T    // The total of the current leaf.
	result   T    // The running total so far, which an exclusive scan writes next.
}

// resume makes the scanner go on from an earlier running total.
func (s *scanner[T]) resume(result T) {
	s.started = true
	s.leaf, s.result = result, result
	if s.tree.leafLength != floatLeaf { // For floats, the earlier total makes a full leaf by itself.
		s.room = s.tree.leafLength
	}
}

// scan writes the running totals of the next values to out. heads has their head flags, or is empty.
func (s *scanner[T]) scan(out, values []T, heads flags) {
	op := s.tree.op
	for i, x := range values {
		switch {
		case !s.started || len(heads) > 0 && heads[i] != 0:
			s.tree.clear()
			s.started = true
			s.prefixes = s.prefixes[:0]
			s.room = s.tree.leafLength - 1
			s.leaf = x
			if s.init != nil {
				s.result = *s.init
				s.leaf = op(*s.init, x)
			}
		case s.room > 0:
			s.room--
			s.leaf = op(s.leaf, x)
		default:
			s.closeLeaf()
			s.room = s.tree.leafLength - 1
			s.leaf = x
		}
		result := s.leaf
		if n := len(s.prefixes); n > 0 {
			result = op(s.prefixes[n-1], result)
		}
		if s.init == nil {
			out[i] = result
		} else {
			out[i], s.result = s.result, result
		}
	}
}

// closeLeaf adds the current leaf, which is full, to the tree.
func (s *scanner[T]) closeLeaf() {
	s.tree.addLeaf(s.leaf)
	last := len(s.tree.subtrees) - 1
	prefix := s.tree.subtrees[last]
	if last > 0 {
		prefix = s.tree.op(s.prefixes[last-1], prefix)
	}
	s.prefixes = append(s.prefixes[:last], prefix)
}
