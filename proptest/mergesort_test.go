package proptest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// These paths keep to the merge sort. keysort_test.go has the sorts that read their comparators.
var (
	mergingOnly       = path{"merging", force.Paths{SortByKeys: force.Off}}
	mergingLongTiles  = path{"merging long tiles", force.Paths{SortByKeys: force.Off, TuneAsForLength: 1 << 28}}
	multiway          = path{"multiway", force.Paths{SortByKeys: force.Off, Multiway: true}}
	multiwayAsync     = path{"multiway async copy", force.Paths{SortByKeys: force.Off, Multiway: true, LoadMethod: force.AsyncCopy}}
	multiwayLoads     = path{"multiway loads", force.Paths{SortByKeys: force.Off, Multiway: true, LoadMethod: force.Loads}}
	virtual           = path{"virtual tiles", force.Paths{SortByKeys: force.Off, Multiway: true, VirtualTiles: force.On, SortByIndex: force.Off}}
	direct            = path{"not by index", force.Paths{SortByKeys: force.Off, SortByIndex: force.Off}}
	directMultiway    = path{"not by index, multiway", force.Paths{SortByKeys: force.Off, SortByIndex: force.Off, Multiway: true}}
	directTuring      = path{"not by index sm_75", force.Paths{SortByKeys: force.Off, SortByIndex: force.Off, Architecture: 75}}
	byIndex           = path{"by index", force.Paths{SortByKeys: force.Off, SortByIndex: force.On}}
	noDependentLaunch = path{"no dependent launch", force.Paths{SortByKeys: force.Off, DependentLaunch: force.Off}}
)

func TestMergeSortElements(t *testing.T) {
	t.Parallel()
	some := []Option{upTo(20, 40_000), on(mergingOnly, multiway)}
	most := []Option{upTo(20, 40_000), on(mergingOnly, multiway, multiwayAsync, multiwayLoads, virtual, byIndex)}
	wide := []Option{upTo(12, 3000), on(mergingOnly, direct, directMultiway, directTuring, virtual, byIndex)}

	parallel(t, "int8", func(t *testing.T) { MergeSort(t, ops.Less[int8], most...) })
	parallel(t, "bool", func(t *testing.T) { MergeSort(t, func(a, b bool) bool { return !a && b }, some...) })
	parallel(t, "uint16", func(t *testing.T) { MergeSort(t, ops.Greater[uint16], some...) })
	parallel(t, "int32", func(t *testing.T) { MergeSort(t, lessHighBits[int32], most...) })
	parallel(t, "float32", func(t *testing.T) { MergeSort(t, ops.Less[float32], some...) })
	parallel(t, "float64", func(t *testing.T) { MergeSort(t, ops.Less[float64], some...) })
	parallel(t, "Int128", func(t *testing.T) { MergeSort(t, ops.Int128.Less, some...) })
	parallel(t, "padded", func(t *testing.T) { MergeSort(t, lessPadded, most...) })
	parallel(t, "2 bytes", func(t *testing.T) { MergeSort[bytes2](t, lessRecord, some...) })
	parallel(t, "3 bytes", func(t *testing.T) { MergeSort[bytes3](t, lessRecord, most...) })
	parallel(t, "6 bytes", func(t *testing.T) { MergeSort[bytes6](t, lessRecord, some...) })
	parallel(t, "7 bytes", func(t *testing.T) { MergeSort[bytes7](t, lessRecord, some...) })
	parallel(t, "12 bytes", func(t *testing.T) { MergeSort[bytes12](t, lessRecord, some...) })
	parallel(t, "13 bytes", func(t *testing.T) { MergeSort[bytes13](t, lessRecord, some...) })
	parallel(t, "24 bytes", func(t *testing.T) { MergeSort[bytes24](t, lessAligned, some...) })
	parallel(t, "80 bytes", func(t *testing.T) { MergeSort[bytes80](t, lessAligned, some...) })
	parallel(t, "33 bytes", func(t *testing.T) { MergeSort[bytes33](t, lessRecord, wide...) })
	parallel(t, "88 bytes", func(t *testing.T) { MergeSort[bytes88](t, lessAligned, wide...) })
	parallel(t, "1 KiB", func(t *testing.T) { MergeSort[bytes1K](t, lessAligned, wide...) })
	parallel(t, "16 KiB", func(t *testing.T) { MergeSort[huge](t, lessAligned, upTo(5, 400), on(mergingOnly, direct)) })
	parallel(t, "32 KiB", func(t *testing.T) { MergeSort[largest](t, lessAligned, upTo(3, 200), on(mergingOnly)) })
}

