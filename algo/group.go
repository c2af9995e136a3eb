package algo

import (
	"cmp"
	"reflect"

	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// GroupBy returns each distinct key once, and beside it the values of that key's rows combined by op. There are as many
// values as keys. The groups come in any order, which may differ from call to call. Keys compare as by ==: padding is
// ignored, -0 equals +0, and each key that holds a NaN is a group of its own. It waits. See the package's notes on calls that
// allocate.
//
// op must be associative and commutative, since values are combined in any order. So a sum of floats may differ in its
// last bits from run to run.
//
// It chooses its method from a sample of the keys. Up to about ten thousand groups it reads the rows once, and takes little
// scratch memory. Otherwise it first splits the rows by a hash of their keys, and takes scratch for up to four copies. A GPU
// sorts rows of more than about 200 bytes instead.
func GroupBy[K comparable, V any](
	ex device.Executor, keys iter.Range[K], values iter.Range[V], op func(a, b V) V,
) (*device.Vector[K], *device.Vector[V], error) {
	result, err := groupBy(ex, keys, values, op)
	return result.keys, result.values, named("GroupBy", err)
}

// Distinct returns each distinct key once, in any order. It compares keys as [GroupBy] does, and costs about as much.
func Distinct[K comparable](ex device.Executor, keys iter.Range[K]) (*device.Vector[K], error) {
	result, err := groupBy(ex, keys, noValues(keys), ops.Or)
	if err == nil {
		err = result.values.Close()
	}
	if err != nil {
		return nil, named("Distinct", withClosed(err, result.keys))
	}
	return result.keys, nil
}

// noValues returns values for keys that have none. They are the smallest that an element can be.
func noValues[K any](keys iter.Range[K]) iter.Range[bool] {
	return iter.Constant(false, ranges.Of(keys).Len())
}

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

func (g groups[K, V]) slice(lo, hi int) groups[K, V] {
	return groups[K, V]{g.keys.Slice(lo, hi), g.values.Slice(lo, hi)}
}

func (g groups[K, V]) rows() iter.Range[iter.Pair[K, V]] { return iter.Zip(g.keys, g.values) }

// concatenate returns the groups of all the parts, in new vectors.
func concatenate[K comparable, V any](ex device.Executor, parts []groups[K, V]) (groups[K, V], error) {
	n := 0
	for _, part := range parts {
		n += part.keys.Len()
	}
	all, err := newGroups[K, V](ex, n)
	if err != nil {
		return all, err
	}
	first := 0
	for _, part := range parts {
		if err := Copy(ex, all.slice(first, first+part.keys.Len()).rows(), part.rows()); err != nil {
			return groups[K, V]{}, withClosed(withClosed(err, all.keys), all.values)
		}
		first += part.keys.Len()
	}
	return all, nil
}

func groupBy[K comparable, V any](
	ex device.Executor, keys iter.Range[K], values iter.Range[V], op func(a, b V) V,
) (groups[K, V], error) {
	rows := ranges.Of(iter.Zip(keys, values))
	if err := cmp.Or(rows.Err, ranges.Of(keys).Unstorable, ranges.Of(values).Unstorable, ranges.CheckOperator(op)); err != nil {
		return groups[K, V]{}, err
	}
	scope := device.NewScope(ex)
	defer scope.Close()
	g := grouper[K, V]{scope, op}
	parts, err := g.group(keys, values)
	if err != nil {
		return groups[K, V]{}, err
	}
	return concatenate(ex, parts)
}

// grouper does one GroupBy. Its methods return the groups in parts that share no key, whose memory is the scope's.
type grouper[K comparable, V any] struct {
	scope *device.Scope
	op    func(a, b V) V
}

func (g grouper[K, V]) group(keys iter.Range[K], values iter.Range[V]) ([]groups[K, V], error) {
	if err := queue.Of(g.scope).Err(); err != nil {
		return nil, err
	}
	if g.scope.Device().Info().GPU && !plan.FitsInTables(reflect.TypeFor[iter.Pair[K, V]]()) {
		return g.bySorting(keys, values)
	}
	if queue.Of(g.scope).CompilesAhead() {
		if err := g.tryEveryMethod(keys, values); err != nil {
			return nil, err
		}
	}
	most, err := estimateKeys(g.scope, keys)
	if err != nil {
		return nil, err
	}
	return g.inRounds(keys, values, most)
}

// unzip names the two functions on separate lines, by which the translator tells them apart if A and B are one type.
func unzip[A, B any](pairs iter.Range[iter.Pair[A, B]]) (iter.Range[A], iter.Range[B]) {
	firsts := iter.Map(pairs, firstOf[A, B])
	seconds := iter.Map(pairs, secondOf[A, B])
	return firsts, seconds
}

func firstOf[A, B any](p iter.Pair[A, B]) A  { return p.First }
func secondOf[A, B any](p iter.Pair[A, B]) B { return p.Second }
