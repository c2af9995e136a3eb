// This file is part of each generated package. It has what the expressions call.
package batch

import (
	"cmp"
	"embed"
	"errors"
	"math"
	"math/bits"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

type number interface {
	constraints.Integer | constraints.Float
}

func minus[T number](x, y T) T { return x - y }

func lesser[T number](x, y T) T {
	if y < x {
		return y
	}
	return x
}

func greater[T number](x, y T) T {
	if x > y {
		y = x
	}
	return y
}

func abs[T number](x T) T {
	if x < 0 {
		return -x
	}
	return x
}

func choose[T number](first bool, x, y T) T {
	if first {
		return x
	}
	return y
}

func oneIf[T number](condition bool) T { return choose[T](condition, 1, 0) }

func nonzero[T number](x T) T { return choose(x == 0, 1, x) }

func onesCount[T constraints.Integer](x T) T { return T(bits.OnesCount64(uint64(x))) }

// greatestOfMany has a loop, whose first round negates x once it is unrolled.
func greatestOfMany[T constraints.Integer](x, y T) T {
	for i := T(0); i < 3; i++ {
		y = max(y, i*x-x)
	}
	return y
}

func floor[T constraints.Float](x T) T     { return T(math.Floor(float64(x))) }
func round[T constraints.Float](x T) T     { return T(math.Round(float64(x))) }
func sqrt[T constraints.Float](x T) T      { return T(math.Sqrt(float64(x))) }
func magnitude[T constraints.Float](x T) T { return T(math.Abs(float64(x))) }

func before[T constraints.Float](x, y T) bool { return cmp.Less(x, y) }

// within returns x if it lies in [least, greatest), and otherwise 0. greatest is left out because it may have been
// rounded up, past the integer type's range.
func within[T constraints.Float](x, least, greatest T) T {
	return choose(least <= x && x < greatest, x, 0)
}

var (
	table     = [8]int16{-32768, 32767, -1, 0, 255, -256, 128, 7}
	errFailed = errors.New("failed")
)

const text = "\x00\x7f\x80\xffgo\xff\x7f"

func fromTable[T constraints.Integer](x T) T { return T(table[x&7]) }

func fromText[T constraints.Integer](x T) T { return T(text[x&7]) }

func compareTexts[T constraints.Integer](x, y T) T { return T(cmp.Compare(text[x&7:], text[y&7:])) }

func escaped[T number](x T) *T { return &x }

func appended[T number](x, y T, both bool) T {
	all := append(make([]T, 0, 2), x)
	if both {
		all = append(all, y)
	}
	return all[len(all)-1]
}

func boxed[T number](first bool, x, y T) T {
	var box any = first
	if first {
		box = x
	}
	if unboxed, ok := box.(T); ok {
		return unboxed
	}
	return y
}

func unlessFailed[T number](x T, fails bool) T {
	var err error
	if fails {
		err = errFailed
	}
	return choose(err == errFailed, 1, x)
}
