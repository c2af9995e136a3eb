package proptest

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

var (
	virtualPartitioned = path{"virtual tiles, partitioned beforehand", force.Paths{TuneAsForLength: 1 << 28, VirtualTiles: force.On}}
	tinyPartitioned    = path{"tiny tiles, partitioned beforehand", force.Paths{
		TuneAsForLength: 1 << 28, Tile: force.Tile{Threads: 64, Items: 1},
		SortByKeys: force.Off, // A radix sort cannot take such a tile.
	}}
)

// twoParts divides the trial's elements in two: anywhere, or so that one part is tiny or empty.
func twoParts[T any](b *testbed, less func(a, b T) bool) (first, second []T) {
	all := elements(b.suite, b.trial, 0, less)
	random := rand.New(rand.NewPCG(b.Seed, 99))
	few := min(len(all), random.IntN(3))
	cut := []int{few, len(all) - few, len(all) / 2, random.IntN(len(all) + 1), random.IntN(len(all) + 1)}[random.IntN(5)]
	return all[:cut], all[cut:]
}

func twoSortedParts[T any](b *testbed, less func(a, b T) bool) (first, second []T) {
	first, second = twoParts(b, less)
	slices.SortStableFunc(first, threeWay(less))
	slices.SortStableFunc(second, threeWay(less))
	return first, second
}

func merged[T any](a, b []T, less func(a, b T) bool) (out []T) {
	for len(a) > 0 && len(b) > 0 {
		if less(b[0], a[0]) {
			out = append(out, b[0])
			b = b[1:]
		} else {
			out = append(out, a[0])
			a = a[1:]
		}
	}
	return slices.Concat(out, a, b)
}

func paired[K, V any](keys []K, values []V) []iter.Pair[K, V] {
	pairs := make([]iter.Pair[K, V], len(keys))
	for i := range pairs {
		pairs[i] = iter.Pair[K, V]{First: keys[i], Second: values[i]}
	}
	return pairs
}

func unpair[K, V any](keys []K, values []V, pairs []iter.Pair[K, V]) {
	for i, pair := range pairs {
		keys[i], values[i] = pair.First, pair.Second
	}
}

func merging[T any](t *testing.T, less func(a, b T) bool, options ...Option) {
	s := newSuite(t, less, options)
	s.run(t, onTestbed(s, func(b *testbed) error {
		first, second := twoSortedParts(b, less)
		dst, out := vector[T](b, nil)
		x, _ := upload(b, first)
		y, _ := upload(b, second)
		return b.compare(algo.Merge(b.dev, dst, x, y, less), func() { copy(out, merged(first, second, less)) })
	}))
}

func TestMerge(t *testing.T) {
	t.Parallel()
	some := []Option{upTo(15, 30_000), on(tuned, longTiles)}
	most := []Option{upTo(25, 40_000), around(1248, 10432, 2*10432),
		on(tuned, longTiles, longTilesTuring, longTilesAmpere, tinyTiles, tinyPartitioned, virtualPartitioned)}
	wide := []Option{upTo(10, 2000), on(tuned, longTilesTuring)}

	parallel(t, "int8", func(t *testing.T) { merging(t, ops.Less[int8], some...) })
	parallel(t, "2 bytes", func(t *testing.T) { merging[bytes2](t, lessRecord, some...) })
	parallel(t, "3 bytes", func(t *testing.T) { merging[bytes3](t, lessRecord, some...) })
	parallel(t, "int32", func(t *testing.T) { merging(t, lessHighBits[int32], most...) })
	parallel(t, "float64", func(t *testing.T) { merging(t, ops.Less[float64], some...) })
	parallel(t, "padded", func(t *testing.T) { merging(t, lessPadded, some...) })
	parallel(t, "24 bytes", func(t *testing.T) { merging[bytes24](t, lessAligned, some...) })
	parallel(t, "33 bytes", func(t *testing.T) { merging[bytes33](t, lessRecord, wide...) })
	parallel(t, "1 KiB", func(t *testing.T) { merging[bytes1K](t, lessAligned, wide...) })
	parallel(t, "32 KiB", func(t *testing.T) { merging[largest](t, lessAligned, upTo(3, 200)) })
}

// The second source is a range of another kind than the first, and the values are written backwards.
func TestMergeByKey(t *testing.T) {
	t.Parallel()
	less := lessHighBits[int32]
	s := newSuite(t, less, []Option{upTo(20, 30_000), on(tuned, longTiles)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		first, second := twoSortedParts(b, less)
		keys, keyModel := vector[int32](b, nil)
		values, valueModel := vector[int64](b, nil)
		x, _ := upload(b, first)
		y, _ := upload(b, second)
		numbers := make([]int64, b.Length)
		for i := range numbers {
			numbers[i] = int64(i)
		}
		xValues, _ := upload(b, numbers[:len(first)])
		yValues := iter.Counting(int64(len(first)), len(second))
		return b.compare(algo.MergeByKey(b.dev, keys, iter.Reverse(values), x, xValues, y, yValues, less), func() {
			unpair(keyModel, valueModel, merged(paired(first, numbers), paired(second, numbers[len(first):]),
				func(x, y iter.Pair[int32, int64]) bool { return less(x.First, y.First) }))
			slices.Reverse(valueModel)
		})
	}))
}

// The Span's bounds check shows that the comparator sees nothing but real elements.
func TestMergeOfIndices(t *testing.T) {
	t.Parallel()
	const bias = 1 << 20 // So that neither a zero nor a guard passes for an index.
	less := func(keys device.Span[int16], a, b int32) bool { return keys.At(int(a-bias)) < keys.At(int(b-bias)) }
	s := newSuite(t, ops.Bind2(device.Span[int16]{}, less), []Option{upTo(15, 30_000), on(tuned, longTiles)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		first, second := twoSortedParts(b, ops.Less[int16])
		keys, keyModel := upload(b, slices.Concat(first, second))
		order, model := vector[int32](b, nil)
		x, y := iter.Counting[int32](bias, len(first)), iter.Counting(int32(bias+len(first)), len(second))
		return b.compare(algo.Merge(b.dev, order, x, y, ops.Bind2(keys.Span(), less)), func() {
			for i := range model {
				model[i] = bias + int32(i)
			}
			slices.SortStableFunc(model, func(x, y int32) int { return cmp.Compare(keyModel[x-bias], keyModel[y-bias]) })
		})
	}))
}

func TestMergeOfUnsortedInputGivesAPermutationOrAnError(t *testing.T) {
	t.Parallel()
	s := newSuite(t, ops.Bind2(0, broken), []Option{upTo(30, 40_000), on(tuned, longTiles, tinyPartitioned)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		first, second := twoParts(b, ops.Less[int32])
		dst, out := vector[int32](b, nil)
		x, _ := upload(b, first)
		y, _ := upload(b, second)
		all := slices.Concat(first, second)
		err := algo.Merge(b.dev, dst, x, y, ops.Bind2(int(b.Seed%5), broken))
		if err == nil {
			err = b.dev.Sync()
		}
		if errors.Is(err, device.ErrComparator) {
			err = dst.CopyFrom(all) // This clears the failure, so the guards can be checked.
		}
		if err == nil {
			err = algo.MergeSort(b.dev, dst, ops.Less[int32])
		}
		return b.compare(err, func() { copy(out, slices.Sorted(slices.Values(all))) })
	}))
}
