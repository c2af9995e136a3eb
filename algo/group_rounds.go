package algo

import (
	"errors"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/hashtable"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// This file has GroupBy's usual method, which reduces the rows in small hash tables. A round finishes some groups, and leaves
// at most half as many rows as it was given for the next: the totals of tables that shared keys, and rows that found no room.

// inRounds groups rows that are expected to have at most so many keys, and makes the result through ex. If they have far more
// keys it tries again, and in the end sorts.
func (g grouper[K, V]) inRounds(ex device.Executor, keys iter.Range[K], values iter.Range[V], most int) (groups[K, V], error) {
	const tables, maxTableKeys = 512, 1 << 13
	n := keys.Len()
	left, err := newGroups[K, V](g.scope, min(n/2, tables*min(most, maxTableKeys)+n/256))
	if err != nil {
		return left, err
	}
	defer left.close()
	done, err := newGroups[K, V](ex, min(n, 4*most+n/256))
	if err != nil {
		return done, err
	}
	counts, err := g.submitRound(done, left, keys, values, most)
	if err != nil {
		return groups[K, V]{}, done.closedAfter(err)
	}

	doneRows, leftRows := counts[0], counts[1]
	hasDeclined := doneRows+leftRows == 0 && n > 0 && !queue.Of(ex).IsWarming()
	if hasDeclined || doneRows > done.len() || leftRows > left.len() {
		if err := errors.Join(done.close(), left.close()); err != nil {
			return groups[K, V]{}, err
		}
		if most >= n {
			return g.bySorting(ex, keys, values)
		}
		return g.inRounds(ex, keys, values, min(n, 32*most+1024))
	}
	if leftRows == 0 && 2*doneRows >= done.len() && !queue.Of(ex).CompilesAhead() { // This saves a copy.
		return done.shortened(doneRows)
	}

	defer done.close()
	rest := left.slice(0, leftRows)
	if leftRows > 0 {
		rest, err = g.inRounds(g.scope, rest.keys, rest.values, min(leftRows, 2*most))
	}
	if err != nil {
		return rest, err
	}
	return concatenate(ex, []groups[K, V]{done.slice(0, doneRows), rest})
}

func (g grouper[K, V]) submitRound(done, left groups[K, V], keys iter.Range[K], values iter.Range[V], most int) ([2]int, error) {
	outDone, outLeft, rows := ranges.Of(done.rows()), ranges.Of(left.rows()), ranges.Of(iter.Zip(keys, values))
	hasher := hashtable.NewHasher[K]()
	hash := ops.Bind(hasher, hashtable.Hash[K])
	call := ranges.Call{
		Dst: ranges.Nodes{&outDone.Node, &outLeft.Node}, Src: ranges.Nodes{&rows.Node}, Operators: [2]any{g.op}, Prefix: true,
	}
	onGPU := func(p *plan.Plan) {
		p.Group(&outDone.Node, &outLeft.Node, &rows.Node, most, plan.Grouping{Hash: hash, Equal: ops.Equal[K], Combine: g.op})
	}
	return ask("GroupBy", g.scope, call, onGPU, func(s *cpu.Scratch) ([2]int, error) {
		return cpu.Grouping[K, V]{
			Keys: ranges.Of(keys), Values: ranges.Of(values), Done: done.asList(), Left: left.asList(), Combine: g.op,
			HashAll: func(hashes []uint64, keys []K) { hashtable.HashAll(hasher, hashes, keys) },
		}.Run(s, most)
	})
}

func (g groups[K, V]) asList() *cpu.RowList[K, V] {
	return &cpu.RowList[K, V]{Keys: ranges.Of[K](g.keys).Slice(), Values: ranges.Of[V](g.values).Slice()}
}

// tryEveryMethod makes the calls that other keys would lead to, so that their kernels are compiled.
func (g grouper[K, V]) tryEveryMethod(keys iter.Range[K], values iter.Range[V]) error {
	if _, err := takeCensus(g.scope, keys, min(keys.Len(), firstSample)); err != nil {
		return err
	}
	// Warm runs nothing, and compiles for the lengths that it is given. Precompile runs the calls, and compiles for all lengths.
	leftOver := 0
	if queue.Of(g.scope).IsWarming() {
		leftOver = keys.Len() / 2
	}
	left, err := newGroups[K, V](g.scope, leftOver)
	if err != nil {
		return err
	}
	const moreThanAnyRange = 1 << 48
	for _, most := range []int{1, moreThanAnyRange} {
		if _, err := g.inRounds(g.scope, keys, values, most); err != nil {
			return err
		}
		if _, err := g.inRounds(g.scope, left.keys, left.values, most); err != nil {
			return err
		}
	}
	return nil
}
