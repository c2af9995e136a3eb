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
	// With these tiles, short inputs have segments that take from none to three passes.
	tinyTiles         = path{"tiny tiles", force.Paths{Tile: force.Tile{Threads: 64, Items: 1}}}
	tinyTilesMultiway = path{"tiny tiles multiway", force.Paths{Tile: force.Tile{Threads: 64, Items: 1}, Multiway: true}}

	longTiles       = path{"long tiles", force.Paths{TuneAsForLength: 1 << 28}}
	longTilesTuring = path{"long tiles sm_75", force.Paths{TuneAsForLength: 1 << 28, Architecture: 75}}
	longTilesAmpere = path{"long tiles sm_80", force.Paths{TuneAsForLength: 1 << 28, Architecture: 80}}
)

// segmentsToSort adds offsets for the trial's length: segments of one scale or of many, with empty ones among
// them, which may leave out elements at either end.
func segmentsToSort(b *testbed) (*device.Vector[int32], []int32) {
	random := rand.New(rand.NewPCG(b.Seed, 99))
	margin := func() int { return random.IntN(2) * random.IntN(b.Length/4+1) }
	at, end := margin(), b.Length-margin()
	lowest, scales := random.IntN(18), 1
	if random.IntN(2) == 0 {
		lowest, scales = 0, 18
	}
	offsets := []int32{int32(at)}
	for at < end {
		at = min(end, at+random.IntN(2<<(lowest+random.IntN(scales))))
		offsets = append(offsets, int32(at))
	}
	return upload(b, offsets)
}

func sortEachSegment[T any](model []T, offsets []int32, less func(a, b T) bool) {
	for i := 1; i < len(offsets); i++ {
		slices.SortStableFunc(model[offsets[i-1]:offsets[i]], threeWay(less))
	}
}

func segmentedSort[T any](t *testing.T, less func(a, b T) bool, options ...Option) {
	s := newSuite(t, less, options)
	s.run(t, onTestbed(s, func(b *testbed) error {
		keys, model := vector(b, less)
		offsets, bounds := segmentsToSort(b)
		return b.compare(algo.SegmentedSort(b.dev, keys, offsets, less), func() { sortEachSegment(model, bounds, less) })
	}))
}

func TestSegmentedSort(t *testing.T) {
	t.Parallel()
	some := []Option{upTo(20, 30_000), on(tuned, longTiles)}
	most := []Option{upTo(30, 40_000), on(tuned, longTiles, longTilesTuring, longTilesAmpere, tinyTiles, tinyTilesMultiway,
		virtual, byIndex, noDependentLaunch)}
	wide := []Option{upTo(10, 2000), on(tuned, direct, directMultiway, directTuring, virtual)}

	parallel(t, "int8", func(t *testing.T) { segmentedSort(t, ops.Less[int8], some...) })
	parallel(t, "2 bytes", func(t *testing.T) { segmentedSort[bytes2](t, lessRecord, some...) })
	parallel(t, "3 bytes", func(t *testing.T) { segmentedSort[bytes3](t, lessRecord, some...) })
	parallel(t, "int32", func(t *testing.T) { segmentedSort(t, lessHighBits[int32], most...) })
	parallel(t, "int64", func(t *testing.T) { segmentedSort(t, lessHighBits[int64], some...) })
	parallel(t, "padded", func(t *testing.T) { segmentedSort(t, lessPadded, some...) })
	parallel(t, "24 bytes", func(t *testing.T) { segmentedSort[bytes24](t, lessAligned, some...) })
	parallel(t, "80 bytes", func(t *testing.T) {
		segmentedSort[bytes80](t, lessAligned, upTo(10, 10_000), on(tuned, multiway))
	})
	parallel(t, "33 bytes", func(t *testing.T) { segmentedSort[bytes33](t, lessRecord, wide...) })
	parallel(t, "1 KiB", func(t *testing.T) { segmentedSort[bytes1K](t, lessAligned, wide...) })
	parallel(t, "32 KiB", func(t *testing.T) { segmentedSort[largest](t, lessAligned, upTo(3, 200), on(tuned, direct)) })
}

// A tile takes one level of merges if none of its segments is longer than a thread's items, of which there are 9 to 23.
func TestSegmentedSortOfShortSegments(t *testing.T) {
	t.Parallel()
	less := lessHighBits[int32]
	s := newSuite(t, less, []Option{upTo(40, 20_000), on(tuned, longTiles), gpuOnly})
	s.run(t, onTestbed(s, func(b *testbed) error {
		random := rand.New(rand.NewPCG(b.Seed, 98))
		longest := []int{2, 9, 10, 23, 24}[random.IntN(5)]
		ends := []int32{0}
		for at := 0; at < b.Length; ends = append(ends, int32(at)) {
			at = min(b.Length, at+min(longest, random.IntN(2*longest)))
		}
		keys, model := vector(b, less)
		offsets, bounds := upload(b, ends)
		return b.compare(algo.SegmentedSort(b.dev, keys, offsets, less), func() { sortEachSegment(model, bounds, less) })
	}))
}

// These inputs are so long that a block takes several tiles in a pass. They lie on each side of a change in tuning.
func TestSegmentedSortOfLongRanges(t *testing.T) {
	t.Parallel()
	segmentedSort(t, lessHighBits[int32], upTo(1, 1), around(1<<16, 1<<18, 1<<20, 1<<22), gpuOnly)
}

