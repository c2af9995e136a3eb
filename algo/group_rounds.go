package algo

import (
	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/internal/hashtable"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// This file has GroupBy's usual method, which reduces the rows in small hash tables. A round finishes some groups, and leaves
// at most half as many rows as it was given for the next: the totals of tables that shared keys, and rows that found no room.

// inRounds groups rows that are expected to have at most so many keys. If they have far more it tries again, and in the end sorts.
func (g grouper[K, V]) inRounds(keys iter.Range[K], values iter.Range[V], most int) ([]groups[K, V], error) {
	n := keys.Len()
	r, err := g.round(keys, values, most)
	switch {
	case err != nil:
		return nil, err
	case !r.succeeded && most < n:
		return g.inRounds(keys, values, min(n, 32*most+1024))
	case !r.succeeded:
		return g.bySorting(keys, values)
	case r.left.keys.Len() == 0:
		return []groups[K, V]{r.done}, nil
	}
	parts, err := g.inRounds(r.left.keys, r.left.values, r.left.keys.Len())
	return append(parts, r.done), err
}

// roundResult is what a round has made. It fails if either list needs more room than it was given.
type roundResult[K comparable, V any] struct {
	done, left groups[K, V]
	succeeded  bool
}

func (g grouper[K, V]) round(keys iter.Range[K], values iter.Range[V], most int) (roundResult[K, V], error) {
	const tables, maxTableKeys = 512, 1 << 13
	n := keys.Len()
	doneRoom, leftRoom := min(n, 4*most+n/256), min(n/2, tables*min(most, maxTableKeys)+n/256)
	room, err := newGroups[K, V](g.scope, doneRoom+leftRoom)
	if err != nil {
		return roundResult[K, V]{}, err
	}
	done, left := room.slice(0, doneRoom), room.slice(doneRoom, doneRoom+leftRoom)
	counts, err := g.submitRound(done, left, keys, values, most)
	if err != nil || counts[0] > doneRoom || counts[1] > leftRoom || counts == [2]int{} && n > 0 && !queue.Of(g.scope).IsWarming() {
		return roundResult[K, V]{}, withClosed(withClosed(err, room.keys), room.values)
	}
	return roundResult[K, V]{done.slice(0, counts[0]), left.slice(0, counts[1]), true}, nil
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
		if _, err := g.round(keys, values, most); err != nil {
			return err
		}
		if _, err := g.round(left.keys, left.values, most); err != nil {
			return err
		}
	}
	return nil
}
