package sweep

import (
	"math/rand/v2"
	"reflect"
	"strings"

	"github.com/golang/geo/s2"
	"github.com/lucasb-eyer/go-colorful"
)

var texts = []string{
	"", "a", "ab", "b", "12", "-7", "1e-3", "3.14159", "0x1F", "deadbeef", "true", "aGk=", "MZXW6===", " a b\tc ", "a/b/../c.go", "a*", "/",
	"Héllo, 世界", "\xff\xc3", `"q\n"`, "1h30m", "#ff8000", "89c25", "abababab", "18446744073709551616",
}

// isDefined reports whether Go's specification defines a function's result for an input. It does not for a negative float
// that is converted to an unsigned integer, and machines differ there.
func isDefined(function string, input reflect.Value) bool {
	if function != "(github.com/lucasb-eyer/go-colorful.Color).RGBA" {
		return true
	}
	color := input.Field(0).Interface().(colorful.Color)
	return min(color.R, color.G, color.B) >= 0
}

// fill sets v at random. An int is small, since it is often a count, and a float is moderate.
func fill(random *rand.Rand, v reflect.Value) {
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem() // It may be an unexported field.
	float := func() float64 {
		return []float64{random.Float64(), random.Float64()*7 - 3.5, float64(random.IntN(5) - 2)}[random.IntN(3)]
	}
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[list[byte]]():
		v.Set(reflect.ValueOf(listOf([]byte(texts[random.IntN(len(texts))]))))
	case v.Type() == reflect.TypeFor[s2.CellID](): // Some functions never return from one that is not valid.
		v.SetUint(uint64(s2.CellIDFromFacePosLevel(random.IntN(6), random.Uint64()>>3, random.IntN(31))))
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			fill(random, field)
		}
		if strings.HasPrefix(v.Type().Name(), "list[") {
			v.Field(0).SetInt(random.Int64N(int64(v.Field(1).Len())))
		}
		if cells, ok := v.Interface().(list[s2.CellID]); ok { // Nor from a union that is not normalized.
			union := s2.CellUnion(cells.slice())
			union.Normalize()
			v.Set(reflect.ValueOf(listOf(union)))
		}
	case kind == reflect.Array:
		for i := range v.Len() {
			fill(random, v.Index(i))
		}
	case kind == reflect.Bool:
		v.SetBool(random.IntN(2) == 0)
	case kind == reflect.Int:
		v.SetInt([]int64{random.Int64N(4), random.Int64N(20) - 2, 10, 64}[random.IntN(4)])
	case v.CanInt():
		v.SetInt(int64(random.Uint64()) >> (63 - random.IntN(v.Type().Bits())))
	case v.CanUint():
		v.SetUint(random.Uint64() >> (random.IntN(2) * random.IntN(64)))
	case v.CanFloat():
		v.SetFloat(float())
	default:
		v.SetComplex(complex(float(), float()))
	}
}
