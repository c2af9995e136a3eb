package algo

import (
	"cmp"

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
// sorts rows of more than about 200 bytes instead. The results may hold up to twice the memory that they need.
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

func groupBy[K comparable, V any](
	ex device.Executor, keys iter.Range[K], values iter.Range[V], op func(a, b V) V,
) (groups[K, V], error) {
	rows := ranges.Of(iter.Zip(keys, values))
	err := cmp.Or(queue.Of(ex).Err(), rows.Err, ranges.Of(keys).Unstorable, ranges.Of(values).Unstorable, ranges.CheckOperator(op))
	if err != nil {
		return groups[K, V]{}, err
	}
	g := grouper[K, V]{device.NewScope(ex), op}
	defer g.scope.Close()
	if ex.Device().Info().GPU && !plan.FitsInTables(rows.Element) {
		return g.bySorting(ex, keys, values)
	}
	if queue.Of(ex).CompilesAhead() {
		if err := g.tryEveryMethod(keys, values); err != nil {
			return groups[K, V]{}, err
		}
	}
	most, err := estimateKeys(g.scope, keys)
	if err != nil {
		return groups[K, V]{}, err
	}
	return g.inRounds(ex, keys, values, most)
}

// grouper does one GroupBy.
type grouper[K comparable, V any] struct {
	scope *device.Scope
	op    func(a, b V) V
}

// unzip names the two functions on separate lines, by which the translator tells them apart if A and B are one type.
func unzip[A, B any](pairs iter.Range[iter.Pair[A, B]]) (iter.Range[A], iter.Range[B]) {
	firsts := iter.Map(pairs, firstOf[A, B])
	seconds := iter.Map(pairs, secondOf[A, B])
	return firsts, seconds
}

func firstOf[A, B any](p iter.Pair[A, B]) A  { return p.First }
func secondOf[A, B any](p iter.Pair[A, B]) B { return p.Second }
