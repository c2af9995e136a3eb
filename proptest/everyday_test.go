package proptest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// checkVector returns the error of a call that allocates, or else an error if its vector is wrong. It closes the vector.
func checkVector[T comparable](want []T) func(*device.Vector[T], error) error {
	return func(v *device.Vector[T], err error) error {
		if err != nil {
			return err
		}
		got, err := v.ToSlice()
		if err == nil && !slices.Equal(got, want) {
			err = fmt.Errorf("the vector is %.200s, but should be %.200s", fmt.Sprint(got), fmt.Sprint(want))
		}
		return errors.Join(err, v.Close())
	}
}

func everydayChecks[T comparable]() map[string]passCheck[T] {
	return map[string]passCheck[T]{
		"Collect": func(p pass[T]) error {
			src, n := p.source(), topLength(p.trial)+int(p.Seed%2)
			want := src.all()[:min(n, p.Length)]
			return p.compare(checkVector(want)(algo.Collect(p.dev, iter.Take(src.Range, n))), func() {})
		},
		"Filter": func(p pass[T]) error {
			src := p.source()
			return p.compare(checkVector(filtered(src.all(), p.keep))(algo.Filter(p.dev, src.Range, p.keep)), func() {})
		},
		"CollectTopK": func(p pass[T]) error {
			src, k := p.source(), topLength(p.trial)+int(p.Seed%2)
			want := slices.SortedStableFunc(slices.Values(src.all()), threeWay(p.less))[:min(k, p.Length)]
			return p.compare(checkVector(want)(algo.CollectTopK(p.dev, src.Range, k, p.less)), func() {})
		},
		"Swap": func(p pass[T]) error {
			a, b := p.build(true, true), p.build(true, true)
			as, bs := a.all(), b.all()
			return p.compare(algo.Swap(p.dev, a.Range, b.Range), func() {
				a.setFirst(bs)
				b.setFirst(as)
			})
		},
		"Reverse": func(p pass[T]) error {
			r := p.build(true, true)
			reversed := r.all()
			slices.Reverse(reversed)
			return p.compare(algo.Reverse(p.dev, r.Range), func() { r.setFirst(reversed) })
		},
		"PermuteOr": func(p pass[T]) error {
			values, missing, random := p.source(), p.anyValue(), rand.New(rand.NewPCG(p.Seed, 7))
			model := make([]int32, 2*p.Length+3)
			for i := range model {
				model[i] = max(-1, random.Int32N(int32(p.Length/2*3+1))-int32(p.Length/2+1))
			}
			indices, _ := upload(p.testbed, model)
			dst, out := upload(p.testbed, make([]T, len(model)))
			return p.compare(algo.Copy(p.dev, iter.Reverse(dst), iter.Reverse(iter.PermuteOr(values.Range, indices, missing))), func() {
				for i, index := range model {
					out[i] = missing
					if index >= 0 {
						out[i] = values.get(int(index))
					}
				}
			})
		},
		"SelectInto": func(p pass[T]) error {
			dst, src := p.both()
			dst = p.perhapsShort(dst)
			want := filtered(src.all(), p.keep)
			count, n := upload(p.testbed, []int{-7})
			return p.compare(algo.SelectInto(p.dev, dst.Range, count, src.Range, p.keep), func() {
				dst.setFirst(want)
				n[0] = len(want)
			})
		},
		"UniqueInto": func(p pass[T]) error {
			dst, src := p.both()
			dst = p.perhapsShort(dst)
			want := firsts(runs(src.all(), p.equal), src.all())
			negated, n := upload(p.testbed, []int{-7})
			return p.compare(algo.UniqueInto(p.dev, dst.Range, iter.MapOutput(negated, ops.Negate[int]), src.Range, p.equal), func() {
				dst.setFirst(want)
				n[0] = -len(want)
			})
		},
		"ReduceByKeyInto": func(p pass[T]) error {
			dstKeys, keys, dstValues, values := p.destination(), p.source(), p.perhapsShort(p.destination()), p.source()
			bounds, all := runs(keys.all(), p.equal), values.all()
			count, n := upload(p.testbed, []int{-7})
			err := algo.ReduceByKeyInto(p.dev, dstKeys.Range, dstValues.Range, count, keys.Range, values.Range, p.equal, p.op)
			return p.compare(err, func() {
				dstKeys.setFirst(firsts(bounds, keys.all()))
				dstValues.setFirst(perRun(bounds, func(lo, hi int) T { return folded(all[lo], all[lo+1:hi], p.op) }))
				n[0] = len(bounds)
			})
		},
		"SegmentedTopK": func(p pass[T]) error {
			src, k := p.source(), int(p.Seed%5)
			offsets, bounds := upload(p.testbed, unevenOffsets(p.Seed, p.Length))
			p.Length = k * (len(bounds) - 1)
			dst, values := p.destination(), src.all()
			return p.compare(algo.SegmentedTopK(p.dev, dst.Range, src.Range, offsets, k, p.less), func() {
				for i := range len(bounds) - 1 {
					sorted := slices.SortedStableFunc(slices.Values(values[bounds[i]:bounds[i+1]]), threeWay(p.less))
					for rank, x := range sorted[:min(k, len(sorted))] {
						dst.set(i*k+rank, x)
					}
				}
			})
		},
	}
}

func TestEverydayCalls(t *testing.T) {
	t.Parallel()
	parallel(t, "int32", func(t *testing.T) { checkEach(t, everydayChecks[int32](), int32Operators, upTo(16, 40_000)) })
	parallel(t, "39 bytes", func(t *testing.T) {
		checkEach(t, everydayChecks[record[[38]uint8]](), recordOperators[[38]uint8](), upTo(6, 3000))
	})
}

func sortingBy[T any, K ops.Number](t *testing.T, key func(T) K) {
	less := func(a, b T) bool { return ops.Less(key(a), key(b)) }
	s := newSuite(t, key, []Option{upTo(16, 100_000)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		values, model := vector(b, less)
		return b.compare(algo.SortBy(b.dev, values, key), func() { slices.SortStableFunc(model, threeWay(less)) })
	}))
}

func TestSortBy(t *testing.T) {
	t.Parallel()
	parallel(t, "int32 by int8", func(t *testing.T) { sortingBy(t, func(x int32) int8 { return int8(x >> 8) }) })
	parallel(t, "12 bytes by float32", func(t *testing.T) { sortingBy(t, func(x bytes12) float32 { return x.Rest[1] }) })
	parallel(t, "88 bytes by uint64", func(t *testing.T) { sortingBy(t, func(x bytes88) uint64 { return x.Key }) })
}

func argSorting[I int32 | int, K ops.Number](t *testing.T, backwards bool) {
	s := newSuite(t, ops.Less[K], []Option{upTo(16, 100_000)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		keys, keyModel := vector(b, ops.Less[K])
		indices, model := vector[I](b, nil)
		dst := iter.Range[I](indices)
		if backwards {
			dst = iter.Reverse(dst)
		}
		return b.compare(algo.ArgSort(b.dev, dst, keys), func() {
			for i, index := range naturalOrder(keyModel, false) {
				model[i] = I(index)
			}
			if backwards {
				slices.Reverse(model)
			}
		})
	}))
}

func TestArgSort(t *testing.T) {
	t.Parallel()
	parallel(t, "float32 to int", func(t *testing.T) { argSorting[int, float32](t, false) })
	parallel(t, "int64 to int32", func(t *testing.T) { argSorting[int32, int64](t, false) })
	parallel(t, "uint8 to int32, backwards", func(t *testing.T) { argSorting[int32, uint8](t, true) })
}
