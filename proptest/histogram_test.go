package proptest

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

var wideTotals = path{"64-bit totals", force.Paths{TuneAsForLength: math.MaxInt}}

// binCount returns anything from one bin to very many, since their number decides which of three ways a GPU counts in.
func binCount(random *rand.Rand) int {
	return 1 + random.IntN([]int{1, 10, 300, 8192, 50_000, 200_000}[random.IntN(6)])
}

// dirtyCounts adds counts that are not zero, to be overwritten.
func dirtyCounts(b *testbed, bins int) (iter.Range[int32], []int32) {
	return upload(b, slices.Repeat([]int32{-7}, bins))
}

func bigInteger[T constraints.Integer](x T) *big.Int {
	if x < 0 {
		return big.NewInt(int64(x))
	}
	return new(big.Int).SetUint64(uint64(x))
}

func evenIntegers[T constraints.Integer](t *testing.T, options ...Option) {
	s := newSuite(t, ops.Less[T], options)
	s.run(t, onTestbed(s, func(b *testbed) error {
		random := rand.New(rand.NewPCG(b.Seed, 99))
		lo, hi := T(0), T(0)
		for lo >= hi {
			lo, hi = arbitrary[T](random), arbitrary[T](random)
		}
		counts, model := dirtyCounts(b, binCount(random))
		bins := big.NewInt(int64(len(model)))
		width := new(big.Int).Sub(bigInteger(hi), bigInteger(lo))

		samples := elements(s, b.trial, 0, ops.Less[T])
		for i := 0; i < len(samples); i += 5 { // Rounding would show next to the edges.
			edge := big.NewInt(random.Int64N(bins.Int64() + 1))
			samples[i] = lo + T(edge.Div(edge.Mul(edge, width), bins).Uint64()) + T(random.IntN(3)-1)
		}
		src, _ := upload(b, samples)
		return b.compare(algo.HistogramEven(b.dev, counts, src, lo, hi), func() {
			clear(model)
			for _, x := range samples {
				if lo <= x && x < hi {
					bin := new(big.Int).Sub(bigInteger(x), bigInteger(lo))
					model[bin.Div(bin.Mul(bin, bins), width).Int64()]++
				}
			}
		})
	}))
}

// evenFloats puts the edges on multiples of 1/4, and the samples near 0 on multiples of 1/8, so nothing is rounded.
func evenFloats[T constraints.Float](t *testing.T) {
	eighths := Inputs(func(r *rand.Rand) T {
		if x := arbitrary[T](r); !(x > -1e9 && x < 1e9) {
			return x
		}
		return T(r.IntN(1<<(3+r.IntN(18)))-400) / 8
	})
	s := newSuite(t, ops.Less[T], []Option{eighths, upTo(12, 20_000)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		random := rand.New(rand.NewPCG(b.Seed, 99))
		counts, model := dirtyCounts(b, binCount(random))
		first, step := random.IntN(200)-100, 1+random.IntN(50)
		lo, hi := T(first)/4, T(first+step*len(model))/4
		src, samples := vector(b, ops.Less[T])
		return b.compare(algo.HistogramEven(b.dev, counts, src, lo, hi), func() {
			clear(model)
			for _, x := range samples {
				if lo <= x && x < hi {
					model[(int(8*x)-2*first)/(2*step)]++
				}
			}
		})
	}))
}

func TestHistogramEven(t *testing.T) {
	t.Parallel()
	some := upTo(14, 4000)
	most := []Option{upTo(20, 20_000), on(tuned, turing, wideTotals)}
	parallel(t, "int8", func(t *testing.T) { evenIntegers[int8](t, some) })
	parallel(t, "uint16", func(t *testing.T) { evenIntegers[uint16](t, some) })
	parallel(t, "int32", func(t *testing.T) { evenIntegers[int32](t, most...) })
	parallel(t, "uint32", func(t *testing.T) { evenIntegers[uint32](t, some) })
	parallel(t, "int64", func(t *testing.T) { evenIntegers[int64](t, some) })
	parallel(t, "uint64", func(t *testing.T) { evenIntegers[uint64](t, some) })
	parallel(t, "named float32", evenFloats[celsius])
	parallel(t, "float64", evenFloats[float64])
}

func betweenEdges[T ops.Number](t *testing.T, options ...Option) {
	s := newSuite(t, ops.Less[T], options)
	s.run(t, onTestbed(s, func(b *testbed) error {
		bounds := elements[T](s, trial{Length: 1 + binCount(rand.New(rand.NewPCG(b.Seed, 99)))/2, Seed: b.Seed}, 0, nil)
		bounds = append(slices.DeleteFunc(bounds, func(x T) bool { return math.IsNaN(float64(x)) }), 1)
		slices.Sort(bounds)
		src, samples := vector(b, ops.Less[T]) // These have the same seed, so many of them are edges.
		edges, _ := upload(b, bounds)
		counts, model := dirtyCounts(b, len(bounds)-1)
		return b.compare(algo.HistogramRange(b.dev, counts, src, edges), func() {
			clear(model)
			for _, x := range samples {
				next := sort.Search(len(bounds), func(i int) bool { return bounds[i] > x })
				if next > 0 && next < len(bounds) {
					model[next-1]++
				}
			}
		})
	}))
}

func TestHistogramRange(t *testing.T) {
	t.Parallel()
	parallel(t, "uint8", func(t *testing.T) { betweenEdges[uint8](t, upTo(10, 10_000)) })
	parallel(t, "int64", func(t *testing.T) { betweenEdges[int64](t, upTo(14, 20_000), on(tuned, turing)) })
	parallel(t, "float32", func(t *testing.T) { betweenEdges[float32](t, upTo(14, 20_000)) })
}

func TestHistogramOfLazyRanges(t *testing.T) {
	t.Parallel()
	widen := func(x uint8) int { return int(x) }
	s := newSuite(t, widen, []Option{upTo(8, 20_000)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		src, samples := vector(b, ops.Less[uint8])
		counts, model := dirtyCounts(b, 256)
		negated := iter.MapOutput(iter.Reverse(counts), ops.Negate[int32])
		err := algo.HistogramRange(b.dev, negated, iter.Map(iter.Stride(src, 3), widen), iter.Counting(0, 257))
		return b.compare(err, func() {
			clear(model)
			for i := 0; i < len(samples); i += 3 {
				model[255-samples[i]]--
			}
		})
	}))
}
