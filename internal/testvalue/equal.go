package testvalue

import "reflect"

// Equal compares two values of one type field by field, so that padding and blank fields do not count. equalFloats
// judges each pair of floats, or of parts of complex numbers, and is told whether they have 32 or 64 bits.
func Equal(a, b reflect.Value, equalFloats func(x, y float64, bits int) bool) bool {
	switch {
	case a.CanFloat():
		return equalFloats(a.Float(), b.Float(), a.Type().Bits())
	case a.CanComplex():
		x, y := a.Complex(), b.Complex()
		bits := a.Type().Bits() / 2
		return equalFloats(real(x), real(y), bits) && equalFloats(imag(x), imag(y), bits)
	case a.Kind() == reflect.Array:
		for i := range a.Len() {
			if !Equal(a.Index(i), b.Index(i), equalFloats) {
				return false
			}
		}
		return true
	case a.Kind() == reflect.Struct:
		for i := range a.NumField() {
			if a.Type().Field(i).Name != "_" && !Equal(a.Field(i), b.Field(i), equalFloats) {
				return false
			}
		}
		return true
	}
	return a.Equal(b)
}
