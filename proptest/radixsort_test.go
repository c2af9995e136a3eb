package proptest

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

type celsius float32

var (
	widePositions = path{"64-bit positions", force.Paths{TuneAsForLength: 1 << 30}}
	radixPaths    = on(tuned, longTiles, widePositions, longTilesTuring, ampere)
)

// naturalOrder returns the indices of keys in the order of their stable sort.
func naturalOrder[K ops.Number](keys []K, descending bool) []int {
	order := make([]int, len(keys))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		if descending {
			return cmp.Or(cmp.Compare(keys[j], keys[i]), i-j)
		}
		return cmp.Or(cmp.Compare(keys[i], keys[j]), i-j)
	})
	return order
}

func reorder[T any](elements []T, order []int) {
	old := slices.Clone(elements)
	for i, index := range order {
		elements[i] = old[index]
	}
}

// radixKeys checks ascending or descending order, depending on the trial's seed.
func radixKeys[K ops.Number](t *testing.T, options ...Option) {
	s := newSuite(t, ops.Less[K], options)
	s.run(t, onTestbed(s, func(b *testbed) error {
		keys, model := vector(b, ops.Less[K])
		descending := b.Seed%2 == 1
		sort := algo.RadixSort[K]
		if descending {
			sort = algo.RadixSortDescending[K]
		}
		return b.compare(sort(b.dev, keys), func() { reorder(model, naturalOrder(model, descending)) })
	}))
}

func radixPairs[K ops.Number, V any](t *testing.T, options ...Option) {
	s := newSuite(t, ops.Less[K], options)
	s.run(t, onTestbed(s, sortsPairs[K, V]))
}

// radixIndependentPairs is for tests with few trials, which cannot spare any for keys that are equal or in order.
func radixIndependentPairs[K ops.Number, V any](t *testing.T, options ...Option) {
	s := newSuite(t, ops.Less[K], options)
	s.run(t, onTestbed(s, func(b *testbed) error {
		b.Pattern = independent
		return sortsPairs[K, V](b)
	}))
}

func sortsPairs[K ops.Number, V any](b *testbed) error {
	keys, keyModel := vector(b, ops.Less[K])
	values, valueModel := upload(b, elements[V](b.suite, trial{Length: b.Length, Seed: b.Seed}, 1, nil))
	descending := b.Seed%2 == 1
	sort := algo.RadixSortByKey[K, V]
	if descending {
		sort = algo.RadixSortByKeyDescending[K, V]
	}
	return b.compare(sort(b.dev, keys, values), func() {
		order := naturalOrder(keyModel, descending)
		reorder(keyModel, order)
		reorder(valueModel, order)
	})
}

func TestRadixSortKeys(t *testing.T) {
	t.Parallel()
	some := []Option{upTo(8, 20_000), on(tuned, longTiles)}
	most := []Option{upTo(12, 70_000), radixPaths}
	parallel(t, "int8", func(t *testing.T) { radixKeys[int8](t, most...) })
	parallel(t, "uint8", func(t *testing.T) { radixKeys[uint8](t, some...) })
	parallel(t, "int16", func(t *testing.T) { radixKeys[int16](t, some...) })
	parallel(t, "uint16", func(t *testing.T) { radixKeys[uint16](t, some...) })
	parallel(t, "int32", func(t *testing.T) { radixKeys[int32](t, most...) })
	parallel(t, "uint32", func(t *testing.T) { radixKeys[uint32](t, some...) })
	parallel(t, "int", func(t *testing.T) { radixKeys[int](t, most...) })
	parallel(t, "uintptr", func(t *testing.T) { radixKeys[uintptr](t, some...) })
	parallel(t, "named float32", func(t *testing.T) { radixKeys[celsius](t, some...) })
	parallel(t, "float64", func(t *testing.T) { radixKeys[float64](t, some...) })
}

func TestRadixSortByKey(t *testing.T) {
	t.Parallel()
	some := []Option{upTo(8, 20_000), on(tuned, longTiles)}
	most := []Option{upTo(10, 40_000), radixPaths}
	parallel(t, "int32 and int32", func(t *testing.T) { radixPairs[int32, int32](t, most...) })
	parallel(t, "float32 and uint8", func(t *testing.T) { radixPairs[float32, uint8](t, some...) })
	parallel(t, "float64 and 3 bytes", func(t *testing.T) { radixPairs[float64, bytes3](t, some...) })
	parallel(t, "uint64 and padded", func(t *testing.T) { radixPairs[uint64, padded](t, most...) })
	parallel(t, "int8 and 12 bytes", func(t *testing.T) { radixPairs[int8, bytes12](t, some...) })
	parallel(t, "int16 and 13 bytes", func(t *testing.T) { radixPairs[int16, bytes13](t, upTo(8, 20_000)) })
	parallel(t, "int16 and 32 KiB", func(t *testing.T) { radixPairs[int16, largest](t, upTo(3, 40)) })
}

