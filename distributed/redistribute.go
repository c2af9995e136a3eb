package distributed

import (
	"cmp"
	"reflect"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/hashtable"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// Redistribute sends each element to the rank that rankOf names, and returns a new vector of those that come to this one, in their
// order. A number that is no rank's fails the call with device.ErrOutOfRange. It takes scratch memory for two copies of src.
func Redistribute[T any](c *Comm, src iter.Range[T], rankOf func(T) int) (received *device.Vector[T], _ error) {
	var made results
	err := c.collective("Redistribute", of[T](), func(o operation) error {
		rows, err := algo.Collect(o.ex, src)
		if err != nil {
			return err
		}
		r, err := sortByRank(o, rows, iter.Map(rows, rankOf))
		if err != nil {
			return err
		}
		received, err = newResult[T](o, &made, r.length())
		if err != nil {
			return err
		}
		return o.exchange(columnOf(received, r.received, rows, r.sent))
	})
	return orNil(received, made, err)
}

// routes has the rows that go to each rank, and the place of those that come from each.
type routes struct{ sent, received []span }

func (r routes) length() int { return r.received[len(r.received)-1].hi }

// routesFrom takes where the rows for each rank end.
func (o operation) routesFrom(ends []int) (routes, error) {
	counts, start := make([]int, o.size), 0
	for rank, end := range ends {
		counts[rank], start = end-start, end
	}
	received, err := o.countsToReceive(counts)
	return routes{adjacent(counts), adjacent(received)}, err
}

// sortByRank sorts rows stably by the ranks that they go to.
func sortByRank[T any](o operation, rows iter.Range[T], ranks iter.Range[int]) (routes, error) {
	everyRank := iter.Counting[uint16](0, o.size)
	keys, err := algo.Collect(o.ex, iter.Permute(everyRank, ranks)) // This checks them.
	if err != nil {
		return routes{}, err
	}
	defer keys.Close()
	if err := algo.SortByKey(o.ex, keys, rows); err != nil {
		return routes{}, err
	}
	ends, err := device.NewUninitialized[int](o.ex, o.size)
	if err != nil {
		return routes{}, err
	}
	if err := algo.UpperBound(o.ex, ends, keys, everyRank, ops.Less); err != nil {
		return routes{}, err
	}
	onHost, err := ends.ToSlice()
	if err != nil {
		return routes{}, err
	}
	return o.routesFrom(onHost)
}

// GroupBy is algo.GroupBy of all ranks' rows. Each group is returned on one rank, which a hash of its key chooses. A rank groups
// its own rows first, so it sends at most one row for each of its keys.
func GroupBy[K comparable, V any](
	c *Comm, keys iter.Range[K], values iter.Range[V], op func(a, b V) V,
) (groups *device.Vector[K], totals *device.Vector[V], _ error) {
	var made results
	err := c.collective("GroupBy", of[K]()+" and"+of[V](), func(o operation) error {
		keys, values, err := algo.GroupBy(o.ex, keys, values, op)
		if err != nil {
			return err
		}
		keys, values, err = sendToOwners(o, keys, values)
		if err != nil {
			return err
		}
		keys, values, err = algo.GroupBy(o.ex, keys, values, op)
		if err != nil {
			return err
		}
		var keysErr, valuesErr error
		groups, keysErr = newResult[K](o, &made, keys.Len())
		totals, valuesErr = newResult[V](o, &made, keys.Len())
		return cmp.Or(keysErr, valuesErr, algo.Copy(o.ex, iter.Zip(groups, totals), iter.Zip(keys, values)))
	})
	groups, _ = orNil(groups, made, err)
	totals, _ = orNil(totals, nil, err)
	return groups, totals, err
}

// sendToOwners returns the rows whose keys this rank owns, and closes those that it was given.
func sendToOwners[K comparable, V any](
	o operation, keys *device.Vector[K], values *device.Vector[V],
) (*device.Vector[K], *device.Vector[V], error) {
	defer keys.Close()
	defer values.Close()
	mask, err := device.FromSlice(o.ex, hashtable.SharedBits(reflect.TypeFor[K]()))
	if err != nil {
		return nil, nil, err
	}
	owners := ownership{device.Reinterpret[byte](keys).Span(), mask.Span(), o.rank, o.size}
	r, err := sortByRank(o, iter.Zip(keys, values), iter.Map(iter.Zip(iter.Counting(0, keys.Len()), keys), ops.Bind(owners, ownerOf[K])))
	if err != nil {
		return nil, nil, err
	}
	ownKeys, keysErr := device.NewUninitialized[K](o.ex, r.length())
	ownValues, valuesErr := device.NewUninitialized[V](o.ex, r.length())
	if err := cmp.Or(keysErr, valuesErr); err != nil {
		return nil, nil, err
	}
	return ownKeys, ownValues, o.exchange(columnOf(ownKeys, r.received, keys, r.sent), columnOf(ownValues, r.received, values, r.sent))
}

// ownership hashes the keys' bytes, since the hash of package hashtable differs between backends and between processes.
type ownership struct {
	keys, mask device.Span[byte]
	rank, size int
}

// ownerOf takes a key and its index. One that holds a NaN equals no other, and so stays where it is.
func ownerOf[K comparable](o ownership, key iter.Pair[int, K]) int {
	if !hashtable.EqualsItself(key.Second) {
		return o.rank
	}
	var hash uint64
	for i := range o.mask.Len() {
		hash = (hash ^ hash>>32 + uint64(o.keys.At(key.First*o.mask.Len()+i)&o.mask.At(i))) * 0x9e3779b97f4a7c15
	}
	return int((hash ^ hash>>32) * 0x9e3779b97f4a7c15 >> 32 * uint64(o.size) >> 32)
}
