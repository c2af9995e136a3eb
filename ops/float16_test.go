package ops_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/ops"
)

// half is what the two 16-bit floats have in common.
type half[H any] interface {
	Bits() uint16
	Float32() float32
	Less(H) bool
}

// checkHalf goes through every finite value of a format with so many bits of fraction.
func checkHalf[H half[H]](t *testing.T, fractionBits int, from func(float32) H, fromBits func(uint16) H) {
	const sign = 0x8000
	bias, infinity := 1<<(14-fractionBits)-1, uint16(sign-1<<fractionBits)
	valueOf := func(bits uint16) float64 {
		exponent, fraction := int(bits>>fractionBits), float64(bits&(1<<fractionBits-1))
		if exponent > 0 {
			fraction += float64(int(1) << fractionBits)
		}
		return math.Ldexp(fraction, max(exponent, 1)-bias-fractionBits)
	}
	for bits := range infinity {
		value, midpoint := float32(valueOf(bits)), float32((valueOf(bits)+valueOf(bits+1))/2)
		require.Equal(t, [2]float32{value, -value}, [2]float32{fromBits(bits).Float32(), fromBits(bits | sign).Float32()})
		for x, want := range map[float32]uint16{
			value: bits, math.Nextafter32(midpoint, 0): bits, midpoint: bits + bits&1, math.Nextafter32(midpoint, math.MaxFloat32): bits + 1,
		} {
			require.Equal(t, [2]uint16{want, want | sign}, [2]uint16{from(x).Bits(), from(-x).Bits()}, "%g", x)
		}
		require.True(t, fromBits(bits).Less(fromBits(bits+1)) && fromBits((bits+1)|sign).Less(fromBits(bits|sign)))
	}

	inf, nan := float32(math.Inf(1)), float32(math.NaN())
	assert.Equal(t, []uint16{infinity, infinity, infinity | sign}, []uint16{from(math.MaxFloat32).Bits(), from(inf).Bits(), from(-inf).Bits()})
	assert.Equal(t, -inf, fromBits(infinity|sign).Float32())
	for _, x := range []float32{nan, -nan, math.Float32frombits(0x7f800001)} {
		assert.True(t, math.IsNaN(float64(from(x).Float32())))
	}
	assert.True(t, from(nan).Less(from(-inf)))
	assert.False(t, fromBits(sign).Less(fromBits(0)))
}

func TestFloat16(t *testing.T)  { checkHalf(t, 10, ops.Float16From, ops.Float16FromBits) }
func TestBFloat16(t *testing.T) { checkHalf(t, 7, ops.BFloat16From, ops.BFloat16FromBits) }

func ExampleFloat16() {
	h := ops.Float16From(0.1)
	fmt.Println(h, h.Float32()*2, ops.Float16From(1e5))
	// Output: 0.099975586 0.19995117 +Inf
}

func ExampleBFloat16() {
	fmt.Println(ops.BFloat16From(0.1), ops.BFloat16From(1e5))
	// Output: 0.100097656 99840
}
