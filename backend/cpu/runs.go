package cpu

import (
	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// These algorithms write one result for each run of equal keys, as many as a destination holds, and return the number
// of runs. Those with two destinations write the keys last: only the other step takes scratch memory, and a call must
// have all of that before it writes anything.

// Unique writes the first element of each run.
func Unique[T any](s *Scratch, dst, src *ranges.View[T], equal func(a, b T) bool, inPlace bool) (int, error) {
	src, err := snapshot(s, src, inPlace)
	if err != nil {
		return 0, err
	}
	heads, err := headFlags(s, src, equal)
	if err != nil {
		return 0, err
	}
	return heads.count(1), compact(dst, src, heads, 1)
}

// RunLengthEncode writes the first element and the length of each run.
func RunLengthEncode[T any, I constraints.Integer](
	s *Scratch, dstKeys *ranges.View[T], dstLengths *ranges.View[I], src *ranges.View[T], equal func(a, b T) bool,
	inPlace bool,
) (int, error) {
	src, err := snapshot(s, src, inPlace)
	if err != nil {
		return 0, err
	}
	heads, err := headFlags(s, src, equal)
	if err != nil {
		return 0, err
	}
	if err := writeRunLengths(s, dstLengths, heads); err != nil {
		return 0, err
	}
	return heads.count(1), compact(dstKeys, src, heads, 1)
}

func writeRunLengths[I constraints.Integer](s *Scratch, dst *ranges.View[I], heads flags) error {
	offsets, err := runOffsets(s, heads)
	if err != nil {
		return err
	}
	return tabulate(dst, len(offsets)-1, func(run int) I {
		length := offsets[run+1] - offsets[run]
		if int(I(length)) != length {
			panic(ranges.Failure{Err: errs.CountOverflow})
		}
		return I(length)
	})
}

// UniqueByKey writes the first key and the first value of each run.
func UniqueByKey[K, V any](
	s *Scratch, dstKeys *ranges.View[K], dstValues *ranges.View[V], keys *ranges.View[K], values *ranges.View[V],
	equal func(a, b K) bool, inPlace bool,
) (int, error) {
	return byKey(s, dstKeys, keys, values, equal, inPlace, func(values *ranges.View[V], heads flags) error {
		return compact(dstValues, values, heads, 1)
	})
}

// ReduceByKey writes the first key of each run, and the total of its values.
func ReduceByKey[K, V any](
	s *Scratch, dstKeys *ranges.View[K], dstValues *ranges.View[V], keys *ranges.View[K], values *ranges.View[V],
	equal func(a, b K) bool, op func(a, b V) V, inPlace bool,
) (int, error) {
	return byKey(s, dstKeys, keys, values, equal, inPlace, func(values *ranges.View[V], heads flags) error {
		offsets, err := runOffsets(s, heads)
		if err != nil {
			return err
		}
		return reduceSegments(s, dstValues, values, offsets, nil, op)
	})
}

// byKey finds the runs of keys, has writeValues write a value for each, and then writes the first key of each.
func byKey[K, V any](
	s *Scratch, dstKeys, keys *ranges.View[K], values *ranges.View[V], equal func(a, b K) bool, inPlace bool,
	writeValues func(values *ranges.View[V], heads flags) error,
) (int, error) {
	keys, err := snapshot(s, keys, inPlace)
	if err != nil {
		return 0, err
	}
	values, err = snapshot(s, values, inPlace)
	if err != nil {
		return 0, err
	}
	heads, err := headFlags(s, keys, equal)
	if err != nil {
		return 0, err
	}
	if err := writeValues(values, heads); err != nil {
		return 0, err
	}
	return heads.count(1), compact(dstKeys, keys, heads, 1)
}

// runOffsets returns the index of each head followed by the number of elements, which describes the runs as segments.
func runOffsets(s *Scratch, heads flags) ([]int, error) {
	runs := heads.count(1)
	offsets, err := takeRange[int](s, runs+1)
	if err != nil {
		return nil, err
	}
	offsets.Slice()[runs] = len(heads)
	return offsets.Slice(), compact(offsets, ranges.Count(memory.Whole(len(heads))), heads, 1)
}
