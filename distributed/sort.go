package distributed

import (
	"cmp"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// Sort sorts all the parts as if they were one vector, stably and in the order of algo.Sort. Each keeps its length.
//
// A rank sorts its part, the ranks find exactly where to cut their parts, and then each element crosses the network at most once,
// in one all-to-all. A rank takes memory for little more than one further copy of its part.
func Sort[K ops.Number](c *Comm, keys *device.Vector[K]) error {
	return c.collective("Sort", of[K](), func(o operation) error {
		return sortParts(o, keys, ops.Less[K], func(ex device.Executor) error { return algo.Sort(ex, keys) }, moving(keys))
	})
}

// SortByKey is [Sort] that moves each value with its key. On each rank the two must be equally long.
func SortByKey[K ops.Number, V any](c *Comm, keys *device.Vector[K], values *device.Vector[V]) error {
	return c.collective("SortByKey", of[K]()+" and"+of[V](), func(o operation) error {
		sort := func(ex device.Executor) error { return algo.SortByKey(ex, keys, values) }
		return sortParts(o, keys, ops.Less[K], sort, moving(keys), moving(values))
	})
}

// MergeSort is [Sort] by a comparator, which must be a strict weak order, and the same one on every rank. With any other, the
// result is some permutation, or the call fails with device.ErrComparator.
func MergeSort[T any](c *Comm, keys *device.Vector[T], less func(a, b T) bool) error {
	return c.collective("MergeSort", of[T](), func(o operation) error {
		return sortParts(o, keys, less, func(ex device.Executor) error { return algo.MergeSort(ex, keys, less) }, moving(keys))
	})
}

// mover prepares the exchange of one vector. It also returns what then puts the received elements in that vector's place.
type mover func(o operation, r routes) (_ column, replace func() error, _ error)

func moving[T any](v *device.Vector[T]) mover {
	return func(o operation, r routes) (column, func() error, error) {
		received, err := device.NewUninitialized[T](o.ex, v.Len())
		if err != nil {
			return column{}, nil, err
		}
		replace := func() error { return cmp.Or(algo.Copy[T](o.ex, v, received), received.Close()) }
		return columnOf(received, r.received, v, r.sent), replace, nil
	}
}

// sortParts takes the call that sorts a rank's own part.
func sortParts[K any](
	o operation, keys iter.Range[K], less func(a, b K) bool, sort func(device.Executor) error, vectors ...mover,
) error {
	if err := o.dev.Warm(sort); err != nil { // No rank changes anything until all have good arguments.
		return err
	}
	lengths, err := o.meet(keys.Len())
	if err != nil {
		return err
	}
	if err := sort(o.ex); err != nil || o.size == 1 {
		return err
	}
	ends, err := findCuts(o, keys, less, lengths)
	if err != nil {
		return err
	}
	r, err := o.routesFrom(ends)
	if err != nil {
		return err
	}

	columns, replacements := make([]column, len(vectors)), make([]func() error, len(vectors))
	for i, move := range vectors {
		columns[i], replacements[i], err = move(o, r)
		if err != nil {
			return err
		}
	}
	if err := o.exchange(columns...); err != nil {
		return err
	}
	for _, replace := range replacements {
		if err := replace(); err != nil {
			return err
		}
	}
	return sort(o.ex) // The elements have come in the order of the ranks, so this is stable too.
}
