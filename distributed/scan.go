package distributed

import (
	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// Reduce returns, on every rank, rank 0's init and all the parts, in that order, combined by op, which must be associative. Each
// rank sends one element.
func Reduce[T any](c *Comm, src iter.Range[T], init T, op func(a, b T) T) (total T, _ error) {
	err := c.collective("Reduce", of[T](), func(o operation) error {
		totals, _, err := gatherTotals(o, src, &init, op)
		if err != nil {
			return err
		}
		total, err = fold(o, totals, op)
		return err
	})
	if err != nil {
		return *new(T), err
	}
	return total, nil
}

// InclusiveScan is algo.InclusiveScan of all the parts, as if they were one range. On each rank dst must be as long as src, and may
// be it. It reads src twice, and each rank sends one element.
func InclusiveScan[T any](c *Comm, dst, src iter.Range[T], op func(a, b T) T) error {
	return c.collective("InclusiveScan", of[T](), func(o operation) error {
		if err := o.dev.Warm(func(ex device.Executor) error { return algo.InclusiveScan(ex, dst, src, op) }); err != nil {
			return err
		}
		totals, earlier, err := gatherTotals(o, src, nil, op)
		switch {
		case err != nil:
			return err
		case earlier == 0:
			return algo.InclusiveScan(o.ex, dst, src, op)
		}
		before, err := fold(o, totals[:earlier], op)
		if err != nil {
			return err
		}
		carried := iter.Map(iter.Zip(iter.Counting(0, src.Len()), src), ops.Bind(carry[T]{before, op}, addCarry[T]))
		return algo.InclusiveScan(o.ex, dst, carried, op)
	})
}

type carry[T any] struct {
	value T
	op    func(a, b T) T
}

// addCarry takes an index and an element, and puts the carry before the first.
func addCarry[T any](c carry[T], x iter.Pair[int, T]) T {
	if x.First == 0 {
		return c.op(c.value, x.Second)
	}
	return x.Second
}

// ExclusiveScan is [InclusiveScan] for algo.ExclusiveScan. It starts from rank 0's init.
func ExclusiveScan[T any](c *Comm, dst, src iter.Range[T], init T, op func(a, b T) T) error {
	return c.collective("ExclusiveScan", of[T](), func(o operation) error {
		if err := o.dev.Warm(func(ex device.Executor) error { return algo.ExclusiveScan(ex, dst, src, init, op) }); err != nil {
			return err
		}
		totals, earlier, err := gatherTotals(o, src, &init, op)
		if err == nil && earlier > 0 {
			init, err = fold(o, totals[:earlier], op)
		}
		if err != nil {
			return err
		}
		return algo.ExclusiveScan(o.ex, dst, src, init, op)
	})
}

// gatherTotals returns the totals of the parts that have one, and how many of those come before this rank's. Rank 0's starts from
// init, unless that is nil.
func gatherTotals[T any](o operation, src iter.Range[T], init *T, op func(a, b T) T) (totals []T, earlier int, err error) {
	// A part that is empty has no total, since op has no identity.
	var start T
	rest, hasInit := ranges.Of(src), o.rank == 0 && init != nil
	hasTotal := hasInit || rest.Len() > 0
	if hasInit {
		start = *init
	} else if hasTotal {
		start, err = firstOf(o, src)
		rest = rest.Cut(1, rest.Len())
	}
	if err != nil {
		return nil, 0, err
	}
	total, err := algo.Reduce(o.ex, rest, start, op)
	if err != nil {
		return nil, 0, err
	}
	var own []T
	if hasTotal {
		own = []T{total}
	}
	totals, lengths, err := gather(o, own)
	if err != nil {
		return nil, 0, err
	}
	return totals, adjacent(lengths)[o.rank].lo, nil
}

func firstOf[T any](o operation, src iter.Range[T]) (T, error) {
	first, err := algo.Collect(o.ex, iter.Take(src, 1))
	if err != nil {
		return *new(T), err
	}
	return first.Get(0)
}

// fold combines at least one element. It does so on the device, where op may have Spans.
func fold[T any](o operation, elements []T, op func(a, b T) T) (T, error) {
	rest, err := device.FromSlice(o.ex, elements[1:])
	if err != nil {
		return elements[0], err
	}
	return algo.Reduce(o.ex, rest, elements[0], op)
}
