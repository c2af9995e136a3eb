package algo

import (
	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// Find returns the index of the first element for which match is true, or -1. It stops soon after that element,
// but match may be called on some later ones, and must not panic there. It waits.
func Find[T any](ex device.Executor, src iter.Range[T], match func(T) bool) (int, error) {
	return find("Find", ex, ranges.Of(iter.Map(src, match)))
}

// Equal reports whether two ranges are equally long and have == elements, as slices.Equal does. So a NaN equals
// nothing. It stops soon after the first difference, and waits.
func Equal[T comparable](ex device.Executor, a, b iter.Range[T]) (bool, error) {
	x, y := ranges.Of(a), ranges.Of(b)
	sameLength := x.Len() == y.Len()
	if !sameLength { // The answer is known, but a call on no elements still reports a closed or invalid range.
		x, y = x.Cut(0, 0), y.Cut(0, 0)
	}
	i, err := find("Equal", ex, ranges.Pairwise(x, y, differ[T]))
	return sameLength && i < 0 && err == nil, err
}

// IsSorted reports whether no element is less than the one before it. It stops soon after the first that is, and
// waits.
func IsSorted[T any](ex device.Executor, src iter.Range[T], less func(a, b T) bool) (bool, error) {
	v := ranges.Of(src)
	pairs := max(0, v.Len()-1)
	current, previous := v.Cut(v.Len()-pairs, v.Len()), v.Cut(0, pairs)
	i, err := find("IsSorted", ex, ranges.Pairwise(current, previous, less))
	return i < 0 && err == nil, err
}

func differ[T comparable](a, b T) bool { return a != b }

// find returns the index of the first true element of tests, or -1.
func find(name string, ex device.Executor, tests *ranges.View[bool]) (int, error) {
	return ask(name, ex, ranges.Call{NoAlias: ranges.Nodes{&tests.Node}},
		func(p *plan.Plan) { p.Find(&tests.Node) },
		func(*cpu.Scratch) (int, error) { return cpu.Find(tests) })
}
