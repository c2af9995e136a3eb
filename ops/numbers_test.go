package ops_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/gen"
	"github.com/leanovate/gopter/prop"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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

func TestSeveralNumbersFromOneDraw(t *testing.T) {
	assert.Equal(t, [4]uint32{0xe169c58d, 0x6627e8d5, 0x9b00dbd8, 0xbc57ac4c}, ops.Random{}.Uint32x4(0), "Philox's known answer")
	r := ops.Random{Seed: 3, Stream: 4}
	for i := range 100 {
		bits := r.Uint32x4(i)
		for k, x := range r.Float32x4(i) {
			assert.InDelta(t, float64(bits[k])/(1<<32), x, 0x1p-24)
		}
		assert.InDelta(t, float64(bits[2])/(1<<32), r.Float64x2(i)[1], 0x1p-32)
		assert.Equal(t, []any{r.Float32(i), r.Float64(i), r.Normal32(i), r.Normal64(i)},
			[]any{r.Float32x4(i)[0], r.Float64x2(i)[0], r.Normal32x4(i)[0], r.Normal64x2(i)[0]})
	}
}

// boxMuller is the transform by package math. The fraction turn gives the angle, and its first two bits the quadrant.
func boxMuller(uniform float64, turn uint64) []float64 {
	radius := math.Sqrt(-2 * math.Log(uniform))
	sin, cos := math.Sincos(float64(int64(turn<<2)) * math.Pi / 4 / (1 << 63))
	x, y := radius*cos, radius*sin
	return [][]float64{{x, y}, {y, x}, {-x, -y}, {-y, -x}}[turn>>62]
}

func TestNormalsAreTheBoxMullerTransform(t *testing.T) {
	r := ops.Random{Seed: 5}
	for i := range 20_000 {
		bits, single, double := r.Uint32x4(i), r.Normal32x4(i), r.Normal64x2(i)
		for pair := 0; pair < 4; pair += 2 {
			want := boxMuller(float64(float32((float64(float32(bits[pair]))+0.5)/(1<<32))), uint64(bits[pair+1])<<32)
			require.InDeltaSlice(t, want, single[pair:pair+2], 2e-6)
		}
		want := boxMuller((float64(r.Uint64(i))+0.5)/(1<<64), uint64(bits[2])<<32|uint64(bits[3]))
		require.InDeltaSlice(t, want, double[:], 4e-15)
	}
}

func TestNormalsAreNormal(t *testing.T) {
	const n, bins = 100_000, 10
	r := ops.Random{Seed: 7}
	for name, draw := range map[string]func(i int) float64{
		"Normal32":   func(i int) float64 { return float64(r.Normal32(i)) },
		"Normal32x4": func(i int) float64 { return float64(r.Normal32x4(i / 4)[i%4]) },
		"Normal64x2": func(i int) float64 { return r.Normal64x2(i / 2)[i%2] },
		"the sum of one draw's": func(i int) float64 {
			x := r.Normal32x4(i)
			return float64(x[0]+x[1]+x[2]+x[3]) / 2
		},
	} {
		var counts [bins]int
		for i := range n {
			counts[int(math.Erfc(draw(i)/math.Sqrt2)/2*bins)]++
		}
		for _, count := range counts {
			assert.InDelta(t, n/bins, count, 400, name)
		}
	}
}