func segmentedSortByKey[K, V any](
	t *testing.T, less func(a, b K) bool, sort func(*testbed, iter.Range[K], iter.Range[V], iter.Range[int32]) error,
	options ...Option,
) {
	s := newSuite(t, less, options)
	s.run(t, onTestbed(s, func(b *testbed) error {
		keys, keyModel := vector(b, less)
		values, valueModel := vector[V](b, nil)
		offsets, bounds := segmentsToSort(b)
		return b.compare(sort(b, keys, values, offsets), func() {
			pairs := paired(keyModel, valueModel)
			sortEachSegment(pairs, bounds, func(x, y iter.Pair[K, V]) bool { return less(x.First, y.First) })
			unpair(keyModel, valueModel, pairs)
		})
	}))
}

func TestSegmentedSortByKey(t *testing.T) {
	t.Parallel()
	segmentedSortByKey(t, lessHighBits[int32],
		func(b *testbed, keys iter.Range[int32], values iter.Range[bytes3], offsets iter.Range[int32]) error {
			return algo.SegmentedSortByKey(b.dev, keys, values, offsets, lessHighBits[int32])
		}, upTo(20, 30_000), on(tuned, longTiles, tinyTilesMultiway, byIndex))
}

func segmentedRadixSort[K ops.Number](t *testing.T) {
	s := newSuite(t, ops.Less[K], []Option{upTo(15, 20_000)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		keys, model := vector(b, cmp.Less[K])
		offsets, bounds := segmentsToSort(b)
		return b.compare(algo.SegmentedRadixSort(b.dev, keys, offsets), func() { sortEachSegment(model, bounds, cmp.Less) })
	}))
}

func byNaturalKey[K ops.Number, V any](
	b *testbed, keys iter.Range[K], values iter.Range[V], offsets iter.Range[int32],
) error {
	return algo.SegmentedRadixSortByKey(b.dev, keys, values, offsets)
}

func TestSegmentedRadixSort(t *testing.T) {
	t.Parallel()
	parallel(t, "int16", segmentedRadixSort[int16])
	parallel(t, "uint64", segmentedRadixSort[uint64])
	parallel(t, "float32", segmentedRadixSort[float32])
	parallel(t, "float64 and int32", func(t *testing.T) {
		segmentedSortByKey(t, ops.Less[float64], byNaturalKey[float64, int32], upTo(15, 20_000), on(tuned, byIndex))
	})
}

// The keys are written through an operator, so they cannot hold a pass's output, and the offsets are computed.
func TestSegmentedSortOfLazyRanges(t *testing.T) {
	t.Parallel()
	s := newSuite(t, lessHighBits[int32], []Option{upTo(20, 30_000), on(tuned, tinyTiles, tinyTilesMultiway)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		stored, model := vector[int32](b, nil)
		offsets, bounds := segmentsToSort(b)
		keys := iter.Reverse(iter.MapReadWrite(stored, ops.Negate[int32], ops.Negate[int32]))
		unsigned := iter.Map(offsets, func(offset int32) uint64 { return uint64(offset) })
		return b.compare(algo.SegmentedSort(b.dev, keys, unsigned, lessHighBits[int32]), func() {
			slices.Reverse(model)
			sortEachSegment(model, bounds, func(x, y int32) bool { return lessHighBits(-x, -y) })
			slices.Reverse(model)
		})
	}))
}

// The keys are indices of elements, and the comparator panics unless both are in one segment.
func TestSegmentedSortComparesOnlyWithinSegments(t *testing.T) {
	t.Parallel()
	less := func(segmentOf device.Span[int32], a, b int32) bool {
		if segment := segmentOf.At(int(a)); segment == 0 || segment != segmentOf.At(int(b)) {
			panic("not of one segment")
		}
		return a > b
	}
	options := []Option{upTo(20, 30_000), on(tuned, longTiles, tinyTilesMultiway)}
	s := newSuite(t, ops.Bind2(device.Span[int32]{}, less), options)
	s.run(t, onTestbed(s, func(b *testbed) error {
		offsets, bounds := segmentsToSort(b)
		indices, numbers := make([]int32, b.Length), make([]int32, b.Length)
		for i := range indices {
			indices[i] = int32(i)
			if segment, _ := slices.BinarySearch(bounds, int32(i+1)); segment < len(bounds) {
				numbers[i] = int32(segment)
			}
		}
		keys, model := upload(b, indices)
		segmentOf, _ := upload(b, numbers)
		err := algo.SegmentedSort(b.dev, keys, offsets, ops.Bind2(segmentOf.Span(), less))
		return b.compare(err, func() { sortEachSegment(model, bounds, ops.Greater) })
	}))
}

func TestSegmentedSortByABrokenComparator(t *testing.T) {
	t.Parallel()
	s := newSuite(t, ops.Bind2(0, broken), []Option{upTo(30, 40_000), on(tuned, longTiles, tinyTilesMultiway)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		keys, model := vector(b, ops.Less[int32])
		offsets, bounds := segmentsToSort(b)
		err := algo.SegmentedSort(b.dev, keys, offsets, ops.Bind2(int(b.Seed%5), broken))
		if err == nil {
			err = b.dev.Sync()
		}
		if errors.Is(err, device.ErrComparator) {
			err = keys.CopyFrom(model) // This clears the failure, so the guards can be checked.
		}
		if err == nil {
			err = algo.SegmentedRadixSort(b.dev, keys, offsets)
		}
		return b.compare(err, func() { sortEachSegment(model, bounds, cmp.Less) })
	}))
}
