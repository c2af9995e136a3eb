package main

import (
	"runtime"
	"slices"
	"sort"
	"sync"
)

// groupInPlainGo divides the rows among the cores, and the customers too. Each core first groups its own rows, in a
// table for each share of the customers. It then merges all the tables for its own share.
func groupInPlainGo(t table, k int) (best []group, count int) {
	n := len(t.cents)
	cores := runtime.GOMAXPROCS(0)
	parts := make([][]groupTable, cores)
	onEachCore(cores, func(core int) {
		own := make([]groupTable, cores)
		for i := n * core / cores; i < n*(core+1)/cores; i++ {
			own[uint64(t.customers[i])*uint64(cores)>>32].add(t.customers[i], single(t.cents[i]))
		}
		parts[core] = own
	})

	bests := make([][]group, cores)
	onEachCore(cores, func(core int) {
		merged := &parts[0][core]
		for _, part := range parts[1:] {
			for _, g := range part[core].groups {
				merged.add(g.First, g.Second)
			}
		}
		bests[core] = bestOf(merged.groups, k)
	})
	for _, merged := range parts[0] {
		count += len(merged.groups)
	}
	return bestOf(slices.Concat(bests...), k), count
}

// groupTable keeps its groups outside the map, so that a row takes one look-up.
type groupTable struct {
	index  map[uint32]int32
	groups []group
}

func (t *groupTable) add(customer uint32, s stats) {
	if i, ok := t.index[customer]; ok {
		t.groups[i].Second = combine(t.groups[i].Second, s)
		return
	}
	if t.index == nil {
		t.index = map[uint32]int32{}
	}
	t.index[customer] = int32(len(t.groups))
	t.groups = append(t.groups, group{First: customer, Second: s})
}

func bestOf(groups []group, k int) (best []group) {
	for _, g := range groups {
		if len(best) < k || spentMore(g, best[k-1]) {
			at := sort.Search(len(best), func(i int) bool { return spentMore(g, best[i]) })
			best = slices.Insert(best, at, g)[:min(k, len(best)+1)]
		}
	}
	return best
}

func onEachCore(cores int, work func(core int)) {
	var workers sync.WaitGroup
	for core := range cores {
		workers.Go(func() { work(core) })
	}
	workers.Wait()
}
