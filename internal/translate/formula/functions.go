package formula

import (
	"math"
	"math/bits"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/math32"
)

// function is one that the prelude defines for a GPU, under the same name.
type function struct {
	result  Type
	compute func(out, xs, ys []uint64)
}

var functions = map[string]function{
	"math.Abs": unary(math.Abs), "math.Ceil": unary(math.Ceil), "math.Floor": unary(math.Floor),
	"math.Round": unary(math.Round), "math.RoundToEven": unary(math.RoundToEven), "math.Trunc": unary(math.Trunc),
	"math.Sqrt": unary(math.Sqrt), "math.Cbrt": unary(math.Cbrt), "math.Exp": unary(math.Exp),
	"math.Log": unary(math.Log), "math.Log2": unary(math.Log2), "math.Log10": unary(math.Log10),
	"math.Sin": unary(math.Sin), "math.Cos": unary(math.Cos), "math.Tan": unary(math.Tan),
	"math.Asin": unary(math.Asin), "math.Acos": unary(math.Acos), "math.Atan": unary(math.Atan),
	"math.Tanh": unary(math.Tanh), "math.Erf": unary(math.Erf), "math.Log1p": unary(math.Log1p),
	"math.Atan2": ofTwo(math.Atan2), "math.Copysign": ofTwo(math.Copysign), "math.Hypot": ofTwo(math.Hypot),
	"math.Mod": ofTwo(math.Mod), "math.Pow": ofTwo(math.Pow), "math.Remainder": ofTwo(math.Remainder),
	"math32.Rsqrt": unary(math32.Rsqrt), "math32.Exp": unary(math32.Exp), "math32.Log": unary(math32.Log),
	"math32.Log2": unary(math32.Log2), "math32.Log10": unary(math32.Log10), "math32.Sin": unary(math32.Sin),
	"math32.Cos": unary(math32.Cos), "math32.Tan": unary(math32.Tan), "math32.Asin": unary(math32.Asin),
	"math32.Acos": unary(math32.Acos), "math32.Atan": unary(math32.Atan), "math32.Tanh": unary(math32.Tanh),
	"math32.Atan2": ofTwo(math32.Atan2), "math32.Hypot": ofTwo(math32.Hypot), "math32.Mod": ofTwo(math32.Mod),
	"math32.Pow":          ofTwo(math32.Pow),
	"bits.LeadingZeros32": counting(bits.LeadingZeros32), "bits.LeadingZeros64": counting(bits.LeadingZeros64),
	"bits.OnesCount32": counting(bits.OnesCount32),
	"bits.OnesCount64": counting(bits.OnesCount64),
}

// CallOf returns a call of the function with this name, such as "math.Sin", if a formula can hold one.
func CallOf(name string, arguments ...Term) (Term, bool) {
	f, ok := functions[name]
	if !ok {
		return Term{}, false
	}
	n := Node{Op: Call, Type: f.result, Function: name}
	copy(n.Operands[:], arguments)
	return Make(n), true
}

func floatType[T constraints.Float]() Type {
	if isSingle[T]() {
		return Float32
	}
	return Float64
}

func unary[T constraints.Float](f func(T) T) function {
	return function{floatType[T](), func(out, xs, _ []uint64) {
		for i := range out {
			out[i] = bitsOf(f(floatOf[T](xs[i])))
		}
	}}
}

func ofTwo[T constraints.Float](f func(T, T) T) function {
	return function{floatType[T](), func(out, xs, ys []uint64) {
		for i := range out {
			out[i] = bitsOf(f(floatOf[T](xs[i]), floatOf[T](ys[i])))
		}
	}}
}

func counting[T constraints.Unsigned](f func(T) int) function {
	return function{Int, func(out, xs, _ []uint64) {
		for i := range out {
			out[i] = uint64(f(T(xs[i])))
		}
	}}
}
