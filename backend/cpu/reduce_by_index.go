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

// ReduceByIndex combines each value into the element of dst that its index names. As in a histogram, each task has a
// table of its own, and there are fewer tasks where the tables are long.
func ReduceByIndex[V any, I constraints.Integer](
	s *Scratch, dst *ranges.View[V], indices *ranges.View[I], values *ranges.View[V], op func(a, b V) V,
) error {
	n, groups := values.Len(), dst.Len()
	tasks := sharesOf(n)
	tasks.count = min(tasks.count, max(1, n/max(1, groups)/2), 2*runtime.GOMAXPROCS(0))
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

	err = tasks.each(func(task, lo, hi int) {
		table := tables[task]
		if hi-lo <= stretch {
			tallyByIndex(table[:groups], indices, values, lo, hi, op)
			return
		}
		recent := table[groups : 2*groups]
		for ; lo < hi; lo += stretch {
			tallyByIndex(recent, indices, values, lo, min(lo+stretch, hi), op)
			for group, t := range recent {
				if t.present {
					table[group].add(t.sum, op)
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
		var result [1]V
		return func(block ranges.Block) {
			for i, old := range read(block) {
				var all total[V]
				for _, table := range tables {
					if t := table[block.First+i]; t.present {
						all.add(t.sum, op)
					}
				}
				if !all.present {
					continue
				}
				result[0] = op(old, all.sum)
				write(ranges.Block{First: block.First + i, Len: 1}, result[:])
			}
		}
	})
}

// tallyByIndex adds the values from lo up to hi to a table.
func tallyByIndex[V any, I constraints.Integer](
	table []total[V], indices *ranges.View[I], values *ranges.View[V], lo, hi int, op func(a, b V) V,
) {
	readIndices := indices.NewReader()
	inBlocks(values, lo, hi, func(first int, block []V) {
		for i, index := range readIndices(ranges.Block{First: first, Len: len(block)}) {
			if uint64(index) >= uint64(len(table)) {
				panic(ranges.Failure{Err: fmt.Errorf("%w: index %d in a ReduceByIndex of %d groups", errs.OutOfRange, index, len(table))})
			}
			table[index].add(block[i], op)
		}
	})
}
