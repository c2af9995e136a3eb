package dense

import (
	"math"
	"math/rand/v2"
	"reflect"

	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/ops"
)

// edgeTriples returns every triple of T's edge values, and some random ones, in a fixed random order.
func edgeTriples[T ops.Number]() [][3]T {
	random := rand.New(rand.NewPCG(1, 0))
	triples := trial.Inputs[[3]T](random, 320)
	edges := edgeValues[T]()
	for _, a := range edges {
		for _, b := range edges {
			for _, c := range edges {
				triples = append(triples, [3]T{a, b, c})
			}
		}
	}
	random.Shuffle(len(triples), reflect.Swapper(triples))
	return triples
}

func edgeValues[T ops.Number]() (edges []T) {
	t := reflect.TypeFor[T]()
	if t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64 {
		for _, x := range []float64{
			0, math.Copysign(0, -1), 1, -1, 2.5, -32768, 1 << 31, -math.MaxFloat32, math.SmallestNonzeroFloat32,
			math.Inf(1), math.Inf(-1), math.NaN(),
		} {
			edges = append(edges, T(x))
		}
		return edges
	}
	sign := int64(1) << (t.Bits() - 1)
	for _, x := range []int64{0, 1, -1, 2, -9, 23, sign, sign + 1, sign - 1, sign >> 1, 1 << (t.Bits()/2 - 1), -1 << (t.Bits()/2 - 1)} {
		edges = append(edges, T(x))
	}
	return edges
}
