package math32_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/math32"
)

// Package translate compares every function with its translation.

func exactFMA(x, y, z float32) float32 {
	number := func(x float32) *big.Float { return big.NewFloat(float64(x)).SetPrec(1000) }
	sum := number(x)
	sum.Add(sum.Mul(sum, number(y)), number(z))
	result, _ := sum.Float32()
	return result
}

func TestFMARoundsOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	roundedTwice := 0
	for range 50_000 {
		// The product of two odd numbers of 13 bits often lies midway between two float32s, and a far smaller term then
		// decides. At the smaller scale the results are subnormal.
		scale := []int{0, -165}[random.IntN(2)]
		x := float32(math.Ldexp(float64(random.IntN(1<<13)|1), scale/2))
		y := float32(math.Ldexp(float64(random.IntN(1<<13)|1), scale-scale/2))
		z := float32(math.Ldexp(random.NormFloat64(), scale+30-random.IntN(90)))
		want := exactFMA(x, y, z)
		require.Equal(t, want, math32.FMA(x, y, z), "%x, %x, %x", x, y, z)
		if want != float32(math.FMA(float64(x), float64(y), float64(z))) {
			roundedTwice++
		}
	}
	assert.Greater(t, roundedTwice, 100, "the inputs miss the hard cases")
}

func TestSpecialValues(t *testing.T) {
	inf, nan := math32.Inf(1), math32.NaN()
	assert.True(t, math32.IsNaN(nan) && math32.IsNaN(math32.FMA(inf, 0, 1)) && math32.IsNaN(math32.FMA(inf, 1, -inf)))
	assert.Equal(t, []bool{true, true, false, true, false, false},
		[]bool{math32.IsInf(inf, 1), math32.IsInf(inf, 0), math32.IsInf(inf, -1),
			math32.IsInf(math32.Inf(-1), -1), math32.IsInf(math.MaxFloat32, 0), math32.IsInf(nan, 0)})
	assert.Equal(t, inf, math32.FMA(math.MaxFloat32, 2, 0))
	assert.True(t, math32.Signbit(math32.FMA(-1, 0, math32.Copysign(0, -1))))
	assert.False(t, math32.Signbit(math32.FMA(-1, 1, 1)))
}

func Example() {
	sigmoid := func(x float32) float32 { return 1 / (1 + math32.Exp(-x)) }
	fmt.Printf("%.4f %v\n", sigmoid(2), math32.Sqrt(2))
	// Output: 0.8808 1.4142135
}
