package proptest

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
)

// pattern is how a trial's elements relate to each other.
type pattern int

const (
	independent pattern = iota
	fewValues
	oneValue
	ascending // These three need an order, and are independent without one.
	descending
	sawtooth
	patterns // Their number.
)

func (p pattern) String() string {
	return [...]string{"independent", "few values", "one value", "ascending", "descending", "sawtooth"}[p]
}

// elements generates the trial's input number `argument`. less may be nil.
func elements[T any](s *suite, c trial, argument int, less func(a, b T) bool) []T {
	random := rand.New(rand.NewPCG(c.Seed, uint64(argument)))
	generate, ok := s.generators[reflect.TypeFor[T]()].(func(*rand.Rand) T)
	if !ok {
		generate = arbitrary[T]
	}
	distinct := c.Length
	switch c.Pattern {
	case fewValues:
		distinct = 7
	case oneValue:
		distinct = 1
	}
	values := make([]T, c.Length)
	for i := range values {
		if i < distinct {
			values[i] = generate(random)
		} else {
			values[i] = values[random.IntN(distinct)]
		}
	}

	if less == nil || c.Pattern < ascending {
		return values
	}
	run := max(1, c.Length)
	if c.Pattern == sawtooth {
		run = 1 + random.IntN(run)
	}
	for tooth := range slices.Chunk(values, run) {
		_ = panicOf(func() { slices.SortFunc(tooth, threeWay(less)) }) // The model meets any panic again.
	}
	if c.Pattern == descending {
		slices.Reverse(values)
	}
	return values
}

func threeWay[T any](less func(a, b T) bool) func(a, b T) int {
	return func(a, b T) int {
		switch {
		case less(a, b):
			return -1
		case less(b, a):
			return 1
		}
		return 0
	}
}

func arbitrary[T any](random *rand.Rand) (x T) {
	fill(reflect.ValueOf(&x).Elem(), random)
	return x
}

func fill(v reflect.Value, random *rand.Rand) {
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem() // Unexported fields are inputs too.
	switch {
	case v.Kind() == reflect.Bool:
		v.SetBool(random.IntN(2) == 0)
	case v.CanInt():
		v.SetInt(int64(arbitraryBits(random, v.Type().Bits())))
	case v.CanUint():
		v.SetUint(arbitraryBits(random, v.Type().Bits()))
	case v.CanFloat():
		v.SetFloat(arbitraryFloat(random, v.Type().Bits()))
	case v.CanComplex():
		bits := v.Type().Bits() / 2
		v.SetComplex(complex(arbitraryFloat(random, bits), arbitraryFloat(random, bits)))
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			fill(v.Index(i), random)
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), random)
		}
	}
}

func arbitraryBits(random *rand.Rand, bits int) uint64 {
	switch random.IntN(8) {
	case 0: // Next to where a signed number wraps.
		return 1<<(bits-1) + random.Uint64N(3) - 1
	case 1, 2:
		return random.Uint64N(131) - 65
	}
	return random.Uint64()
}

var specialFloats = []float64{
	0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.Inf(-1), math.NaN(),
	math.MaxFloat32, math.SmallestNonzeroFloat32, math.MaxFloat64, math.SmallestNonzeroFloat64,
}

func arbitraryFloat(random *rand.Rand, bits int) float64 {
	switch kind := random.IntN(8); {
	case kind == 0:
		return specialFloats[random.IntN(len(specialFloats))]
	case kind > 2:
		return 100 * random.NormFloat64()
	case bits == 32:
		return float64(math.Float32frombits(random.Uint32()))
	}
	return math.Float64frombits(random.Uint64())
}
