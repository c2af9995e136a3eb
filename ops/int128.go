package ops

import (
	"math/big"
	"math/bits"
)

// Int128 is a signed 128-bit integer in two's complement: Hi×2⁶⁴ + Lo. Its arithmetic wraps, like that of Go's own
// integers. Method expressions such as Int128.Add and Int128.Less are operators.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Int128From returns x as an Int128.
func Int128From(x int64) Int128 { return Int128{uint64(x), x >> 63} }

// Add returns a + b.
func (a Int128) Add(b Int128) Int128 {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	return Int128{lo, a.Hi + b.Hi + int64(carry)}
}

// Sub returns a - b.
func (a Int128) Sub(b Int128) Int128 {
	lo, borrow := bits.Sub64(a.Lo, b.Lo, 0)
	return Int128{lo, a.Hi - b.Hi - int64(borrow)}
}

// Mul returns a × b.
func (a Int128) Mul(b Int128) Int128 {
	hi, lo := bits.Mul64(a.Lo, b.Lo)
	return Int128{lo, int64(hi) + a.Hi*int64(b.Lo) + int64(a.Lo)*b.Hi}
}

// Neg returns -a.
func (a Int128) Neg() Int128 { return Int128{}.Sub(a) }

// Less reports whether a < b.
func (a Int128) Less(b Int128) bool { return a.Hi < b.Hi || a.Hi == b.Hi && a.Lo < b.Lo }

// Cmp returns -1 if a < b, 0 if a == b, and +1 if a > b.
func (a Int128) Cmp(b Int128) int {
	switch {
	case a.Less(b):
		return -1
	case a == b:
		return 0
	}
	return +1
}

// String returns a in decimal. Operators cannot call it.
func (a Int128) String() string {
	n := big.NewInt(a.Hi)
	return n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(a.Lo)).String()
}
