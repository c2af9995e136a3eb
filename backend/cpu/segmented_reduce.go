package cpu

import (
	"slices"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/ranges"
)

// SegmentedReduce writes, for each segment of src, the total of init and then its elements.
func SegmentedReduce[T any, I constraints.Integer](
	s *Scratch, dst, src *ranges.View[T], offsets *ranges.View[I], init T, op func(T, T) T,
) error {
	bounds, err := readOffsets(s, offsets, src.Len())
	if err != nil {
		return err
	}
	return reduceSegments(s, dst, src, bounds, init, newCombiner(op))
}

// readOffsets returns the offsets as ints, or an error unless they are segments within n elements.
func readOffsets[I constraints.Integer](s *Scratch, offsets *ranges.View[I], n int) ([]int, error) {
	all, err := takeRange[int](s, offsets.Len())
	if err != nil {
		return nil, err
	}
	if err := Transform(all, offsets, func(offset I) int { return int(offset) }); err != nil {
		return nil, err
	}
	bounds := all.Slice()
	falls, err := sharesOf(len(bounds) - 1).inAny(func(lo, hi int) bool { return !slices.IsSorted(bounds[lo : hi+1]) })
	if bounds[0] < 0 || bounds[len(bounds)-1] > n || falls {
		return nil, errs.BadOffsets
	}
	return bounds, err
}

// reduceSegments writes the total of each segment.
//
// It divides the elements among the tasks, not the segments, which may be very uneven. A segment may thus span several
// tasks. The one in which it begins stores its part in sums, the others store theirs in leads, and a serial pass then
// adds the leads to the sums.
func reduceSegments[T any](s *Scratch, dst, src *ranges.View[T], bounds []int, init T, c *combiner[T]) error {
	op := c.op
	sums, err := take[T](s, len(bounds)-1)
	if err != nil {
		return err
	}
	base := bounds[0]
	segmentOf := func(i int) int {
		next, _ := slices.BinarySearch(bounds, i+1)
		return next - 1
	}
	tasks := sharesOf(bounds[len(sums)] - base)
	leads := make([]T, tasks.count) // The total of each task's part of a segment that began in an earlier task.
	err = tasks.each(func(task, lo, hi int) {
		segment := segmentOf(base + lo)
		tree := c.newTree()
		inBlocks(src, base+lo, base+hi, func(at int, values []T) {
			for len(values) > 0 {
				for bounds[segment+1] <= at {
					segment++
				}
				part := values[:min(len(values), bounds[segment+1]-at)]
				at, values = at+len(part), values[len(part):]
				if len(part) == bounds[segment+1]-bounds[segment] {
					sums[segment] = tree.totalOf(part)
					continue
				}
				tree.add(part)
				switch {
				case at < min(bounds[segment+1], base+hi): // The segment goes on in the next block.
				case bounds[segment] < base+lo:
					leads[task] = tree.finish()
				default:
					sums[segment] = tree.finish()
				}
			}
		})
	})
	if err != nil {
		return err
	}
	err = serially(func() {
		tree := c.newTree()
		for task, lead := range leads {
			lo, hi := tasks.bounds(task)
			segment := segmentOf(base + lo)
			if bounds[segment] == base+lo {
				continue
			}
			tree.addLeaf(lead)
			if bounds[segment+1] <= base+hi {
				sums[segment] = op(sums[segment], tree.finish())
			}
		}
	})
	if err != nil {
		return err
	}
	return tabulate(dst, len(sums), func(i int) T {
		if bounds[i] == bounds[i+1] {
			return init
		}
		return op(init, sums[i])
	})
}
