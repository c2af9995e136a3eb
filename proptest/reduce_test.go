package proptest

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/iter"
)

func folded[T any](sum T, values []T, op func(a, b T) T) T {
	for _, x := range values {
		sum = op(sum, x)
	}
	return sum
}

// checkResult returns the error of a call that returns a value, or else an error if that value is wrong.
func checkResult[T any](got, want T, err error) error {
	if err == nil && !alike(reflect.ValueOf(got), reflect.ValueOf(want), tolerance{}) {
		return fmt.Errorf("the call returned %.200s, but should return %.200s", fmt.Sprint(got), fmt.Sprint(want))
	}
	return err
}

// firstBest returns the index of the first element that no other beats, or -1.
func firstBest[T any](values []T, beats func(a, b T) bool) int {
	best := min(0, len(values)-1)
	for i, x := range values {
		if beats(x, values[best]) {
			best = i
		}
	}
	return best
}

// unevenOffsets returns the offsets of segments within n elements: few or many, alike or not, some empty.
func unevenOffsets(seed uint64, n int) []int32 {
	random := rand.New(rand.NewPCG(seed, 1))
	lo := random.IntN(n/4+1) * random.IntN(2)
	hi := n - random.IntN(n/4+1)*random.IntN(2)
	offsets := make([]int32, 1+[]int{0, 1, 5, n / 300, n / 3, 2 * n}[random.IntN(6)])
	crowded := random.IntN(2) == 0
	for i := range offsets {
		offsets[i] = int32(lo + random.IntN(hi-lo+1))
		if crowded && i > 3 {
			offsets[i] = max(int32(lo), offsets[i%4]-random.Int32N(9)*random.Int32N(2))
		}
	}
	slices.Sort(offsets)
	return offsets
}

func reductionChecks[T comparable]() map[string]passCheck[T] {
	return map[string]passCheck[T]{
		"Reduce": func(p pass[T]) error {
			src := p.source()
			init := p.anyValue()
			dst, out := upload(p.testbed, []T{init})
			want := folded(init, src.all(), p.op)
			got, err := algo.Reduce(p.dev, src.Range, init, p.op)
			if err == nil {
				err = algo.ReduceInto(p.dev, dst, src.Range, init, p.op)
			}
			return p.compare(checkResult(got, want, err), func() { out[0] = want })
		},
		"Count": func(p pass[T]) error {
			src := p.source()
			dst, out := upload(p.testbed, []int{-7})
			want := len(filtered(src.all(), p.keep))
			got, err := algo.Count(p.dev, src.Range, p.keep)
			if err == nil {
				err = algo.CountInto(p.dev, dst, src.Range, p.keep)
			}
			return p.compare(checkResult(got, want, err), func() { out[0] = want })
		},
		"ArgMin": func(p pass[T]) error {
			src := p.source()
			dst, out := upload(p.testbed, []int{-7})
			want := firstBest(src.all(), p.less)
			got, err := algo.ArgMin(p.dev, src.Range, p.less)
			if err == nil {
				err = algo.ArgMinInto(p.dev, dst, src.Range, p.less)
			}
			return p.compare(checkResult(got, want, err), func() { out[0] = want })
		},
		"ArgMax": func(p pass[T]) error {
			src := p.source()
			dst, out := upload(p.testbed, []int{-7})
			want := firstBest(src.all(), func(a, b T) bool { return p.less(b, a) })
			got, err := algo.ArgMax(p.dev, src.Range, p.less)
			if err == nil {
				err = algo.ArgMaxInto(p.dev, dst, src.Range, p.less)
			}
			return p.compare(checkResult(got, want, err), func() { out[0] = want })
		},
		"SegmentedReduce": func(p pass[T]) error {
			src := p.source()
			init := p.anyValue()
			offsets, bounds := upload(p.testbed, unevenOffsets(p.Seed, p.Length))
			p.Length = len(bounds) - 1
			dst := p.destination()
			return p.compare(algo.SegmentedReduce(p.dev, dst.Range, src.Range, offsets, init, p.op), func() {
				values := src.all()
				for i := range dst.Len() {
					dst.set(i, folded(init, values[bounds[i]:bounds[i+1]], p.op))
				}
			})
		},
		"Find": func(p pass[T]) error {
			src := p.source()
			got, err := algo.Find(p.dev, src.Range, p.also)
			return p.compare(checkResult(got, slices.IndexFunc(src.all(), p.also), err), func() {})
		},
		"Equal": func(p pass[T]) error {
			a := p.source()
			values := a.all()
			if p.Length > 0 && p.Seed%2 == 0 {
				values[int(p.Seed/2)%p.Length] = p.anyValue()
			}
			b, _ := upload(p.testbed, values)
			got, err := algo.Equal(p.dev, a.Range, iter.Range[T](b))
			return p.compare(checkResult(got, slices.Equal(a.all(), values), err), func() {})
		},
		"IsSorted": func(p pass[T]) error {
			src := p.source()
			got, err := algo.IsSorted(p.dev, src.Range, p.less)
			return p.compare(checkResult(got, slices.IsSortedFunc(src.all(), threeWay(p.less)), err), func() {})
		},
	}
}
