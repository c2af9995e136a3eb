package bits

const UintSize = 32 << (^uint(0) >> 63)

func LeadingZeros32(x uint32) int
func LeadingZeros64(x uint64) int
func OnesCount32(x uint32) int
func OnesCount64(x uint64) int
func Reverse32(x uint32) uint32
func ReverseBytes32(x uint32) uint32
func highProduct(x, y uint64) uint64

func LeadingZeros(x uint) int     { return UintSize - Len(x) }
func LeadingZeros8(x uint8) int   { return 8 - Len8(x) }
func LeadingZeros16(x uint16) int { return 16 - Len16(x) }

func Len(x uint) int     { return Len64(uint64(x)) }
func Len8(x uint8) int   { return Len32(uint32(x)) }
func Len16(x uint16) int { return Len32(uint32(x)) }
func Len32(x uint32) int { return 32 - LeadingZeros32(x) }
func Len64(x uint64) int { return 64 - LeadingZeros64(x) }

func TrailingZeros(x uint) int     { return min(TrailingZeros64(uint64(x)), UintSize) }
func TrailingZeros8(x uint8) int   { return TrailingZeros32(uint32(x) | 1<<8) }
func TrailingZeros16(x uint16) int { return TrailingZeros32(uint32(x) | 1<<16) }
func TrailingZeros32(x uint32) int { return LeadingZeros32(Reverse32(x)) }
func TrailingZeros64(x uint64) int { return LeadingZeros64(Reverse64(x)) }

func OnesCount(x uint) int     { return OnesCount64(uint64(x)) }
func OnesCount8(x uint8) int   { return OnesCount32(uint32(x)) }
func OnesCount16(x uint16) int { return OnesCount32(uint32(x)) }

func Reverse(x uint) uint       { return uint(Reverse64(uint64(x)) >> (64 - UintSize)) }
func Reverse8(x uint8) uint8    { return uint8(Reverse32(uint32(x)) >> 24) }
func Reverse16(x uint16) uint16 { return uint16(Reverse32(uint32(x)) >> 16) }
func Reverse64(x uint64) uint64 {
	return uint64(Reverse32(uint32(x)))<<32 | uint64(Reverse32(uint32(x>>32)))
}

func ReverseBytes(x uint) uint       { return uint(ReverseBytes64(uint64(x)) >> (64 - UintSize)) }
func ReverseBytes16(x uint16) uint16 { return x<<8 | x>>8 }
func ReverseBytes64(x uint64) uint64 {
	return uint64(ReverseBytes32(uint32(x)))<<32 | uint64(ReverseBytes32(uint32(x>>32)))
}

func RotateLeft(x uint, k int) uint       { return x<<(k&(UintSize-1)) | x>>(-k&(UintSize-1)) }
func RotateLeft8(x uint8, k int) uint8    { return x<<(k&7) | x>>(-k&7) }
func RotateLeft16(x uint16, k int) uint16 { return x<<(k&15) | x>>(-k&15) }
func RotateLeft32(x uint32, k int) uint32 { return x<<(k&31) | x>>(-k&31) }
func RotateLeft64(x uint64, k int) uint64 { return x<<(k&63) | x>>(-k&63) }

func Add(x, y, carry uint) (sum, carryOut uint)          { return add(x, y, carry) }
func Add32(x, y, carry uint32) (sum, carryOut uint32)    { return add(x, y, carry) }
func Add64(x, y, carry uint64) (sum, carryOut uint64)    { return add(x, y, carry) }
func Sub(x, y, borrow uint) (diff, borrowOut uint)       { return sub(x, y, borrow) }
func Sub32(x, y, borrow uint32) (diff, borrowOut uint32) { return sub(x, y, borrow) }
func Sub64(x, y, borrow uint64) (diff, borrowOut uint64) { return sub(x, y, borrow) }

// Comparisons, rather than logic on the top bits, are what the compiler turns into a carry flag.
func add[T uint | uint32 | uint64](x, y, carry T) (T, T) {
	sum := x + y
	if sum < x || sum+carry < sum {
		return sum + carry, 1
	}
	return sum + carry, 0
}

func sub[T uint | uint32 | uint64](x, y, borrow T) (T, T) {
	if x < y || x-y < borrow {
		return x - y - borrow, 1
	}
	return x - y - borrow, 0
}

func Mul(x, y uint) (hi, lo uint) {
	if UintSize == 32 {
		return uint(uint64(x) * uint64(y) >> 32), x * y
	}
	return uint(highProduct(uint64(x), uint64(y))), x * y
}
func Mul32(x, y uint32) (hi, lo uint32) { return uint32(uint64(x) * uint64(y) >> 32), x * y }
func Mul64(x, y uint64) (hi, lo uint64) { return highProduct(x, y), x * y }

func Div(hi, lo, y uint) (quo, rem uint) {
	if UintSize == 32 {
		q, r := Div32(uint32(hi), uint32(lo), uint32(y))
		return uint(q), uint(r)
	}
	q, r := Div64(uint64(hi), uint64(lo), uint64(y))
	return uint(q), uint(r)
}

func Div32(hi, lo, y uint32) (quo, rem uint32) {
	if y != 0 && y <= hi {
		panic("integer overflow")
	}
	n := uint64(hi)<<32 | uint64(lo)
	return uint32(n / uint64(y)), uint32(n % uint64(y))
}

// Div64 is long division with 32-bit digits.
func Div64(hi, lo, y uint64) (quo, rem uint64) {
	if y != 0 && y <= hi {
		panic("integer overflow")
	}
	shift := uint(LeadingZeros64(y))
	y, hi, lo = y<<shift, hi<<shift|lo>>(64-shift), lo<<shift
	upper, rem := divideDigit(hi, lo>>32, y)
	lower, rem := divideDigit(rem, lo&(1<<32-1), y)
	return upper<<32 | lower, rem >> shift
}

// divideDigit divides top×2³² + digit by y, whose highest bit is set, given top < y.
func divideDigit(top, digit, y uint64) (quo, rem uint64) {
	quo = min(top/(y>>32), 1<<32-1) // At most two too large.
	rem, borrow := Sub64(top<<32|digit, quo*y, 0)
	for high := top>>32 - highProduct(quo, y) - borrow; high != 0; quo-- {
		var carry uint64
		rem, carry = Add64(rem, y, 0)
		high += carry
	}
	return quo, rem
}

func Rem(hi, lo, y uint) uint {
	_, rem := Div(hi%y, lo, y)
	return rem
}

func Rem32(hi, lo, y uint32) uint32 { return uint32((uint64(hi)<<32 | uint64(lo)) % uint64(y)) }

func Rem64(hi, lo, y uint64) uint64 {
	_, rem := Div64(hi%y, lo, y)
	return rem
}