// tiles returns every length that a tile, or a run after some passes, could have below 2^16.
func tiles() (lengths []int) {
	for _, items := range []int{1, 3, 5, 9, 11, 17, 23, 33, 41} {
		for threads := 1; items*threads <= 1<<16; threads *= 2 {
			lengths = append(lengths, items*threads)
		}
	}
	return lengths
}

func TestMergeSortAroundTiles(t *testing.T) {
	t.Parallel()
	for _, p := range []path{mergingOnly, multiway, noDependentLaunch} {
		parallel(t, p.name, func(t *testing.T) {
			options := []Option{upTo(1, 1), around(tiles()...), on(p)}
			if p != mergingOnly {
				options = append(options, gpuOnly)
			}
			MergeSort(t, lessHighBits[int32], options...)
		})
	}
}

// Each row of the tuning table ends at a power of two, and each has its own tiles.
func TestMergeSortAroundTuningRows(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("long inputs")
	}
	for power := 16; power <= 22; power++ {
		options := []Option{upTo(1, 1), around(1 << power), on(mergingOnly), gpuOnly}
		name := fmt.Sprintf("2^%d ", power)
		parallel(t, name+"int32", func(t *testing.T) { MergeSort(t, lessHighBits[int32], options...) })
		if power <= 21 {
			parallel(t, name+"int64", func(t *testing.T) { MergeSort(t, lessHighBits[int64], options...) })
			parallel(t, name+"2 bytes", func(t *testing.T) { MergeSort[bytes2](t, lessRecord, options...) })
		}
		if power <= 20 {
			parallel(t, name+"padded", func(t *testing.T) { MergeSort(t, lessPadded, options...) })
		}
		if power == 17 {
			parallel(t, name+"33 bytes", func(t *testing.T) { MergeSort[bytes33](t, lessRecord, options...) })
			parallel(t, name+"288 bytes", func(t *testing.T) { MergeSort[aligned[[35]uint64]](t, lessAligned, options...) })
			parallel(t, name+"96 bytes", func(t *testing.T) { MergeSort[aligned[[11]uint64]](t, lessAligned, options...) })
		}
		if power == 19 {
			parallel(t, name+"24 bytes", func(t *testing.T) { MergeSort[bytes24](t, lessAligned, options...) })
			parallel(t, name+"80 bytes", func(t *testing.T) { MergeSort[bytes80](t, lessAligned, options...) })
		}
	}
}

// This forces the tiles of long inputs on short ones, which fill them only partly and are quick enough to sanitize.
func TestMergeSortWithLongTiles(t *testing.T) {
	t.Parallel()
	for name, forced := range map[string]force.Paths{"tuned": {}, "sm_75": {Architecture: 75}, "sm_80": {Architecture: 80}} {
		forced.TuneAsForLength, forced.SortByKeys = 1<<28, force.Off
		options := []Option{upTo(12, 200_000), around(23*256, 33*256, 34*256, 36*256, 16*23*256, 36*512), on(path{name, forced}), gpuOnly}
		parallel(t, "int8", func(t *testing.T) { MergeSort(t, ops.Less[int8], options...) })
		parallel(t, "2 bytes", func(t *testing.T) { MergeSort[bytes2](t, lessRecord, options...) })
		parallel(t, "int32", func(t *testing.T) { MergeSort(t, lessHighBits[int32], options...) })
		parallel(t, "int64", func(t *testing.T) { MergeSort(t, lessHighBits[int64], options...) })
	}
}

