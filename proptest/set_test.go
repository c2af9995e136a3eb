package proptest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// setOperation is an algorithm with its model. keep takes the elements of a and of b that all equal each other, and
// returns those that the operation keeps. pairs is the length of the shorter side.
type setOperation[T any] struct {
	call func(ex device.Executor, dst, a, b iter.Range[T], less func(a, b T) bool) (int, error)
	keep func(a, b []T, pairs int) []T
}

func setOperations[T any]() []setOperation[T] {
	return []setOperation[T]{
		{algo.SetUnion[T], func(a, b []T, pairs int) []T { return slices.Concat(a, b[pairs:]) }},
		{algo.SetSymmetricDifference[T], func(a, b []T, pairs int) []T { return slices.Concat(a[pairs:], b[pairs:]) }},
		{algo.SetIntersection[T], func(a, _ []T, pairs int) []T { return a[:pairs] }},
		{algo.SetDifference[T], func(a, _ []T, pairs int) []T { return a[pairs:] }},
	}
}

func (o setOperation[T]) model(a, b []T, less func(a, b T) bool) (kept []T) {
	for len(a)+len(b) > 0 {
		least := merged(a[:min(1, len(a))], b[:min(1, len(b))], less)[0]
		m := sort.Search(len(a), func(i int) bool { return less(least, a[i]) })
		n := sort.Search(len(b), func(i int) bool { return less(least, b[i]) })
		kept = append(kept, o.keep(a[:m], b[:n], min(m, n))...)
		a, b = a[m:], b[n:]
	}
	return kept
}

// checkSetOperations checks the first few of setOperations, with a destination that is too long, just long enough or
// too short. wrap is applied to the destination and to the second source.
func checkSetOperations[T any](
	t *testing.T, operations int, less func(a, b T) bool, wrap func(iter.Range[T]) iter.Range[T], options ...Option,
) {
	s := newSuite(t, less, options)
	s.run(t, onTestbed(s, func(b *testbed) error {
		operation := setOperations[T]()[int(b.Seed)%operations]
		first, second := twoSortedParts(b, less)
		want := operation.model(first, second, less)
		room := []int{b.Length, len(want), len(want) / 2}[b.Seed/4%3]
		dst, out := upload(b, elements(b.suite, b.trial, 1, less)[:room])
		x, _ := upload(b, first)
		y, _ := upload(b, second)

		count, err := operation.call(b.dev, wrap(dst), x, wrap(y), less)
		if count != len(want) || errors.Is(err, device.ErrLength) != (room < len(want)) {
			return errors.Join(fmt.Errorf("%d results in room for %d, but there should be %d", count, room, len(want)), err)
		}
		if room < len(want) {
			err = nil
		}
		return b.compare(err, func() { copy(out, want) })
	}))
}

func asItIs[T any](x T) T { return x }

func throughOperators[T any](r iter.Range[T]) iter.Range[T] {
	return iter.MapReadWrite(r, asItIs[T], asItIs[T])
}

func TestSetOperations(t *testing.T) {
	t.Parallel()
	some := []Option{upTo(20, 30_000), on(tuned, longTiles)}
	most := []Option{upTo(40, 40_000), around(1791, 7935),
		on(tuned, longTiles, longTilesTuring, longTilesAmpere, tinyTiles)}

	parallel(t, "int8", func(t *testing.T) { checkSetOperations(t, 2, ops.Less[int8], asItIs, some...) })
	parallel(t, "3 bytes", func(t *testing.T) { checkSetOperations[bytes3](t, 2, lessRecord, asItIs, some...) })
	parallel(t, "int32", func(t *testing.T) { checkSetOperations(t, 4, lessHighBits[int32], asItIs, most...) })
	parallel(t, "float64", func(t *testing.T) { checkSetOperations(t, 2, ops.Less[float64], throughOperators, some...) })
	parallel(t, "padded", func(t *testing.T) { checkSetOperations(t, 1, lessPadded, asItIs, some...) })
	parallel(t, "80 bytes", func(t *testing.T) {
		checkSetOperations[bytes80](t, 1, lessAligned, asItIs, upTo(10, 5000), on(tuned, turing))
	})
	parallel(t, "33 bytes", func(t *testing.T) { checkSetOperations[bytes33](t, 4, lessRecord, throughOperators, upTo(20, 5000)) })
	parallel(t, "32 KiB", func(t *testing.T) { checkSetOperations[largest](t, 1, lessAligned, asItIs, upTo(3, 300)) })
}

// The comparator divides by each operand's low bit, and so panics on a zero and on half of any garbage.
func TestSetOperationsSeeOnlyRealElements(t *testing.T) {
	t.Parallel()
	less := func(a, b int32) bool { return a/(a&1)>>24 < b/(b&1)>>24 }
	odd := Inputs(func(random *rand.Rand) int32 { return int32(random.Uint32() | 1) })
	checkSetOperations(t, 1, less, asItIs, odd, upTo(20, 20_000), on(tuned, longTiles))
}

func TestSetUnionOfUnsortedInputWritesOnlyItsElements(t *testing.T) {
	t.Parallel()
	s := newSuite(t, ops.Bind2(0, broken), []Option{upTo(30, 20_000), on(tuned, longTiles, tinyTiles)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		first, second := twoParts(b, ops.Less[int32])
		dst, out := vector[int32](b, nil)
		x, _ := upload(b, first)
		y, _ := upload(b, second)
		count, err := algo.SetUnion(b.dev, dst, x, y, ops.Bind2(int(b.Seed%5), broken))
		if errors.Is(err, device.ErrComparator) {
			return b.compare(dst.CopyFrom(out), func() {}) // This clears the failure, so the guards can be checked.
		}
		got, readErr := dst.Slice(0, count).ToSlice()
		all := slices.Sorted(slices.Values(slices.Concat(first, second)))
		for _, element := range got {
			if _, found := slices.BinarySearch(all, element); !found {
				return fmt.Errorf("%d is in neither source", element)
			}
		}
		return b.compare(errors.Join(err, readErr), func() { copy(out, got) })
	}))
}
