package ops_test

import (
	"fmt"
	"math"

	"github.com/warpvec/warpvec/ops"
)

func ExamplePlus() {
	fmt.Println(ops.Plus(2, 3), ops.Plus[int8](127, 1))
	// Output: 5 -128
}

func ExampleMinus() {
	fmt.Println(ops.Minus(2, 3))
	// Output: -1
}

func ExampleMultiplies() {
	fmt.Println(ops.Multiplies(2i, 3i))
	// Output: (-6+0i)
}

func ExampleDivides() {
	fmt.Println(ops.Divides(7, 2), ops.Divides(7.0, 2))
	// Output: 3 3.5
}

func ExampleNegate() {
	fmt.Println(ops.Negate(2.5))
	// Output: -2.5
}

func ExampleMin() {
	fmt.Println(ops.Min(2, 3), ops.Min(2, math.NaN()))
	// Output: 2 NaN
}

func ExampleMax() {
	fmt.Println(ops.Max(2, 3), ops.Max(2, math.NaN()))
	// Output: 3 NaN
}

func ExampleLess() {
	fmt.Println(ops.Less(2, 3), ops.Less(math.NaN(), math.Inf(-1)))
	// Output: true true
}

func ExampleGreater() {
	fmt.Println(ops.Greater(2, 3), ops.Greater(math.Inf(-1), math.NaN()))
	// Output: false true
}

func ExampleEqual() {
	fmt.Println(ops.Equal(2, 2), ops.Equal(math.NaN(), math.NaN()))
	// Output: true false
}

func ExampleAnd() {
	fmt.Println(ops.And(true, false))
	// Output: false
}

func ExampleOr() {
	fmt.Println(ops.Or(true, false))
	// Output: true
}

func ExampleBitAnd() {
	fmt.Println(ops.BitAnd(0b110, 0b011))
	// Output: 2
}

func ExampleBitOr() {
	fmt.Println(ops.BitOr(0b110, 0b011))
	// Output: 7
}

func ExampleBitXor() {
	fmt.Println(ops.BitXor(0b110, 0b011))
	// Output: 5
}

func ExampleInt128From() {
	fmt.Println(ops.Int128From(-1) == ops.Int128{Lo: math.MaxUint64, Hi: -1})
	// Output: true
}

func ExampleInt128_Add() {
	fmt.Println(ops.Int128From(math.MaxInt64).Add(ops.Int128From(1)))
	// Output: 9223372036854775808
}

func ExampleInt128_Sub() {
	fmt.Println(ops.Int128{Hi: 1}.Sub(ops.Int128From(1)))
	// Output: 18446744073709551615
}

func ExampleInt128_Mul() {
	fmt.Println(ops.Int128From(1e18).Mul(ops.Int128From(-1e18)))
	// Output: -1000000000000000000000000000000000000
}

func ExampleInt128_Neg() {
	fmt.Println(ops.Int128From(math.MinInt64).Neg())
	// Output: 9223372036854775808
}

func ExampleInt128_Less() {
	fmt.Println(ops.Int128From(-1).Less(ops.Int128From(1)))
	// Output: true
}

func ExampleInt128_Cmp() {
	fmt.Println(ops.Int128{Hi: 1}.Cmp(ops.Int128From(math.MaxInt64)))
	// Output: 1
}

func ExampleInt128_String() {
	fmt.Println(ops.Int128{Hi: 1}.String())
	// Output: 18446744073709551616
}