func byKey[K, V any](t *testing.T, less func(a, b K) bool, options ...Option) {
	s := newSuite(t, less, options)
	s.run(t, onTestbed(s, func(b *testbed) error {
		keys, keyModel := vector(b, less)
		values, valueModel := vector[V](b, nil)
		return b.compare(algo.MergeSortByKey(b.dev, keys, values, less), func() {
			pairs := paired(keyModel, valueModel)
			slices.SortStableFunc(pairs, func(x, y iter.Pair[K, V]) int { return threeWay(less)(x.First, y.First) })
			unpair(keyModel, valueModel, pairs)
		})
	}))
}

func TestMergeSortByKey(t *testing.T) {
	t.Parallel()
	options := []Option{upTo(20, 40_000), on(mergingOnly, byKeys, mergingLongTiles, byIndex)}
	parallel(t, "int32 and int32", func(t *testing.T) { byKey[int32, int32](t, lessHighBits, options...) })
	parallel(t, "int8 and float64", func(t *testing.T) { byKey[int8, float64](t, ops.Less, options...) })
	parallel(t, "uint8 and uint8", func(t *testing.T) { byKey[uint8, uint8](t, ops.Less, options...) })
	parallel(t, "float64 and 3 bytes", func(t *testing.T) { byKey[float64, bytes3](t, ops.Less, options...) })
	parallel(t, "int16 and 1 KiB", func(t *testing.T) {
		byKey[int16, bytes1K](t, ops.Less, upTo(10, 2000), on(mergingOnly, direct))
	})
}

func TestMergeSortFunc(t *testing.T) {
	t.Parallel()
	compare := func(a, b padded) int { return cmp.Compare(b.Key, a.Key) }
	s := newSuite(t, compare, []Option{upTo(20, 40_000), on(mergingOnly, multiway, byIndex)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		keys, model := vector(b, lessPadded)
		return b.compare(algo.MergeSortFunc(b.dev, keys, compare), func() { slices.SortStableFunc(model, compare) })
	}))
}

func copying[T any](t *testing.T, less func(a, b T) bool, options ...Option) {
	s := newSuite(t, less, options)
	s.run(t, onTestbed(s, func(b *testbed) error {
		dst, out := vector[T](b, nil)
		src, in := vector(b, less)
		return b.compare(algo.MergeSortCopy(b.dev, dst, src, less), func() {
			copy(out, in)
			slices.SortStableFunc(out, threeWay(less))
		})
	}))
}

func TestMergeSortCopy(t *testing.T) {
	t.Parallel()
	options := []Option{upTo(20, 40_000), on(mergingOnly, byKeys, multiway)}
	parallel(t, "3 bytes", func(t *testing.T) { copying[bytes3](t, lessRecord, options...) })
	parallel(t, "int32", func(t *testing.T) { copying[int32](t, lessHighBits, options...) })
	parallel(t, "1 KiB", func(t *testing.T) { copying[bytes1K](t, lessAligned, upTo(6, 2000)) })
}

// The Span's bounds check also shows that the comparator sees nothing but real elements.
func TestArgsort(t *testing.T) {
	t.Parallel()
	const bias = 1 << 20 // So that neither a zero nor a guard passes for an index.
	less := func(keys device.Span[int16], a, b int32) bool { return keys.At(int(a-bias)) < keys.At(int(b-bias)) }
	s := newSuite(t, ops.Bind2(device.Span[int16]{}, less), []Option{upTo(20, 40_000), on(tuned, mergingOnly, multiway, mergingLongTiles)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		keys, keyModel := vector(b, ops.Less[int16])
		order, model := vector[int32](b, nil)
		err := algo.MergeSortCopy(b.dev, order, iter.Counting[int32](bias, len(model)), ops.Bind2(keys.Span(), less))
		return b.compare(err, func() {
			for i := range model {
				model[i] = bias + int32(i)
			}
			slices.SortStableFunc(model, func(x, y int32) int { return cmp.Compare(keyModel[x-bias], keyModel[y-bias]) })
		})
	}))
}

