package iter

import (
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
	if err := ranges.CheckOperator(f); err != nil {
		return ranges.Invalid[T](err)
	}
	return tabulated(ranges.Count(memory.Whole(n)), f)
}

// tabulated is a Map of positions, which the CPU need not store where they are adjacent.
func tabulated[T any](positions *ranges.View[int], f func(int) T) *ranges.View[T] {
	v := mapped(positions, f, nil)
	newMapReader := v.NewReader
	v.Narrow = func(w memory.Window) *ranges.View[T] { return tabulated(positions.Narrow(w), f) }
	v.NewReader = func() ranges.Reader[T] {
		readAny := newMapReader()
		var buffer []T
		return func(b ranges.Block) []T {
			if positions.Region.Step != 1 || b.Indices != nil {
				return readAny(b)
			}
			ranges.ApplyAt(ranges.Resized(&buffer, b.Len), positions.Region.At(b.First), f)
			return buffer
		}
	}
	return v
}

// Counting returns the read-only range whose element i is start + T(i). It wraps or rounds as that sum does.
func Counting[T ops.Number](start T, n int) Range[T] {
	numbers := Tabulate(n, ops.Bind(start, countFrom[T]))
	return ranges.ByBlocks(ranges.Of(numbers), ranges.Count(memory.Whole(n)), func(block []T, positions []int) {
		for i, position := range positions {
			block[i] = start + T(position)
		}
	})
}

func countFrom[T ops.Number](start T, i int) T { return start + T(i) }

// Constant returns a read-only range of n copies of v. On a GPU, v is a kernel argument of at most 20 KiB.
func Constant[T any](v T, n int) Range[T] {
	copies := Tabulate(n, ops.Bind(v, repeat[T]))
	return ranges.ByBlocks(ranges.Of(copies), ranges.Count(memory.Whole(n)), func(block []T, _ []int) {
		for i := range block {
			block[i] = v
		}
	})
}

func repeat[T any](v T, _ int) T { return v }

// Shuffle returns the numbers 0 to n-1, each once, in a pseudo-random order that depends only on n and seed.
// It is read-only, and each element takes constant expected time. Give it to [Permute] to shuffle a range.
// It is not for cryptography.
func Shuffle(n int, seed uint64) Range[int] {
	// A Feistel network whose halves have fewer than 4 bits mixes too little.
	halfBits := max(4, (bits.Len(uint(n-1))+1)/2)
	return Tabulate(n, ops.Bind(feistel{uint64(n), mix(seed), uint64(halfBits)}, shuffled))
}

// feistel is a Feistel network: a bijection on the numbers of 2*halfBits bits, which include those below n.
type feistel struct{ n, key, halfBits uint64 }

// shuffled applies the network to i until the result is below n. This cycle walking is a bijection on [0, n).
func shuffled(f feistel, i int) int {
	x, mask := uint64(i), uint64(1)<<f.halfBits-1
	for {
		left, right := x>>f.halfBits, x&mask
		for round := range uint64(8) {
			left, right = right, (left+mix(f.key+round<<32+right))&mask
		}
		x = left<<f.halfBits | right
		if x < f.n {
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
