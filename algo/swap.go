package algo

import (
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// Swap exchanges a[i] and b[i] for every i. The ranges must be equally long and must not overlap, and an element may have
// up to 16 KiB. It makes one pass over memory and needs no scratch.
func Swap[T any](ex device.Executor, a, b iter.Range[T]) error {
	return named("Swap", Copy(ex, iter.Zip(a, b), iter.Zip(b, a)))
}

// Reverse reverses the elements of r in place, as [Swap] of its two halves. To read or write a range backwards without
// moving anything, use iter.Reverse. The halves of an iter.Permute count as overlapping.
func Reverse[T any](ex device.Executor, r iter.Range[T]) error {
	half := ranges.Of(r).Len() / 2
	return named("Reverse", Swap(ex, iter.Take(r, half), iter.Take(iter.Reverse(r), half)))
}
