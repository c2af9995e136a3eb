package ops_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/gen"
	"github.com/leanovate/gopter/prop"
	"github.com/stretchr/testify/assert"

	"github.com/warpvec/warpvec/ops"
)

func toBig(a ops.Int128) *big.Int {
	n, _ := new(big.Int).SetString(a.String(), 10)
	return n
}

// wrapsTo reports whether n modulo 2¹²⁸ is a.
func wrapsTo(n *big.Int, a ops.Int128) bool {
	low := new(big.Int).SetUint64(math.MaxUint64)
	return new(big.Int).And(n, low).Uint64() == a.Lo && new(big.Int).And(new(big.Int).Rsh(n, 64), low).Uint64() == uint64(a.Hi)
}

func TestInt128AgreesWithBigIntegers(t *testing.T) {
	word := gen.OneGenOf(gen.Int64(), gen.OneConstOf(int64(0), int64(1), int64(-1), int64(math.MinInt64), int64(math.MaxInt64)))
	parameters := gopter.DefaultTestParametersWithSeed(1)
	parameters.MinSuccessfulTests = 2000
	properties := gopter.NewProperties(parameters)
	properties.Property("every method", prop.ForAll(func(aLo, aHi, bLo, bHi int64) bool {
		a, b := ops.Int128{Lo: uint64(aLo), Hi: aHi}, ops.Int128{Lo: uint64(bLo), Hi: bHi}
		x, y := toBig(a), toBig(b)
		return wrapsTo(x, a) && wrapsTo(big.NewInt(aLo), ops.Int128From(aLo)) && wrapsTo(new(big.Int).Neg(x), a.Neg()) &&
			wrapsTo(new(big.Int).Add(x, y), a.Add(b)) && wrapsTo(new(big.Int).Sub(x, y), a.Sub(b)) &&
			wrapsTo(new(big.Int).Mul(x, y), a.Mul(b)) && a.Cmp(b) == x.Cmp(y) && a.Less(b) == (x.Cmp(y) < 0)
	}, word, word, word, word))
	properties.TestingRun(t)
}

// These are the first two words of the known answers that Philox's authors give for 4×32 with ten rounds.
func TestRandomIsPhilox(t *testing.T) {
	if math.MaxInt == math.MaxInt32 {
		t.Skip("the counters need a 64-bit int")
	}
	for _, c := range []struct{ seed, stream, index, want uint64 }{
		{0, 0, 0, 0xe169c58d_6627e8d5},
		{math.MaxUint64, math.MaxUint64, math.MaxUint64, 0x41c83b0e_408f276d},
		{0x299f31d0_a4093822, 0x03707344_13198a2e, 0x85a308d3_243f6a88, 0x94fdcceb_d16cfe09},
	} {
		assert.Equal(t, c.want, ops.Random{Seed: c.seed, Stream: c.stream}.Uint64(int(c.index)))
	}
}

func TestRandomIsUniformInItsRange(t *testing.T) {
	const n, bins = 100_000, 10
	random := ops.Random{Seed: 7}
	for name, bin := range map[string]func(i int) int{
		"IntN":       func(i int) int { return random.IntN(i, bins) },
		"large IntN": func(i int) int { return random.IntN(i, math.MaxInt/bins*bins) % bins },
		"Float64":    func(i int) int { return int(random.Float64(i) * bins) },
		"Float32":    func(i int) int { return int(float64(random.Float32(i)) * bins) },
	} {
		var counts [bins]int
		for i := range n {
			counts[bin(i)]++
		}
		for _, count := range counts {
			assert.InDelta(t, n/bins, count, 400, name) // The margin is about four standard deviations.
		}
	}
	assert.Panics(t, func() { random.IntN(0, 0) })
}