// broken holds comparators that are no strict weak order, chosen by a bound value so that they share kernels.
func broken(kind int, a, b int32) bool {
	switch kind {
	case 0:
		return true
	case 1:
		return a <= b
	case 2:
		return a-b < 0 // Overflows.
	case 3:
		return a < b && a%5 != 0 && b%5 != 0 // As with NaNs.
	}
	return (uint32(a)*2654435761^uint32(b)*40503)>>15&1 == 0
}

// Wide elements are sorted by their addresses in a tile, so a lost handle would be a wild read.
func TestBrokenComparatorsOfWideElements(t *testing.T) {
	t.Parallel()
	type element = [23]int32
	less := func(kind int, a, b element) bool { return broken(kind, a[0], b[0]) }
	s := newSuite(t, ops.Bind2(0, less), []Option{upTo(20, 20_000), on(direct, directMultiway), gpuOnly})
	s.run(t, onTestbed(s, func(b *testbed) error {
		keys, model := vector[element](b, nil)
		err := algo.MergeSort(b.dev, keys, ops.Bind2(int(b.Seed%5), less))
		if err == nil {
			err = b.dev.Sync()
		}
		got, _ := keys.ToSlice()
		byParts := func(x, y element) int { return slices.Compare(x[:], y[:]) }
		sorted := func(s []element) []element { return slices.SortedFunc(slices.Values(s), byParts) }
		if err == nil && !slices.Equal(sorted(got), sorted(model)) {
			return errors.New("the result is no permutation of the input")
		}
		if err != nil && !errors.Is(err, device.ErrComparator) {
			return err
		}
		return b.compare(keys.CopyFrom(model), func() {})
	}))
}

// lessByQuotients is so long that kernels call it, where they would inline another comparator.
func lessByQuotients(divisor, a, b int64) bool {
	key := func(x int64) int64 { return x/divisor%(divisor+9) + x>>40/(divisor*3) }
	return key(a) < key(b)
}

func TestALongComparatorSortsOrPanics(t *testing.T) {
	t.Parallel()
	s := newSuite(t, ops.Bind2(int64(1), lessByQuotients), []Option{upTo(16, 20_000), on(tuned, mergingOnly, multiway)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		less := ops.Bind2(int64(b.Seed%4), lessByQuotients)
		keys, model := vector(b, ops.Less[int64])
		err := algo.MergeSort(b.dev, keys, less)
		if b.Seed%4 > 0 || len(model) < 2 {
			return b.compare(err, func() { slices.SortStableFunc(model, threeWay(less)) })
		}
		if err = errors.Join(err, b.dev.Sync()); !errors.Is(err, ops.ErrPanic) {
			return fmt.Errorf("a division by zero gave the error %w", err)
		}
		return b.compare(keys.CopyFrom(model), func() {})
	}))
}

func TestBrokenComparatorsGiveAPermutationOrAnError(t *testing.T) {
	t.Parallel()
	s := newSuite(t, ops.Bind2(0, broken), []Option{upTo(60, 100_000), on(tuned, mergingOnly, multiway, multiwayLoads, mergingLongTiles, byIndex)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		keys, model := vector(b, ops.Less[int32])
		err := algo.MergeSort(b.dev, keys, ops.Bind2(int(b.Seed%5), broken))
		if err == nil {
			err = b.dev.Sync()
		}
		if errors.Is(err, device.ErrComparator) {
			if _, readErr := keys.ToSlice(); !errors.Is(readErr, device.ErrComparator) {
				return errors.New("the keys can be read after a failed sort")
			}
			err = keys.CopyFrom(model) // This clears the failure, so the guards can be checked.
		}
		if err == nil {
			err = algo.MergeSort(b.dev, keys, ops.Less[int32])
		}
		return b.compare(err, func() { slices.Sort(model) })
	}))
}
