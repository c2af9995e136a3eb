package cpu

import (
	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/radix"
	"github.com/warpvec/warpvec/internal/ranges"
)

// SortByCopy sorts values stably by their keys, which do not change.
func SortByCopy[K, V any](s *Scratch, keys *ranges.View[K], values *ranges.View[V], order radix.Order) error {
	copied, err := snapshot(s, keys, true)
	if err != nil {
		return err
	}
	return RadixSort(s, copied, values, order)
}

// ArgSort writes the indices of the keys in the order of their stable sort.
func ArgSort[I constraints.Integer, K any](s *Scratch, dst *ranges.View[I], keys *ranges.View[K], order radix.Order) error {
	indices, err := takeRange[I](s, keys.Len())
	if err != nil {
		return err
	}
	if err := tabulate(indices, keys.Len(), func(i int) I { return I(i) }); err != nil {
		return err
	}
	if err := SortByCopy(s, keys, indices, order); err != nil {
		return err
	}
	return Copy(dst, indices)
}
