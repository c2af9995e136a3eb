package cpu

import (
	"fmt"
	"runtime"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/ranges"
)

// total is the total of a group's values so far, if it has had any.
type total[V any] struct {
	sum     V
	present bool
}

func (t *total[V]) add(value V, op func(a, b V) V) {
	if t.present {
		value = op(t.sum, value)
	}
	*t = total[V]{value, true}
}

// ReduceByIndex combines each value into the element of dst that its index names. As in a histogram, each share of the values has a
// table of its own, and there are fewer shares where the tables are long. Several cores then read the same share, and each
// keeps one part of its table.
func ReduceByIndex[V any, I constraints.Integer](
	s *Scratch, dst *ranges.View[V], indices *ranges.View[I], values *ranges.View[V], op func(a, b V) V,
) error {
	n, groups, cores := values.Len(), dst.Len(), runtime.GOMAXPROCS(0)
	tasks := sharesOf(n)
	busy := min(tasks.count, cores)
	tasks.count = min(tasks.count, max(1, n/max(1, groups)/2), 2*cores)
	parts := shares{groups, max(1, busy/max(1, tasks.count))}
	// Floats lose accuracy along a serial sum, so a task now and then moves its totals to a second table.
	stretch := max(1<<12, 16*groups)
	const padding = 16 // This many unused entries keep two tasks' tables off the same cache line.
	tables, err := takeEach[total[V]](s, tasks.count, func(task int) int {
		if lo, hi := tasks.bounds(task); hi-lo > stretch {
			return 2*groups + padding
		}
		return groups + padding
	})
	if err != nil {
		return err
	}

	err = eachInParallel(tasks.count*parts.count, func(i int) {
		lo, hi := tasks.bounds(i / parts.count)
		first, end := parts.bounds(i % parts.count)
		table := tables[i/parts.count]
		own := table[first:end]
		if hi-lo <= stretch {
			tallyByIndex(tablePart[V]{own, first, groups}, indices, values, lo, hi, op)
			return
		}
		recent := table[groups:][first:end]
		for ; lo < hi; lo += stretch {
			tallyByIndex(tablePart[V]{recent, first, groups}, indices, values, lo, min(lo+stretch, hi), op)
			for group, t := range recent {
				if t.present {
					own[group].add(t.sum, op)
				}
			}
			clear(recent)
		}
	})
	if err != nil {
		return err
	}
	return eachBlock(&dst.Node, func() func(ranges.Block) {
		read, write := dst.NewReader(), dst.NewWriter()
		var results []V
		var changed []int
		return func(block ranges.Block) {
			results, changed = results[:0], changed[:0]
			for i, old := range read(block) {
				var all total[V]
				for _, table := range tables {
					if t := table[block.First+i]; t.present {
						all.add(t.sum, op)
					}
				}
				if all.present {
					results = append(results, op(old, all.sum))
					changed = append(changed, block.First+i)
				}
			}
			if len(changed) > 0 {
				write(ranges.Block{Len: len(changed), Indices: changed}, results)
			}
		}
	})
}

// tablePart has the totals of some adjacent groups.
type tablePart[V any] struct {
	totals        []total[V]
	first, groups int // The first of those, and how many the whole table has.
}

// tallyByIndex adds those of the values from lo up to hi that belong to a part.
func tallyByIndex[V any, I constraints.Integer](
	part tablePart[V], indices *ranges.View[I], values *ranges.View[V], lo, hi int, op func(a, b V) V,
) {
	readIndices := indices.NewReader()
	var room []int32
	inBlocks(values, lo, hi, func(first int, block []V) {
		groups := readIndices(ranges.Block{First: first, Len: len(block)})
		if len(part.totals) == part.groups {
			for i, group := range groups {
				if uint64(group) >= uint64(len(part.totals)) {
					part.refuse(group)
				}
				part.totals[group].add(block[i], op)
			}
			return
		}
		own, highest := listWithin(ranges.Resized(&room, len(groups)), groups, part.first, len(part.totals))
		if highest >= uint64(part.groups) {
			part.refuse(I(highest))
		}
		for _, i := range own {
			part.totals[int(groups[i])-part.first].add(block[i], op)
		}
	})
}

// listWithin lists the positions of the groups that are among `length` from first on, with no branch to mispredict. It also
// returns the highest group, where a negative one counts as higher than any other.
func listWithin[I constraints.Integer](room []int32, groups []I, first, length int) (positions []int32, highest uint64) {
	count := 0
	for i, group := range groups {
		room[count] = int32(i)
		within := 0 // Go would not inline oneIf here, as this is compiled in the user's package.
		if uint64(group)-uint64(first) < uint64(length) {
			within = 1
		}
		count += within
		highest = max(highest, uint64(group))
	}
	return room[:count], highest
}

func (p tablePart[V]) refuse(index any) {
	panic(ranges.Failure{Err: fmt.Errorf("%w: index %d in a ReduceByIndex of %d groups", errs.OutOfRange, index, p.groups)})
}
