package algo

import (
	"cmp"

	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// ordering is a comparator for elements of type T, in the form that each backend needs. A GPU translates the user's
// own function and adapts it in C++, as the Comparator says. The CPU calls less, which is the same adapted in Go.
type ordering[T any] struct {
	ranges.Comparator
	less func(a, b T) bool
}

// byLess orders elements by a function that reports whether a goes before b.
func byLess[T any](less func(a, b T) bool) ordering[T] {
	return ordering[T]{ranges.Comparator{Func: less, Form: ranges.Less}, less}
}

// byCompare orders elements by a function that is negative if a goes before b.
func byCompare[T any](compare func(a, b T) int) ordering[T] {
	return ordering[T]{
		ranges.Comparator{Func: compare, Form: ranges.ThreeWay},
		func(a, b T) bool { return compare(a, b) < 0 },
	}
}

// byKey orders pairs of a key and a value by less on their keys.
func byKey[K, V any](less func(a, b K) bool) ordering[iter.Pair[K, V]] {
	return ordering[iter.Pair[K, V]]{
		ranges.Comparator{Func: less, Form: ranges.LessOnFirst},
		func(a, b iter.Pair[K, V]) bool { return less(a.First, b.First) },
	}
}

// naturally orders numbers as cmp.Less does. A GPU has that order built in, so there is no function to translate.
func naturally[T ops.Number]() ordering[T] {
	return ordering[T]{ranges.Comparator{Form: ranges.Less}, cmp.Less[T]}
}

// naturallyByKey orders pairs of a key and a value by the natural order of their keys.
func naturallyByKey[K ops.Number, V any]() ordering[iter.Pair[K, V]] {
	return ordering[iter.Pair[K, V]]{
		ranges.Comparator{Form: ranges.LessOnFirst},
		func(a, b iter.Pair[K, V]) bool { return cmp.Less(a.First, b.First) },
	}
}
