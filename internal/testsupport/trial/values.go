package trial

import (
	"math"
	"math/rand/v2"
	"reflect"
)

// Inputs returns n random values of an element type, among them many that are small, extreme or special.
func Inputs[T any](random *rand.Rand, n int) []T {
	values := make([]T, n)
	for i := range values {
		fill(random, reflect.ValueOf(&values[i]).Elem())
	}
	return values
}

func fill(random *rand.Rand, v reflect.Value) {
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem() // Makes unexported fields settable.
	switch {
	case v.CanInt():
		v.SetInt(int64(randomInteger(random, v.Type().Bits())))
	case v.CanUint():
		v.SetUint(randomInteger(random, v.Type().Bits()))
	case v.CanFloat():
		v.SetFloat(randomFloat(random, v.Type().Bits()))
	case v.CanComplex():
		v.SetComplex(complex(randomFloat(random, v.Type().Bits()/2), randomFloat(random, v.Type().Bits()/2)))
	case v.Kind() == reflect.Bool:
		v.SetBool(random.IntN(2) == 0)
	default:
		for _, part := range parts(v) {
			fill(random, part)
		}
	}
}

// parts returns the elements of an array, or the fields of a struct that have names.
func parts(v reflect.Value) []reflect.Value {
	var all []reflect.Value
	if v.Kind() == reflect.Array {
		for i := range v.Len() {
			all = append(all, v.Index(i))
		}
		return all
	}
	for field, value := range v.Fields() {
		if field.Name != "_" {
			all = append(all, value)
		}
	}
	return all
}

func randomInteger(random *rand.Rand, bits int) uint64 {
	switch nudge := uint64(random.IntN(3) - 1); random.IntN(8) {
	case 0, 1:
		return nudge
	case 2:
		return 1<<(bits-1) + nudge
	case 3:
		return 1<<random.IntN(bits) + nudge
	case 4, 5:
		return uint64(random.IntN(12))
	case 6:
		return uint64(random.IntN(200) - 100)
	}
	return random.Uint64()
}

func randomFloat(random *rand.Rand, bits int) float64 {
	specials := []float64{0, 0, 1, 0.5, math.Inf(1), math.NaN(), math.MaxFloat64, math.SmallestNonzeroFloat64}
	anyBits := math.Float64frombits(random.Uint64())
	if bits == 32 {
		specials[6], specials[7] = math.MaxFloat32, math.SmallestNonzeroFloat32
		anyBits = float64(math.Float32frombits(random.Uint32()))
	}
	switch random.IntN(6) {
	case 0, 1:
		return math.Copysign(specials[random.IntN(len(specials))], random.NormFloat64())
	case 2:
		return float64(random.IntN(41)-20) / 2
	case 3:
		return anyBits
	}
	return 100 * random.NormFloat64()
}

// Same reports whether two elements have the same bits, apart from padding and the payloads of NaNs.
func Same(a, b any) bool { return SameValue(reflect.ValueOf(a), reflect.ValueOf(b)) }

// SameValue is Same for reflected values.
func SameValue(a, b reflect.Value) bool {
	sameFloat := func(x, y float64) bool {
		return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
	}
	switch {
	case a.CanFloat():
		return sameFloat(a.Float(), b.Float())
	case a.CanComplex():
		return sameFloat(real(a.Complex()), real(b.Complex())) && sameFloat(imag(a.Complex()), imag(b.Complex()))
	case a.Kind() != reflect.Array && a.Kind() != reflect.Struct:
		return a.Equal(b)
	}
	others := parts(b)
	for i, part := range parts(a) {
		if !SameValue(part, others[i]) {
			return false
		}
	}
	return true
}