// The keys decide which passes a GPU makes, and whether it sorts by the leading bytes alone.
func TestRadixSortWhateverThePasses(t *testing.T) {
	t.Parallel()
	spread := func(x uint64) uint64 { return x * 0x9e3779b97f4a7c15 }
	// amidRandom hides runs among random keys. A run has one key in oneIn, and its keys differ only in the last byte.
	amidRandom := func(runs, oneIn uint64) func(*rand.Rand) uint64 {
		return func(r *rand.Rand) uint64 {
			if run := r.Uint64N(oneIn); run < runs {
				return spread(run)&^0xff | r.Uint64N(256)
			}
			return r.Uint64()
		}
	}
	for name, generate := range map[string]func(*rand.Rand) uint64{
		"one byte":           func(r *rand.Rand) uint64 { return r.Uint64() & 0xff0000 },
		"three bytes apart":  func(r *rand.Rand) uint64 { return r.Uint64()&0xff0000ff0000ff00 | 0x22 },
		"small and signed":   func(r *rand.Rand) uint64 { return r.Uint64N(2000) - 1000 },
		"signs amid others":  func(r *rand.Rand) uint64 { return (r.Uint64N(2000) - 1000) ^ r.Uint64N(2)<<40 },
		"random":             (*rand.Rand).Uint64,
		"odd leading bytes":  func(r *rand.Rand) uint64 { return r.Uint64() &^ (0xfe << 56) },
		"repeated":           func(r *rand.Rand) uint64 { return spread(r.Uint64N(1 << 14)) },
		"short runs of ties": amidRandom(100, 1600),
		"long runs of ties":  amidRandom(2, 300),
		"a run of equals":    func(r *rand.Rand) uint64 { return r.Uint64() * min(1, r.Uint64N(300)) },
	} {
		parallel(t, name, func(t *testing.T) {
			options := []Option{Inputs(generate), upTo(2, 5000), around(20_000), on(tuned, longTiles)}
			radixIndependentPairs[uint64, int32](t, options...)
		})
	}
}

func TestRadixSortAroundTilesAndTuningRows(t *testing.T) {
	t.Parallel()
	parallel(t, "tiles", func(t *testing.T) {
		tiles := around(1<<10, 1<<12, 1<<13, 1<<14)
		radixIndependentPairs[float32, int32](t, upTo(1, 1), tiles, on(tuned, longTiles))
	})
	parallel(t, "cores", func(t *testing.T) { radixIndependentPairs[float32, uint8](t, upTo(1, 1), around(1<<17)) })
	parallel(t, "rows", func(t *testing.T) { // The last length has more tiles than blocks.
		random := Inputs((*rand.Rand).Int64)
		radixIndependentPairs[int64, int64](t, random, upTo(1, 1), around(1<<18, 1<<21), gpuOnly)
	})
}

func floatOfBits(bits uint32) float32 { return math.Float32frombits(bits) }
func bitsOfFloat(x float32) uint32    { return math.Float32bits(x) }

// The model's comparison takes any NaN for any other, so these keys are kept as their bits.
func TestRadixSortKeepsTheBitsOfNaNsAndZeros(t *testing.T) {
	t.Parallel()
	nearNaNOrZero := Inputs(func(r *rand.Rand) uint32 { return r.Uint32()&0x80400003 | 0x7f800000*r.Uint32N(2) })
	s := newSuite(t, floatOfBits, []Option{nearNaNOrZero, upTo(12, 20_000)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		bits, model := vector[uint32](b, nil)
		return b.compare(algo.RadixSortDescending(b.dev, iter.MapReadWrite(bits, floatOfBits, bitsOfFloat)), func() {
			slices.SortStableFunc(model, func(x, y uint32) int { return cmp.Compare(floatOfBits(y), floatOfBits(x)) })
		})
	}))
}

func radixReversed[V any](t *testing.T) {
	s := newSuite(t, ops.Less[int16], []Option{upTo(8, 10_000)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		keys, keyModel := vector(b, ops.Less[int16])
		tags, tagModel := vector[uint8](b, nil)
		values, valueModel := vector[V](b, nil)
		return b.compare(algo.RadixSortByKey(b.dev, iter.Reverse(keys), iter.Reverse(iter.Zip(tags, values))), func() {
			order := naturalOrder(keyModel, true)
			reorder(keyModel, order)
			reorder(tagModel, order)
			reorder(valueModel, order)
		})
	}))
}

func TestRadixSortOfLazyRanges(t *testing.T) {
	t.Parallel()
	parallel(t, "carried", radixReversed[int16])
	parallel(t, "by index", radixReversed[bytes88])
}

func TestSort(t *testing.T) {
	t.Parallel()
	merging, radix := path{"merging", force.Paths{Method: 1}}, path{"radix", force.Paths{Method: 2}}
	options := []Option{upTo(10, 20_000), on(tuned, merging, radix)}
	s := newSuite(t, ops.Less[celsius], options)
	s.run(t, onTestbed(s, func(b *testbed) error {
		alone, aloneModel := vector(b, ops.Less[celsius])
		keys, keyModel := vector(b, ops.Less[celsius])
		values, valueModel := vector[int16](b, nil)
		err := algo.Sort(b.dev, alone)
		if err == nil {
			err = algo.SortByKey(b.dev, keys, values)
		}
		return b.compare(err, func() {
			reorder(aloneModel, naturalOrder(aloneModel, false))
			order := naturalOrder(keyModel, false)
			reorder(keyModel, order)
			reorder(valueModel, order)
		})
	}))
}

func TestRadixSortOverNestedRanges(t *testing.T) {
	t.Parallel()
	overShapes(t, 6, []path{tuned, turing}, func(b *testbed, build func(readable, writable bool) nested) error {
		keys, values := build(true, true), build(true, true)
		return b.compare(algo.RadixSortByKey(b.dev, keys.Range, values.Range), func() {
			oldKeys, oldValues := make([]int32, b.Length), make([]int32, b.Length)
			for i := range b.Length {
				oldKeys[i], oldValues[i] = keys.get(i), values.get(i)
			}
			for i, index := range naturalOrder(oldKeys, false) {
				keys.set(i, oldKeys[index])
				values.set(i, oldValues[index])
			}
		})
	})
}
