package testvalue

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachMixReachesTheExtremesOfEveryField(t *testing.T) {
	type element struct {
		count  int64
		weight [1]float32
	}
	for _, mix := range []Mix{Varied, EdgeCases} {
		values := Many[element](rand.New(rand.NewPCG(1, 1)), mix, 2000)
		for name, matches := range map[string]func(element) bool{
			"zero":             func(e element) bool { return e.count == 0 },
			"least integer":    func(e element) bool { return e.count == math.MinInt64 },
			"greatest integer": func(e element) bool { return e.count == math.MaxInt64 },
			"greatest float":   func(e element) bool { return e.weight[0] == math.MaxFloat32 },
			"infinity":         func(e element) bool { return math.IsInf(float64(e.weight[0]), -1) },
			"NaN":              func(e element) bool { return math.IsNaN(float64(e.weight[0])) },
		} {
			assert.True(t, slices.ContainsFunc(values, matches), name)
		}
	}
}

func TestEqualIgnoresOnlyBlankFields(t *testing.T) {
	type element struct {
		_     int8
		count int8
		z     [1]complex64
	}
	equal := func(a, b element) bool {
		return Equal(reflect.ValueOf(a), reflect.ValueOf(b), func(x, y float64, bits int) bool { return x == y && bits == 32 })
	}
	a := One[element](rand.New(rand.NewPCG(1, 1)), Varied)
	a.count, a.z[0] = 1, 2i
	assert.True(t, equal(a, element{count: 1, z: [1]complex64{2i}}))
	assert.False(t, equal(a, element{count: 2, z: [1]complex64{2i}}))
	assert.False(t, equal(a, element{count: 1, z: [1]complex64{3i}}))
}
