package ops

import "math/bits"

// Random is a counter-based generator, Philox-4×32-10: an endless sequence of random numbers, any one of which is
// computed from its index alone. It has no state to share, and gives the same numbers on every device.
// Generators that differ in Seed or in Stream are independent. It is not for cryptography.
//
// All methods draw on the same 128 bits for the same index, so use each index once. Making those bits is most of the
// cost, so a loop that needs many numbers does best with the methods that return several.
type Random struct {
	Seed, Stream uint64
}

// Uint64 returns number i of the sequence.
func (r Random) Uint64(i int) uint64 {
	x, _ := r.block(uint64(i))
	return x
}

// Uint32x4 returns four independent numbers. The first two are the upper and the lower half of Uint64(i).
func (r Random) Uint32x4(i int) [4]uint32 {
	upper, lower := r.block(uint64(i))
	return [4]uint32{uint32(upper >> 32), uint32(upper), uint32(lower >> 32), uint32(lower)}
}

// Float64 returns number i of the sequence, uniform in [0, 1).
func (r Random) Float64(i int) float64 { return uniform64(r.Uint64(i)) }

// Float64x2 returns two independent numbers like that of Float64, which is the first.
func (r Random) Float64x2(i int) [2]float64 {
	upper, lower := r.block(uint64(i))
	return [2]float64{uniform64(upper), uniform64(lower)}
}

// Float32 returns number i of the sequence, uniform in [0, 1).
func (r Random) Float32(i int) float32 { return uniform32(uint32(r.Uint64(i) >> 32)) }

// Float32x4 returns four independent numbers like that of Float32, which is the first.
func (r Random) Float32x4(i int) [4]float32 {
	x := r.Uint32x4(i)
	return [4]float32{uniform32(x[0]), uniform32(x[1]), uniform32(x[2]), uniform32(x[3])}
}

func uniform64(bits uint64) float64 { return float64(bits>>11) * 0x1p-53 }
func uniform32(bits uint32) float32 { return float32(bits>>8) * 0x1p-24 }

// IntN returns number i of the sequence, in [0, n) and uniform to within one part in 2⁶⁴. It panics if n <= 0.
func (r Random) IntN(i, n int) int {
	if n <= 0 {
		panic("ops.Random.IntN: n is not positive")
	}
	// The 128 random bits are a fraction in [0, 1), and the result is the whole part of n times that.
	upper, lower := r.block(uint64(i))
	whole, fraction := bits.Mul64(upper, uint64(n))
	rest, _ := bits.Mul64(lower, uint64(n))
	_, carry := bits.Add64(fraction, rest, 0)
	return int(whole + carry)
}

// block enciphers the counter (i, Stream) under the key Seed.
func (r Random) block(i uint64) (uint64, uint64) {
	a, b, c, d := uint32(i), uint32(i>>32), uint32(r.Stream), uint32(r.Stream>>32)
	key0, key1 := uint32(r.Seed), uint32(r.Seed>>32)
	for range 10 {
		p, q := uint64(a)*0xD2511F53, uint64(c)*0xCD9E8D57
		a, b, c, d = uint32(q>>32)^b^key0, uint32(q), uint32(p>>32)^d^key1, uint32(p)
		key0 += 0x9E3779B9
		key1 += 0xBB67AE85
	}
	return uint64(b)<<32 | uint64(a), uint64(d)<<32 | uint64(c)
}
