package algo

import (
	"errors"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
)

// groups is some keys, and the total of each.
type groups[K comparable, V any] struct {
	keys   *device.Vector[K]
	values *device.Vector[V]
}

func newGroups[K comparable, V any](ex device.Executor, n int) (g groups[K, V], err error) {
	g.keys, err = device.NewUninitialized[K](ex, n)
	if err != nil {
		return g, err
	}
	g.values, err = device.NewUninitialized[V](ex, n)
	if err != nil {
		return groups[K, V]{}, withClosed(err, g.keys)
	}
	return g, nil
}

// filledGroups is filled for n groups.
func filledGroups[K comparable, V any](ex device.Executor, n int, fill func(groups[K, V]) error) (groups[K, V], error) {
	g, err := newGroups[K, V](ex, n)
	if err != nil {
		return g, err
	}
	if err := fill(g); err != nil {
		return groups[K, V]{}, g.closedAfter(err)
	}
	return g, nil
}

func (g groups[K, V]) len() int                          { return g.keys.Len() }
func (g groups[K, V]) rows() iter.Range[iter.Pair[K, V]] { return iter.Zip(g.keys, g.values) }
func (g groups[K, V]) close() error                      { return errors.Join(g.keys.Close(), g.values.Close()) }

// closedAfter is withClosed for both vectors.
func (g groups[K, V]) closedAfter(err error) error {
	return withClosed(withClosed(err, g.keys), g.values)
}

func (g groups[K, V]) slice(lo, hi int) groups[K, V] {
	return groups[K, V]{g.keys.Slice(lo, hi), g.values.Slice(lo, hi)}
}

// shortened returns g with only its first n groups, and with all its memory.
func (g groups[K, V]) shortened(n int) (groups[K, V], error) {
	if err := errors.Join(g.keys.Resize(n), g.values.Resize(n)); err != nil {
		return groups[K, V]{}, g.closedAfter(err)
	}
	return g, nil
}

// concatenate returns the groups of all the parts, in new vectors.
func concatenate[K comparable, V any](ex device.Executor, parts []groups[K, V]) (groups[K, V], error) {
	n := 0
	for _, part := range parts {
		n += part.len()
	}
	return filledGroups(ex, n, func(all groups[K, V]) error {
		first := 0
		for _, part := range parts {
			if err := Copy(ex, all.slice(first, first+part.len()).rows(), part.rows()); err != nil {
				return err
			}
			first += part.len()
		}
		return nil
	})
}
