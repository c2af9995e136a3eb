// Package testvalue generates and compares values of any element type: numbers, bools, and arrays and structs of
// these. The public package proptest shares it with the module's own tests, so it lies outside testsupport.
//
// A kind is one way to draw a number, such as "any bits" or "close to a power of two". A [Mix] is a choice of kinds.
package testvalue

import (
	"math"
	"math/rand/v2"
	"reflect"
)

// Mix lists the kinds of number to generate. Each entry is equally likely, so a kind is repeated to make it frequent.
type Mix struct {
	integers []integerKind
	floats   []floatKind
}

// A kind draws a number for a type of so many bits. The caller truncates or rounds the result to that type.
type (
	integerKind func(random *rand.Rand, bits int) uint64
	floatKind   func(random *rand.Rand, bits int) float64
)

var (
	// Varied is for testing algorithms, which need many distinct elements and only some extreme ones.
	Varied = Mix{
		[]integerKind{nearOverflow, between(-65, 65), between(-65, 65), anyBits, anyBits, anyBits, anyBits, anyBits},
		[]floatKind{special, anyFloatBits, anyFloatBits, normal, normal, normal, normal, normal},
	}

	// EdgeCases is for testing arithmetic, whose mistakes show mostly at small, extreme and special operands.
	EdgeCases = Mix{
		[]integerKind{
			between(-1, 1), between(-1, 1), between(0, 11), between(0, 11), between(-100, 99),
			nearOverflow, nearPowerOfTwo, anyBits,
		},
		[]floatKind{specialOfEitherSign, specialOfEitherSign, multipleOfHalf, anyFloatBits, normal, normal},
	}
)

// One returns a random value. Unexported and blank fields are filled too.
func One[T any](random *rand.Rand, mix Mix) (x T) {
	mix.fill(reflect.ValueOf(&x).Elem(), random)
	return x
}

// Many returns n random values.
func Many[T any](random *rand.Rand, mix Mix, n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = One[T](random, mix)
	}
	return values
}

func (m Mix) fill(v reflect.Value, random *rand.Rand) {
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem() // This makes an unexported field settable.
	switch {
	case v.Kind() == reflect.Bool:
		v.SetBool(random.IntN(2) == 0)
	case v.CanInt():
		v.SetInt(int64(m.integer(random, v.Type().Bits())))
	case v.CanUint():
		v.SetUint(m.integer(random, v.Type().Bits()))
	case v.CanFloat():
		v.SetFloat(m.float(random, v.Type().Bits()))
	case v.CanComplex():
		bits := v.Type().Bits() / 2
		v.SetComplex(complex(m.float(random, bits), m.float(random, bits)))
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			m.fill(v.Index(i), random)
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			m.fill(v.Field(i), random)
		}
	}
}

func (m Mix) integer(random *rand.Rand, bits int) uint64 {
	return pick(random, m.integers)(random, bits)
}
func (m Mix) float(random *rand.Rand, bits int) float64 { return pick(random, m.floats)(random, bits) }

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

func anyBits(random *rand.Rand, _ int) uint64 { return random.Uint64() }

// between includes both of its bounds.
func between(least, greatest int64) integerKind {
	return func(random *rand.Rand, _ int) uint64 { return uint64(least) + random.Uint64N(uint64(greatest-least+1)) }
}

// nearOverflow is within one of where a signed number wraps around.
func nearOverflow(random *rand.Rand, bits int) uint64 { return 1<<(bits-1) + random.Uint64N(3) - 1 }

func nearPowerOfTwo(random *rand.Rand, bits int) uint64 {
	return 1<<random.IntN(bits) + random.Uint64N(3) - 1
}

func anyFloatBits(random *rand.Rand, bits int) float64 {
	if bits == 32 {
		return float64(math.Float32frombits(random.Uint32()))
	}
	return math.Float64frombits(random.Uint64())
}

func normal(random *rand.Rand, _ int) float64 { return 100 * random.NormFloat64() }

// multipleOfHalf gives ties to round, and sums that are exact.
func multipleOfHalf(random *rand.Rand, _ int) float64 { return float64(random.IntN(41)-20) / 2 }

var specialFloats = []float64{
	0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.Inf(-1), math.NaN(),
	math.MaxFloat32, math.SmallestNonzeroFloat32, math.MaxFloat64, math.SmallestNonzeroFloat64,
}

func special(random *rand.Rand, _ int) float64 { return pick(random, specialFloats) }

func specialOfEitherSign(random *rand.Rand, bits int) float64 {
	return math.Copysign(special(random, bits), random.NormFloat64())
}
