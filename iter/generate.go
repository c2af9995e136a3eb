package iter

import (
	"math"
	"math/bits"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/ops"
)

// Tabulate returns the read-only range f(0), f(1), ..., f(n-1).
func Tabulate[T any](n int, f func(int) T) Range[T] {
	if err := ranges.CheckLength(n); err != nil {
		return ranges.Invalid[T](err)
	}
	return Map(ranges.Count(memory.Whole(n)), f)
}

// Counting returns the read-only range whose element i is start + T(i). It wraps or rounds as that sum does.
func Counting[T ops.Number](start T, n int) Range[T] {
	return Tabulate(n, ops.Bind(start, countFrom[T]))
}

func countFrom[T ops.Number](start T, i int) T { return start + T(i) }

// Constant returns a read-only range of n copies of v. On a GPU, v is a kernel argument of at most 20 KiB.
func Constant[T any](v T, n int) Range[T] { return Tabulate(n, ops.Bind(v, repeat[T])) }

func repeat[T any](v T, _ int) T { return v }

// Shuffle returns the numbers 0 to n-1, each once, in a pseudo-random order that depends only on n and seed.
// It is read-only, and each element takes constant expected time. Give it to [Permute] to shuffle a range.
// It is not for cryptography.
func Shuffle(n int, seed uint64) Range[int] {
	// A Feistel network whose halves have fewer than 4 bits mixes too little.
	halfBits := max(4, (bits.Len(uint(n-1))+1)/2)
	side := uint64(1) << halfBits
	if n > 1<<16 { // A square only just large enough spares nearly every element a second pass.
		side = min(side, uint64(math.Sqrt(float64(n)))+1)
	}
	return Tabulate(n, ops.Bind(feistel{uint64(n), mix(seed), side, halfBits}, shuffled))
}

// feistel is a Feistel network: a bijection on the numbers below side², which include those below n. A number's halves are
// its two digits in base side, and have up to halfBits bits.
type feistel struct {
	n, key, side uint64
	halfBits     int
}

// shuffled applies the network to i until the result is below n. This cycle walking is a bijection on [0, n).
func shuffled(f feistel, i int) int {
	side := max(f.side, 1) // This shows that the division cannot panic.
	left, right := uint64(i)/side, uint64(i)%side
	for {
		for round := range uint64(8) {
			fraction := uint32(bits.RotateLeft64(mix(f.key+round<<32+right), 32-f.halfBits))
			sum := left + uint64(fraction)*side>>32
			left, right = right, min(sum, sum-side) // The difference wraps if the sum is less than side.
		}
		if x := left*side + right; x < f.n {
			return int(x)
		}
	}
}

// mix is SplitMix64's output function.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
